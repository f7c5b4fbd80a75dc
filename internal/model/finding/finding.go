// Package finding defines what the processors report, and how it travels on spans.
package finding

import (
	"slices"
	"strings"
	"time"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Info  Severity = "info"
	Warn  Severity = "warn"
	Error Severity = "error"
)

// Rank orders severities, with Info lowest.
func (s Severity) Rank() int { return slices.Index([]Severity{Info, Warn, Error}, s) }

// Sample is an excerpt from one occurrence.
type Sample struct {
	// Of says what is quoted, where a finding quotes different things.
	Of   string `json:"of,omitempty"`
	Text string `json:"text"`
	Lines
}

// Waste is what the needless calls of a loop cost.
type Waste struct {
	Millis float64 `json:"time_ms"`
	Bytes  int64   `json:"bytes"`
	// Tokens is nil where they are not known.
	Tokens *int64 `json:"tokens"`
}

// Finding is one thing that went wrong. A later finding with the same ID replaces it.
type Finding struct {
	ID       string   `json:"id"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Server   string   `json:"server,omitempty"`
	Tool     string   `json:"tool,omitempty"`
	Count    int64    `json:"count"`
	Message  string   `json:"message"`
	File     string   `json:"file"`
	Lines
	// Run and Time are those of the span that last told of the finding.
	Run    string    `json:"run,omitempty"`
	Time   time.Time `json:"time"`
	Wasted *Waste    `json:"wasted,omitempty"`
	// Samples quote payloads, so mcp_redact treats them as such.
	Samples []Sample `json:"samples,omitempty"`
}

// Line is the finding in one line, for where its place is plain.
func (f *Finding) Line() string {
	return "[" + strings.ToUpper(string(f.Severity)) + "] " + f.Rule + ": " + f.Message
}
