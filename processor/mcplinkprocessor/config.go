package mcplinkprocessor

import (
	"errors"
	"time"
)

// Config holds the settings of mcp_link. The README explains each.
type Config struct {
	// AbandonAfter is how long an operation waits for a retry or a poll, by recorded time.
	AbandonAfter time.Duration `mapstructure:"abandon_after"`

	// MaxSessions bounds the sessions that are followed. Past it, the least active one's open operations are dropped.
	MaxSessions int `mapstructure:"max_sessions"`
	// MaxOpenOperations bounds those of each session. Past it, the oldest is evicted.
	MaxOpenOperations int `mapstructure:"max_open_operations"`
	// MaxHeldBytes bounds the requests that are held for open operations, over all sessions.
	MaxHeldBytes int `mapstructure:"max_held_bytes"`

	_ struct{} // keeps literals keyed, so that settings can be added
}

// Validate checks the settings.
func (c *Config) Validate() error {
	if c.AbandonAfter <= 0 || min(c.MaxSessions, c.MaxOpenOperations, c.MaxHeldBytes) < 1 {
		return errors.New("abandon_after, max_sessions, max_open_operations and max_held_bytes must be positive")
	}
	return nil
}
