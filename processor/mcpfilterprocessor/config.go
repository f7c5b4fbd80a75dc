package mcpfilterprocessor

// Config holds the settings of mcp_filter. The README explains each.
type Config struct {
	// Calls picks among the spans of the analysis. A blank one keeps all.
	Calls string `mapstructure:"calls"`
	// Frames picks among frame spans. A blank one keeps all.
	Frames string `mapstructure:"frames"`
	// MaxHeldSpans bounds the parts of calls that wait for their call's verdict.
	MaxHeldSpans int `mapstructure:"max_held_spans"`

	_ struct{} // keeps literals keyed, so that settings can be added
}

// Validate checks the settings.
func (c *Config) Validate() error {
	_, err := newPicker(c)
	return err
}
