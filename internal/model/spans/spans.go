// Package spans has the helpers with which components build and walk pdata.
//
// It is the layer below package call, and knows little of what attributes mean. A component makes its spans in a
// [Batch], and fills them with the Put functions, which leave out what is empty. [Str], [Int] and the like read the
// attributes of events and resources. Those of a span are read through call.Span.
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

// RemoveIf removes the spans that drop picks, and the resources and scopes that this leaves empty.
func RemoveIf(td ptrace.Traces, drop func(resource pcommon.Map, span ptrace.Span) bool) {
	td.ResourceSpans().RemoveIf(func(rs ptrace.ResourceSpans) bool {
		resource := rs.Resource().Attributes()
		rs.ScopeSpans().RemoveIf(func(ss ptrace.ScopeSpans) bool {
			ss.Spans().RemoveIf(func(span ptrace.Span) bool { return drop(resource, span) })
			return ss.Spans().Len() == 0
		})
		return rs.ScopeSpans().Len() == 0
	})
}

// SetTimes sets a span's start and end. If a clock went back in between, the span ends when it starts.
func SetTimes(span ptrace.Span, start, end time.Time) {
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(start))
	span.SetEndTimestamp(max(span.StartTimestamp(), pcommon.NewTimestampFromTime(end)))
}

// Duration is how long a span took.
func Duration(span ptrace.Span) time.Duration {
	return span.EndTimestamp().AsTime().Sub(span.StartTimestamp().AsTime())
}

// Millis is a duration as attributes and reports have it: in milliseconds, with up to three decimals.
func Millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Fail marks a span as failed, by both its status and its error.type.
func Fail(span ptrace.Span, errorType, description string) {
	span.Attributes().PutStr(attr.ErrorType, errorType)
	span.Status().SetCode(ptrace.StatusCodeError)
	span.Status().SetMessage(description)
}

// DetachFromRun takes the span that ends a session out of its run, and drops its findings. A filter that does not pick
// that span passes it on like this, since reports still need to know how many frames were read and lost.
func DetachFromRun(end ptrace.Span) {
	end.Events().RemoveIf(func(ptrace.SpanEvent) bool { return true })
	for _, key := range []string{attr.FindingRule, attr.RunID, attr.Metered} {
		end.Attributes().Remove(key)
	}
}
