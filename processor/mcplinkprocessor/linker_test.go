package mcplinkprocessor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
	"github.com/mcpotel/mcpotel/processor/mcpcallprocessor"
)

// analyse runs batches through the real mcp_call and then mcp_link.
func analyse(t *testing.T, tune func(*Config), batches ...[]recording.Entry) []ptrace.Traces {
	cfg := createDefaultConfig().(*Config)
	tune(cfg)
	l, err := newLinker(cfg)
	require.NoError(t, err)
	sink := new(consumertest.TracesSink)
	link, err := consumer.NewTraces(func(ctx context.Context, td ptrace.Traces) error {
		td, err := l.link(ctx, td)
		return errors.Join(err, sink.ConsumeTraces(ctx, td))
	})
	require.NoError(t, err)
	factory := mcpcallprocessor.NewFactory()
	calls, err := factory.CreateTraces(t.Context(), processortest.NewNopSettings(factory.Type()), factory.CreateDefaultConfig(), link)
	require.NoError(t, err)
	for _, batch := range batches {
		require.NoError(t, calls.ConsumeTraces(t.Context(), framespan.Encode(batch)))
	}
	require.NoError(t, calls.Shutdown(t.Context()))
	require.Zero(t, l.heldBytes)
	require.Zero(t, l.sessions.Len())
	return sink.AllTraces()
}

func defaults(*Config) {}

func entries(t *testing.T, script string) []recording.Entry {
	return testkit.Entries(t, testkit.Recording(t, script))
}

func TestCases(t *testing.T) {
	testkit.Cases(t, func(t *testing.T, script string) []ptrace.Traces {
		all := entries(t, script)
		whole := analyse(t, defaults, all)
		require.Equal(t, testkit.Render(whole), testkit.Render(analyse(t, defaults, slices.Collect(slices.Chunk(all, 1))...)), "frame by frame")
		return whole
	})
}

const (
	order = `> {~"id":1,"method":"tools/call","params":{"name":"order","arguments":{"item":"tea"}}}
		< {~"id":1,"result":{"resultType":"input_required","requestState":"a","inputRequests":{"q":{"method":"elicitation/create",` +
		`"params":{"requestedSchema":{"properties":{"n":{"type":"integer"},"pin":{"type":"string"}}}}}}}}
		`
	retried = `> {~"id":2,"method":"tools/call","params":{"name":"order","arguments":{"item":"tea"},"requestState":"a",` +
		`"inputResponses":{"q":{"action":"accept","content":{"n":2,"pin":"0000"}}}}}
		< {~"id":2,"result":{"content":[]}}
		`
)

func TestOperationIsTheOneToolCall(t *testing.T) {
	var toolCalls []map[string]any
	byName := map[string]ptrace.Span{}
	for _, td := range analyse(t, defaults, entries(t, order+retried+"end")) {
		for _, span := range spans.All(td) {
			if byName[span.Name()] = span; run.IsToolCall(span) {
				toolCalls = append(toolCalls, span.Attributes().AsRaw())
			}
		}
	}
	require.Len(t, toolCalls, 1)
	require.Subset(t, toolCalls[0], map[string]any{attr.ToolArguments: `{"item":"tea"}`, attr.ToolResult: `{"content":[]}`})
	require.Equal(t, byName["round 1"].SpanID(), byName["round 2"].Links().At(0).SpanID())
	require.Equal(t, `{"n":2,"pin":"[redacted]"}`, spans.Str(byName["elicitation/create"].Attributes(), attr.Answer))
}

func TestLimits(t *testing.T) {
	for want, c := range map[string]struct {
		tune   func(*Config)
		script string
	}{
		"warn capture.evicted":     {func(c *Config) { c.MaxOpenOperations = 1 }, order + order + "end"},
		"request.digest=":          {func(c *Config) { c.MaxHeldBytes = 1 }, order + retried + "end"},
		"link.confidence=not_seen": {func(c *Config) { c.AbandonAfter = time.Minute }, order + "tick 2m\n" + retried + "end"},
	} {
		require.Contains(t, testkit.Render(analyse(t, c.tune, entries(t, c.script))), want)
		require.NotContains(t, testkit.Render(analyse(t, defaults, entries(t, c.script))), want)
	}
}

func TestShutdownLeavesAnOperationPending(t *testing.T) {
	got := testkit.Render(analyse(t, defaults, entries(t, order+"end")[:3]))
	require.Contains(t, got, "partial=true outcome=pending")
	require.NotContains(t, got, "mrtr.")
}

func FuzzRound(f *testing.F) {
	f.Add(`{"resultType":"input_required","inputRequests":{"q":{"method":"elicitation/create","params":{"url":":"}}}}`, `{"q":[1]}`)
	f.Add(`{"resultType":"task","taskId":"t","status":"cancelled","inputRequests":[{}]}`, `null`)
	f.Add(`{"resultType":"input_required","inputRequests":{"q":{"method":"elicitation/create","params":{"requestedSchema":{"properties":{"a":{"pattern":"(","type":[1]}}}}}}}`,
		`{"q":{"action":"accept","content":{"a":1e999}}}`)
	f.Fuzz(func(t *testing.T, result, answers string) {
		if strings.ContainsAny(result+answers, "\n\r") {
			return
		}
		got := testkit.Render(analyse(t, defaults, entries(t, `> {~"id":1,"method":"tools/call","params":{"name":"a"}}
			< {~"id":1,"result":`+result+`}
			> {~"id":2,"method":"tools/call","params":{"name":"a","inputResponses":`+answers+`}}
			< {~"id":2,"result":`+result+`}
			> {~"id":3,"method":"tasks/get","params":{"taskId":"t"}}
			< {~"id":3,"result":`+result+`}
			end`)))
		require.NotContains(t, got, "outside span", "every part has its parent")
	})
}
