package run

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// IsToolCall is an old form of [call.Span.IsToolCall].
func IsToolCall(span ptrace.Span) bool { return call.Of(span).IsToolCall() }

// WorkTime is an old form of [call.Span.WorkTime].
func WorkTime(span ptrace.Span) time.Duration { return call.Of(span).WorkTime() }

// IsSetup is an old form of [call.Span.IsSetup].
func IsSetup(span ptrace.Span) bool { return call.Of(span).IsSetup() }

// Of is an old form of [KeyOf].
func Of(m pcommon.Map) Key {
	return Key{ID: spans.Str(m, attr.RunID), Source: spans.Str(m, attr.RunSource), Value: spans.Str(m, attr.RunKey)}
}
