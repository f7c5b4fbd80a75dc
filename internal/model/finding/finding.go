// Package finding defines what the processors report, and how it travels on spans.
package finding

import (
	"iter"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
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

// Lines is a range of lines in a file.
type Lines = call.Lines

// LinesOf are the lines that a span was made from.
func LinesOf(span ptrace.Span) Lines { return call.Of(span).Lines() }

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

// Attach adds f to span as an event at the span's end. Server and File are the resource's.
func (f *Finding) Attach(span ptrace.Span) {
	if f = f.inExcerpt(span); f == nil {
		return
	}
	worst := true
	for earlier := range On(span.Attributes(), span) {
		worst = worst && f.Severity.Rank() > earlier.Severity.Rank()
	}
	if worst {
		span.Attributes().PutStr(attr.FindingRule, f.Rule)
	}
	span.Attributes().PutBool(attr.Found+f.Rule, true)

	event := span.Events().AppendEmpty()
	event.SetName(attr.FindingEvent)
	event.SetTimestamp(span.EndTimestamp())
	m := event.Attributes()
	m.PutStr(attr.FindingRule, f.Rule)
	m.PutStr(attr.FindingSeverity, string(f.Severity))
	m.PutStr(attr.FindingMessage, f.Message)
	m.PutStr(attr.FindingID, f.ID)
	spans.PutStr(m, attr.FindingTool, f.Tool)
	m.PutInt(attr.FindingCount, max(f.Count, 1))
	m.PutInt(attr.FindingFirstLine, f.First)
	m.PutInt(attr.FindingLastLine, f.Last)
	if w := f.Wasted; w != nil {
		m.PutDouble(attr.WastedTime, w.Millis)
		if m.PutInt(attr.WastedBytes, w.Bytes); w.Tokens != nil {
			m.PutInt(attr.WastedTokens, *w.Tokens)
		}
	}
	if len(f.Samples) == 0 {
		return
	}
	samples := m.PutEmptySlice(attr.Samples)
	for _, s := range f.Samples {
		sample := samples.AppendEmpty().SetEmptyMap()
		spans.PutStr(sample, attr.SampleOf, s.Of)
		sample.PutStr(attr.Text, s.Text)
		sample.PutInt(attr.FirstLine, s.First)
		sample.PutInt(attr.LastLine, s.Last)
	}
}

// inExcerpt keeps an excerpt from inventing a warning, where a frame that was left out would have explained things.
func (f *Finding) inExcerpt(span ptrace.Span) *Finding {
	c := call.Of(span)
	if f.Severity == Info || !f.Is(Loop|Auth|NeedsContext) || !c.IsExcerpt() {
		return f
	}

	warnings, known := c.WarningsOfWhole()
	if f.Is(Loop) {
		wholeLooped := slices.ContainsFunc(warnings, func(rule string) bool { return Is(rule, Loop) })
		if !wholeLooped {
			return nil
		}
		return f
	}
	if !known || slices.Contains(warnings, f.Rule) {
		return f
	}

	milder := *f
	milder.Severity, milder.Message = Info, f.Message+" (This is an excerpt, and the whole recording had no such warning.)"
	return &milder
}

// Of yields the findings of a span.
func Of(c call.Span) iter.Seq[Finding] { return On(c.Resource(), c.Span) }

// Has reports whether the span has a finding whose rule has any of the traits.
func Has(c call.Span, traits Trait) bool {
	for f := range Of(c) {
		if f.Is(traits) {
			return true
		}
	}
	return false
}

// On yields the findings of a span.
func On(resource pcommon.Map, span ptrace.Span) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, event := range span.Events().All() {
			if event.Name() == attr.FindingEvent && !yield(read(resource, span, event)) {
				return
			}
		}
	}
}

func read(resource pcommon.Map, span ptrace.Span, event ptrace.SpanEvent) Finding {
	m := event.Attributes()
	f := Finding{
		ID:       spans.Str(m, attr.FindingID),
		Rule:     spans.Str(m, attr.FindingRule),
		Severity: Severity(spans.Str(m, attr.FindingSeverity)),
		Server:   spans.Str(resource, attr.ServiceName),
		Tool:     spans.Str(m, attr.FindingTool),
		Count:    spans.Int(m, attr.FindingCount),
		Message:  spans.Str(m, attr.FindingMessage),
		File:     spans.Str(resource, attr.File),
		Lines:    Lines{First: spans.Int(m, attr.FindingFirstLine), Last: spans.Int(m, attr.FindingLastLine)},
		Run:      spans.Str(span.Attributes(), attr.RunID),
		Time:     event.Timestamp().AsTime(),
	}
	if _, ok := m.Get(attr.WastedTime); ok {
		f.Wasted = &Waste{Millis: spans.Float(m, attr.WastedTime), Bytes: spans.Int(m, attr.WastedBytes)}
		if tokens, ok := m.Get(attr.WastedTokens); ok {
			f.Wasted.Tokens = new(tokens.Int())
		}
	}
	if samples, ok := m.Get(attr.Samples); ok && samples.Type() == pcommon.ValueTypeSlice {
		for _, v := range samples.Slice().All() {
			if v.Type() == pcommon.ValueTypeMap {
				s := v.Map()
				f.Samples = append(f.Samples, Sample{spans.Str(s, attr.SampleOf), spans.Str(s, attr.Text), Lines{First: spans.Int(s, attr.FirstLine), Last: spans.Int(s, attr.LastLine)}})
			}
		}
	}
	return f
}
