package mcpfilterprocessor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// process passes a batch through the component, and returns the batches that come out.
func process(t *testing.T, cfg *Config, td ptrace.Traces) []ptrace.Traces {
	factory := NewFactory()
	sink := new(consumertest.TracesSink)
	p, err := factory.CreateTraces(t.Context(), processortest.NewNopSettings(factory.Type()), cfg, sink)
	require.NoError(t, err)
	require.NoError(t, p.ConsumeTraces(t.Context(), td))
	return sink.AllTraces()
}

func TestValidate(t *testing.T) {
	require.NoError(t, createDefaultConfig().(*Config).Validate())

	configByError := map[string]*Config{
		"max_held_spans must be positive":                         {},
		"calls: filter, column 1: this ( is not closed":           {Calls: "(a", MaxHeldSpans: 1},
		"frames: filter, column 1: this ( is not closed":          {Frames: "(a", MaxHeldSpans: 1},
		"frames: filter, column 1: size>1 needs a call's outcome": {Frames: "size>1", MaxHeldSpans: 1},
	}
	for want, cfg := range configByError {
		require.ErrorContains(t, cfg.Validate(), want)
	}
}

func TestCalls(t *testing.T) {
	wantBySource := map[string][]string{
		"":                  {attr.OK, attr.Unanswered},
		"status:ok":         {attr.OK},
		"status:unanswered": {attr.Unanswered},
		"status:error":      nil,
	}
	for source, want := range wantBySource {
		batch := spans.NewBatch()
		for _, outcome := range []string{attr.OK, attr.Unanswered} {
			attrs := batch.Add(spans.Source{Session: "s"}).Attributes()
			attrs.PutStr(attr.Kind, attr.KindCall)
			attrs.PutStr(attr.Outcome, outcome)
		}

		var got []string
		for _, td := range process(t, &Config{Calls: source, MaxHeldSpans: 1}, batch.Take()) {
			require.NotZero(t, td.SpanCount(), "an empty batch must not be passed on")
			for span := range call.All(td) {
				got = append(got, span.Outcome())
			}
		}
		require.Equal(t, want, got, source)
	}
}

func TestFramesThatAreLeftOutAreAccountedFor(t *testing.T) {
	td := testkit.FrameSpans(t, `
> {~"id":1,"method":"tools/call","params":{"name":"read"}}
< {~"id":1,"result":{}}
> {~"id":2,"method":"tools/call","params":{"name":"write"}}
< {~"id":2,"result":{}}
! a log`)
	out := process(t, &Config{Frames: "tool:write", MaxHeldSpans: 1}, td)
	require.Len(t, out, 1)

	var got []string
	require.NoError(t, framespan.Decode(t.Context(), out[0], func(e *recording.Entry) {
		require.NotNil(t, e.Session.Start.Header.Excerpt)
		if e.IsFrame() {
			got = append(got, fmt.Sprintf("%s %d-%d", e.Frame.Kind, e.Frame.Seq, e.Frame.Last()))
		}
	}))
	require.Equal(t, []string{"start 1-1", "omitted 2-3", "message 4-4", "message 5-5", "omitted 6-6"}, got)
}
