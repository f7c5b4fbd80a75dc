package finding

import (
	"iter"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
)

// Lines is a range of lines in a file.
type Lines = call.Lines

// LinesOf are the lines that a span was made from.
func LinesOf(span ptrace.Span) Lines { return call.Of(span).Lines() }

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
