package run

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// IsToolCall reports whether span is one piece of work for a tool.
func IsToolCall(span ptrace.Span) bool { return call.Of(span).IsToolCall() }

// WorkTime is how long a call took, but for its wait for the user.
func WorkTime(span ptrace.Span) time.Duration { return call.Of(span).WorkTime() }

// IsSetup reports whether span is about connecting, listing or upkeep, rather than part of an agent's work.
func IsSetup(span ptrace.Span) bool { return call.Of(span).IsSetup() }

// Of is the run that a span names.
func Of(m pcommon.Map) Key {
	return Key{spans.Str(m, attr.RunID), spans.Str(m, attr.RunSource), spans.Str(m, attr.RunKey)}
}
