package mcpredactprocessor

import (
	"context"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/mcpotel/mcpotel/internal/attr"
	"github.com/mcpotel/mcpotel/internal/framespan"
	"github.com/mcpotel/mcpotel/internal/spans"
	"github.com/mcpotel/mcpotel/internal/text"
)

func (c *Config) redact(_ context.Context, td ptrace.Traces) (ptrace.Traces, error) {
	spans.RemoveIf(td, func(resource pcommon.Map, span ptrace.Span) bool {
		resource.Remove(attr.SessionStart)
		kind := spans.Str(span.Attributes(), attr.Kind)
		if framespan.Is(span) || attr.Internal(kind) && spans.Str(span.Attributes(), attr.FindingRule) == "" {
			return true
		}
		if kind != "" {
			c.dropPayloads(span)
		}
		for _, event := range span.Events().All() {
			event.Attributes().Remove(attr.Samples) // mcp_loop puts findings on others' spans too
		}
		return false
	})
	if td.ResourceSpans().Len() == 0 {
		return td, processorhelper.ErrSkipProcessingData
	}
	return td, nil
}

func (c *Config) dropPayloads(span ptrace.Span) {
	if answer := spans.Str(span.Attributes(), attr.Answer); answer != "" && slices.Contains(c.Include, includeAnswers) {
		span.Attributes().PutStr(attr.ElicitationAnswer, answer)
	}
	span.Attributes().RemoveIf(isPayload)
	// Servers log arguments and results. What they said is worth that risk only where it explains a failure.
	failed := span.Status().Code() == ptrace.StatusCodeError
	for _, event := range span.Events().All() {
		m := event.Attributes()
		m.RemoveIf(isPayload)
		if said, ok := m.Get(attr.Text); ok && failed {
			said.SetStr(text.Excerpt(said.Str()))
		} else if ok {
			m.Remove(attr.Text)
		}
	}
}

func isPayload(key string, _ pcommon.Value) bool { return attr.IsPayload(key) }
