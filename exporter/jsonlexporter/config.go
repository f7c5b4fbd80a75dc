package jsonlexporter

import "errors"

// Config holds the settings of the jsonl exporter.
type Config struct {
	// Directory is where the recordings are written.
	Directory string `mapstructure:"directory"`
	// MaxOpenFiles bounds the files that are held open. Others are reopened as their frames come.
	MaxOpenFiles int `mapstructure:"max_open_files"`

	_ struct{} // keeps literals keyed, so that settings can be added
}

// Validate checks the settings.
func (c *Config) Validate() error {
	if c.Directory == "" {
		return errors.New("directory is required")
	}
	if c.MaxOpenFiles < 1 {
		return errors.New("max_open_files must be positive")
	}
	return nil
}
