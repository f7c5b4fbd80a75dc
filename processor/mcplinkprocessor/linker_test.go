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
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
	"github.com/mcpotel/mcpotel/processor/mcpcallprocessor"
)

// analyze runs batches through the real mcp_call and then mcp_link, and checks that nothing is held afterwards.
func analyze(t *testing.T, configure func(*Config), batches ...[]recording.Entry) []ptrace.Traces {
	cfg := createDefaultConfig().(*Config)
	configure(cfg)
	l, err := newLinker(cfg)
	require.NoError(t, err)

	sink := new(consumertest.TracesSink)
	link, err := consumer.NewTraces(func(ctx context.Context, td ptrace.Traces) error {
		td, err := l.link(ctx, td)
		return errors.Join(err, sink.ConsumeTraces(ctx, td))
	})
	require.NoError(t, err)
	factory := mcpcallprocessor.NewFactory()
	settings := processortest.NewNopSettings(factory.Type())
	calls, err := factory.CreateTraces(t.Context(), settings, factory.CreateDefaultConfig(), link)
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
		whole := analyze(t, defaults, all)
		frameByFrame := analyze(t, defaults, slices.Collect(slices.Chunk(all, 1))...)
		require.Equal(t, testkit.Render(whole), testkit.Render(frameByFrame), "the size of a batch must not matter")
		return whole
	})
}

// The two rounds of one operation, as scripts.
const (
	order = `> {~"id":1,"method":"tools/call","params":{"name":"order","arguments":{"item":"tea"}}}
		< {~"id":1,"result":{"resultType":"input_required","requestState":"a","inputRequests":{"q":` +
		`{"method":"elicitation/create",` +
		`"params":{"requestedSchema":{"properties":{"n":{"type":"integer"},"pin":{"type":"string"}}}}}}}}
		`
	retried = `> {~"id":2,"method":"tools/call","params":{"name":"order","arguments":{"item":"tea"},"requestState":"a",` +
		`"inputResponses":{"q":{"action":"accept","content":{"n":2,"pin":"0000"}}}}}
		< {~"id":2,"result":{"content":[]}}
		`
)

func TestOperationIsTheOneToolCall(t *testing.T) {
	var toolCalls []call.Span
	byName := map[string]call.Span{}
	for _, td := range analyze(t, defaults, entries(t, order+retried+"end")) {
		for c := range call.All(td) {
			byName[c.Name()] = c
			if c.IsToolCall() {
				toolCalls = append(toolCalls, c)
			}
		}
	}

	require.Len(t, toolCalls, 1)
	require.Equal(t, `{"item":"tea"}`, toolCalls[0].Arguments())
	require.Equal(t, `{"content":[]}`, toolCalls[0].Result())
	require.Equal(t, byName["round 1"].SpanID(), byName["round 2"].Links().At(0).SpanID())
	require.Equal(t, `{"n":2,"pin":"[redacted]"}`, byName["elicitation/create"].ElicitationAnswer())
}

func TestLimits(t *testing.T) {
	tests := []struct {
		name      string
		configure func(*Config)
		script    string
		// want is in the spans with the low limit, and not with the default.
		want string
	}{
		{
			name:      "max_open_operations",
			configure: func(c *Config) { c.MaxOpenOperations = 1 },
			script:    order + order + "end",
			want:      "warn capture.evicted",
		},
		{
			name:      "max_held_bytes",
			configure: func(c *Config) { c.MaxHeldBytes = 1 },
			script:    order + retried + "end",
			want:      "request.digest=",
		},
		{
			name:      "abandon_after",
			configure: func(c *Config) { c.AbandonAfter = time.Minute },
			script:    order + "tick 2m\n" + retried + "end",
			want:      "link.confidence=not_seen",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Contains(t, testkit.Render(analyze(t, tt.configure, entries(t, tt.script))), tt.want)
			require.NotContains(t, testkit.Render(analyze(t, defaults, entries(t, tt.script))), tt.want)
		})
	}
}

func TestShutdownLeavesAnOperationPending(t *testing.T) {
	all := entries(t, order+"end")
	withoutEnd := all[:len(all)-1]

	got := testkit.Render(analyze(t, defaults, withoutEnd))

	require.Contains(t, got, "partial=true outcome=pending")
	require.NotContains(t, got, "mrtr.")
}

func FuzzRound(f *testing.F) {
	const elicit = `{"resultType":"input_required","inputRequests":{"q":{"method":"elicitation/create","params":`
	f.Add(elicit+`{"url":":"}}}}`, `{"q":[1]}`)
	f.Add(`{"resultType":"task","taskId":"t","status":"cancelled","inputRequests":[{}]}`, `null`)
	f.Add(elicit+`{"requestedSchema":{"properties":{"a":{"pattern":"(","type":[1]}}}}}}}`,
		`{"q":{"action":"accept","content":{"a":1e999}}}`)
	f.Fuzz(func(t *testing.T, result, answers string) {
		if strings.ContainsAny(result+answers, "\n\r") {
			return
		}
		got := testkit.Render(analyze(t, defaults, entries(t, `> {~"id":1,"method":"tools/call","params":{"name":"a"}}
			< {~"id":1,"result":`+result+`}
			> {~"id":2,"method":"tools/call","params":{"name":"a","inputResponses":`+answers+`}}
			< {~"id":2,"result":`+result+`}
			> {~"id":3,"method":"tasks/get","params":{"taskId":"t"}}
			< {~"id":3,"result":`+result+`}
			end`)))
		require.NotContains(t, got, "outside span", "every part has its parent")
	})
}
