package harexporter

import (
	"errors"
	"time"
)

// Config holds the settings of the har exporter. The README explains each.
type Config struct {
	// Directory is where the files are written.
	Directory string `mapstructure:"directory"`
	// IdleTimeout is how long a trace without a root waits for more spans.
	IdleTimeout time.Duration `mapstructure:"idle_timeout"`
	// MaxHeldBytes bounds the traces that are not yet written.
	MaxHeldBytes int `mapstructure:"max_held_bytes"`

	_ struct{} // keeps literals keyed, so that settings can be added
}

// Validate checks the settings.
func (c *Config) Validate() error {
	if c.Directory == "" {
		return errors.New("directory is required")
	}
	if c.IdleTimeout <= 0 || c.MaxHeldBytes < 1 {
		return errors.New("idle_timeout and max_held_bytes must be positive")
	}
	return nil
}
