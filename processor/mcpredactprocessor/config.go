package mcpredactprocessor

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
)

// Config holds the settings of mcp_redact. The README explains each.
type Config struct {
	// Include lists what is kept all the same: "payloads", scrubbed, and the "answers" that users typed into forms.
	Include []string `mapstructure:"include"`
	// Keys, Paths and Patterns add member names, JSONPaths and regular expressions to the built-in rules.
	Keys     []string `mapstructure:"keys"`
	Paths    []string `mapstructure:"paths"`
	Patterns []string `mapstructure:"patterns"`
	// HideMachine scrubs folders, pids and addresses too.
	HideMachine bool `mapstructure:"hide_machine"`
	// Linger is how long after the last span a shutdown goes on to the exporters.
	Linger time.Duration `mapstructure:"linger"`

	_ struct{} // keeps literals keyed, so that settings can be added
}

const (
	includeAnswers  = "answers"
	includePayloads = "payloads"
)

// Validate checks the settings.
func (c *Config) Validate() error {
	for _, what := range c.Include {
		if what != includeAnswers && what != includePayloads {
			return fmt.Errorf("include takes %q and %q, not %q", includePayloads, includeAnswers, what)
		}
	}
	if c.Linger < 0 {
		return errors.New("linger cannot be negative")
	}
	_, err := c.stage()
	return err
}

func (c *Config) stage() (*redact.Stage, error) {
	stage := &redact.Stage{Answers: slices.Contains(c.Include, includeAnswers)}
	if slices.Contains(c.Include, includePayloads) {
		stage.Purpose = redact.WithPayloads
	}
	var err error
	stage.Scrubber, err = redact.New(redact.Rules{Keys: c.Keys, Paths: c.Paths, Patterns: c.Patterns, KeepAnswers: stage.Answers, Machine: c.HideMachine})
	return stage, err
}
