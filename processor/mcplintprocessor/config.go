package mcplintprocessor

import "errors"

// Config holds the settings of mcp_lint. The README explains each.
type Config struct {
	// Baseline is the file that `mcpotel baseline` wrote. It is read once, at the start.
	Baseline string `mapstructure:"baseline"`

	// MaxSessions bounds the sessions that are remembered. Past it, the least active is forgotten.
	MaxSessions int `mapstructure:"max_sessions"`
	// MaxClients does the same for the clients of each session.
	MaxClients int `mapstructure:"max_clients"`
	// MaxHeldBytes bounds the tool definitions that are held, over all sessions.
	MaxHeldBytes int `mapstructure:"max_held_bytes"`

	_ struct{} // keeps literals keyed, so that settings can be added
}

// Validate checks the settings.
func (c *Config) Validate() error {
	if c.MaxSessions < 1 || c.MaxClients < 1 || c.MaxHeldBytes < 1 {
		return errors.New("max_sessions, max_clients and max_held_bytes must be positive")
	}
	return nil
}
