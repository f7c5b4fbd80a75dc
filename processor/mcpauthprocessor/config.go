package mcpauthprocessor

import "errors"

// Config holds the settings of mcp_auth. The README explains each.
type Config struct {
	// RetryThreshold is how many refusals of one credential make a retry loop.
	RetryThreshold int `mapstructure:"retry_threshold"`

	MaxSessions int `mapstructure:"max_sessions"`
	// MaxClients is for each session.
	MaxClients int `mapstructure:"max_clients"`

	_ struct{} // keeps literals keyed, so that settings can be added
}

// Validate checks the settings.
func (c *Config) Validate() error {
	switch {
	case c.RetryThreshold < 2:
		return errors.New("retry_threshold must be 2 or more")
	case c.MaxSessions < 1 || c.MaxClients < 1:
		return errors.New("max_sessions and max_clients must be positive")
	}
	return nil
}
