package finding

import (
	"iter"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/call"
)

// Lines is an old name for [call.Lines].
type Lines = call.Lines

// LinesOf is an old form of [call.Span.Lines].
func LinesOf(span ptrace.Span) Lines { return call.Of(span).Lines() }

// On is an old form of [Of].
func On(resource pcommon.Map, span ptrace.Span) iter.Seq[Finding] { return Of(call.In(resource, span)) }
