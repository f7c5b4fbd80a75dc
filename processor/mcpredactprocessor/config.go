package mcpredactprocessor

import "fmt"

// Config holds the settings of mcp_redact.
type Config struct {
	// Include lists what is kept all the same: "answers" are the values that users typed into forms.
	Include []string `mapstructure:"include"`

	_ struct{} // keeps literals keyed, so that settings can be added
}

const includeAnswers = "answers"

// Validate checks the settings.
func (c *Config) Validate() error {
	for _, what := range c.Include {
		if what != includeAnswers {
			return fmt.Errorf("include takes %q, not %q", includeAnswers, what)
		}
	}
	return nil
}
