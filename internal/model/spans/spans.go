// Package spans has the few ways in which components read and build pdata.
package spans

import (
	"iter"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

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

// Disown takes the end of a session out of its run, so that it only says how many frames were read and lost.
func Disown(end ptrace.Span) {
	end.Events().RemoveIf(func(ptrace.SpanEvent) bool { return true })
	for _, key := range []string{attr.FindingRule, attr.RunID, attr.Metered} {
		end.Attributes().Remove(key)
	}
}
