// Package spans has the few ways in which components read and build pdata.
package spans

import (
	"iter"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

// Str returns a string attribute, or "".
func Str(m pcommon.Map, key string) string {
	if v, ok := m.Get(key); ok {
		return v.Str()
	}
	return ""
}

// Int returns an integer attribute, or 0.
func Int(m pcommon.Map, key string) int64 {
	if v, ok := m.Get(key); ok {
		return v.Int()
	}
	return 0
}

// Bool returns a boolean attribute, or false.
func Bool(m pcommon.Map, key string) bool {
	v, ok := m.Get(key)
	return ok && v.Bool()
}

// PutStr sets an attribute unless value is empty.
func PutStr(m pcommon.Map, key, value string) {
	if value != "" {
		m.PutStr(key, value)
	}
}

// PutTrue sets an attribute if value is true.
func PutTrue(m pcommon.Map, key string, value bool) {
	if value {
		m.PutBool(key, true)
	}
}

// Float returns a floating-point attribute, or 0.
func Float(m pcommon.Map, key string) float64 {
	if v, ok := m.Get(key); ok {
		return v.Double()
	}
	return 0
}

// Strings returns an attribute that is a list of strings.
func Strings(m pcommon.Map, key string) (values []string) {
	if list, ok := m.Get(key); ok && list.Type() == pcommon.ValueTypeSlice {
		for _, v := range list.Slice().All() {
			values = append(values, v.Str())
		}
	}
	return values
}

// PutStrings sets an attribute unless values is empty.
func PutStrings(m pcommon.Map, key string, values []string) {
	if len(values) > 0 {
		list := m.PutEmptySlice(key)
		for _, v := range values {
			list.AppendEmpty().SetStr(v)
		}
	}
}

// All yields every span with the attributes of its resource.
func All(td ptrace.Traces) iter.Seq2[pcommon.Map, ptrace.Span] {
	return func(yield func(pcommon.Map, ptrace.Span) bool) {
		for _, rs := range td.ResourceSpans().All() {
			for _, ss := range rs.ScopeSpans().All() {
				for _, span := range ss.Spans().All() {
					if !yield(rs.Resource().Attributes(), span) {
						return
					}
				}
			}
		}
	}
}

// RemoveIf removes the spans that drop picks, and what that leaves empty.
func RemoveIf(td ptrace.Traces, drop func(resource pcommon.Map, span ptrace.Span) bool) {
	td.ResourceSpans().RemoveIf(func(rs ptrace.ResourceSpans) bool {
		rs.ScopeSpans().RemoveIf(func(ss ptrace.ScopeSpans) bool {
			ss.Spans().RemoveIf(func(span ptrace.Span) bool { return drop(rs.Resource().Attributes(), span) })
			return ss.Spans().Len() == 0
		})
		return rs.ScopeSpans().Len() == 0
	})
}

// Source is the resource of the spans that analysis makes.
type Source struct{ Service, Session, File string }

// SourceOf reads a Source from resource attributes.
func SourceOf(resource pcommon.Map) Source {
	return Source{Str(resource, attr.ServiceName), Str(resource, attr.Session), Str(resource, attr.File)}
}

// Batch collects new spans in the order that they are made.
type Batch struct {
	traces ptrace.Traces
	source Source
	last   ptrace.SpanSlice
	used   bool
	added  int
}

// NewBatch returns an empty batch.
func NewBatch() *Batch { return &Batch{traces: ptrace.NewTraces()} }

// Add appends an empty span.
func (b *Batch) Add(source Source) ptrace.Span {
	if !b.used || source != b.source {
		rs := b.traces.ResourceSpans().AppendEmpty()
		resource := rs.Resource().Attributes()
		resource.PutStr(attr.ServiceName, source.Service)
		PutStr(resource, attr.Session, source.Session)
		PutStr(resource, attr.File, source.File)
		ss := rs.ScopeSpans().AppendEmpty()
		ss.Scope().SetName(attr.Scope)
		ss.SetSchemaUrl(attr.SchemaURL)
		b.source, b.last, b.used = source, ss.Spans(), true
	}
	b.added++
	return b.last.AppendEmpty()
}

// Added is how many spans Add has made since the last Take.
func (b *Batch) Added() int { return b.added }

// Take returns the spans and leaves the batch empty.
func (b *Batch) Take() ptrace.Traces {
	td := b.traces
	*b = Batch{traces: ptrace.NewTraces()}
	return td
}

// Adopt moves all of td into the batch.
func (b *Batch) Adopt(td ptrace.Traces) {
	td.ResourceSpans().MoveAndAppendTo(b.traces.ResourceSpans())
	b.used = false
}

// SetTimes sets a span's start and end. It never ends before it starts.
func SetTimes(span ptrace.Span, start, end time.Time) {
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(start))
	span.SetEndTimestamp(max(span.StartTimestamp(), pcommon.NewTimestampFromTime(end)))
}

// Duration is how long a span took.
func Duration(span ptrace.Span) time.Duration {
	return span.EndTimestamp().AsTime().Sub(span.StartTimestamp().AsTime())
}

// Millis is a duration as it is written in attributes and reports.
func Millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Fail marks a span as failed.
func Fail(span ptrace.Span, errorType, description string) {
	span.Attributes().PutStr(attr.ErrorType, errorType)
	span.Status().SetCode(ptrace.StatusCodeError)
	span.Status().SetMessage(description)
}

// Copy gives to the attributes of from that keys name, and removes those that from lacks.
func Copy(from, to ptrace.Span, keys ...string) {
	for _, key := range keys {
		if v, ok := from.Attributes().Get(key); ok {
			v.CopyTo(to.Attributes().PutEmpty(key))
		} else {
			to.Attributes().Remove(key)
		}
	}
}

// Disown takes the end of a session out of its run, so that it only says how many frames were read and lost.
func Disown(end ptrace.Span) {
	end.Events().RemoveIf(func(ptrace.SpanEvent) bool { return true })
	for _, key := range []string{attr.FindingRule, attr.RunID, attr.Metered} {
		end.Attributes().Remove(key)
	}
}
