package mcpfilterprocessor

import (
	"errors"
	"fmt"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
)

// Config holds the settings of mcp_filter. The README explains each.
type Config struct {
	// Calls picks among the spans of the analysis, and Frames among frame spans. A blank one keeps all.
	Calls  string `mapstructure:"calls"`
	Frames string `mapstructure:"frames"`
	// MaxHeldSpans bounds the parts of calls that wait for their call's verdict.
	MaxHeldSpans int `mapstructure:"max_held_spans"`

	_ struct{} // keeps literals keyed, so that settings can be added
}

// Validate checks the settings.
func (c *Config) Validate() error {
	_, err := c.picker()
	return err
}

func (c *Config) picker() (*picker, error) {
	if c.MaxHeldSpans < 1 {
		return nil, errors.New("max_held_spans must be positive")
	}
	p := new(picker)
	calls, err := filter.Parse(c.Calls)
	if err != nil {
		return nil, fmt.Errorf("calls: %w", err)
	}
	if calls != nil {
		p.calls = filter.NewCalls(calls)
		p.calls.MaxHeld = c.MaxHeldSpans
	}
	frames, err := filter.Parse(c.Frames)
	if frames != nil {
		p.frames, err = filter.NewFrames(frames)
	}
	if err != nil {
		return nil, fmt.Errorf("frames: %w", err)
	}
	return p, nil
}
