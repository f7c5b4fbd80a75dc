package mcpredactprocessor

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

func apply(t *testing.T, cfg *Config, td ptrace.Traces) (ptrace.Traces, error) {
	stage, err := cfg.stage()
	require.NoError(t, err)
	return (&redactor{stage: stage}).redact(t.Context(), td)
}

func redacted(t *testing.T, td ptrace.Traces) string {
	out, err := apply(t, new(Config), td)
	require.NoError(t, err)
	doc, err := new(ptrace.JSONMarshaler).MarshalTraces(out)
	require.NoError(t, err)
	return string(doc)
}

func TestDropsPayloadsAndInternalSpans(t *testing.T) {
	batch := spans.NewBatch()
	add := func(name, kind, stderr string) ptrace.Span {
		span := batch.Add(spans.Source{Service: "files"})
		span.SetName(name)
		span.Attributes().PutStr(attr.Kind, kind)
		for _, key := range []string{attr.Request, attr.Response, attr.Line, attr.ToolArguments, attr.ToolResult} {
			span.Attributes().PutStr(key, "PRIVATE")
		}
		span.Events().AppendEmpty().Attributes().PutStr(attr.Text, stderr)
		return span
	}
	add("good call", attr.KindCall, "PRIVATE")
	spans.Fail(add("bad call", attr.KindCall, "boom, token=PRIVATE"), "x", "")
	add("PRIVATE tick", attr.KindTick, "")
	(&finding.Finding{Rule: "wire.noise", Samples: []finding.Sample{{Text: "PRIVATE"}}}).Attach(add("noise", attr.KindNoise, ""))
	batch.Adopt(testkit.FrameSpans(t, "! PRIVATE"))

	doc := redacted(t, batch.Take())
	require.NotContains(t, doc, "PRIVATE")
	for _, kept := range []string{"good call", "bad call", "boom, token=[redacted]", "wire.noise"} {
		require.Contains(t, doc, kept)
	}
}

func TestKeepsAnswersOnlyOnRequest(t *testing.T) {
	for _, include := range [][]string{nil, {"answers"}} {
		batch := spans.NewBatch()
		m := batch.Add(spans.Source{}).Attributes()
		m.PutStr(attr.Kind, attr.KindQuestion)
		m.PutStr(attr.Answer, `{"n":2}`)
		_, err := apply(t, &Config{Include: include}, batch.Take())
		require.NoError(t, err)
		require.Empty(t, spans.Str(m, attr.Answer))
		require.Equal(t, include != nil, spans.Str(m, attr.ElicitationAnswer) == `{"n":2}`)
	}
	require.ErrorContains(t, (&Config{Include: []string{"answer"}}).Validate(), `not "answer"`)
}

func TestLeavesOtherSpansAlone(t *testing.T) {
	batch := spans.NewBatch()
	batch.Add(spans.Source{Service: "other"}).Attributes().PutStr(attr.ToolArguments, "opted in")
	require.Contains(t, redacted(t, batch.Take()), "opted in")
}

func TestPassesOnNoEmptyBatch(t *testing.T) {
	_, err := apply(t, new(Config), testkit.FrameSpans(t, "end"))
	require.ErrorIs(t, err, processorhelper.ErrSkipProcessingData)
}

func TestScrubsFramesWithPayloads(t *testing.T) {
	td, err := apply(t, &Config{Include: []string{"payloads"}, Keys: []string{"ssn"}, HideMachine: true},
		testkit.FrameSpans(t, `start {"cwd":"/PRIVATE"}`+"\n"+`> {~"id":1,"method":"a","params":{"ssn":"PRIVATE","n":"kept"}}`))
	require.NoError(t, err)
	doc, err := new(ptrace.JSONMarshaler).MarshalTraces(td)
	require.NoError(t, err)
	require.NotContains(t, string(doc), "PRIVATE")
	require.Contains(t, string(doc), "kept")
	require.Error(t, (&Config{Paths: []string{"ssn"}}).Validate())
}
