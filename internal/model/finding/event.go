package finding

import (
	"iter"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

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
