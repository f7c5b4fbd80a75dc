package cli

import (
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/processor/mcpauthprocessor"
	"github.com/mcpotel/mcpotel/processor/mcpcallprocessor"
	"github.com/mcpotel/mcpotel/processor/mcpfilterprocessor"
	"github.com/mcpotel/mcpotel/processor/mcplinkprocessor"
	"github.com/mcpotel/mcpotel/processor/mcploopprocessor"
	"github.com/mcpotel/mcpotel/processor/mcpredactprocessor"
)

// collect runs the collector's components on Mixed, in batches of a size. A filter goes at each end.
func collect(t *testing.T, frames, calls string, size int) []ptrace.Traces {
	sink := new(consumertest.TracesSink)
	var head consumer.Traces = sink
	var stages []component.Component
	filters := []*mcpfilterprocessor.Config{{Calls: calls, MaxHeldSpans: 1000}, {Frames: frames, MaxHeldSpans: 1}}
	for _, factory := range []processor.Factory{mcpredactprocessor.NewFactory(), mcpfilterprocessor.NewFactory(), mcploopprocessor.NewFactory(),
		mcpauthprocessor.NewFactory(), mcplinkprocessor.NewFactory(), mcpcallprocessor.NewFactory(), mcpfilterprocessor.NewFactory()} {
		cfg := factory.CreateDefaultConfig()
		if _, isFilter := cfg.(*mcpfilterprocessor.Config); isFilter {
			cfg, filters = filters[0], filters[1:]
		}
		stage, err := factory.CreateTraces(t.Context(), processortest.NewNopSettings(factory.Type()), cfg, head)
		require.NoError(t, err)
		head, stages = stage, append(stages, stage)
	}
	for batch := range slices.Chunk(testkit.Entries(t, testkit.Recording(t, testkit.Mixed)), size) {
		require.NoError(t, head.ConsumeTraces(t.Context(), framespan.Encode(batch)))
	}
	for _, stage := range slices.Backward(stages) {
		require.NoError(t, stage.Shutdown(t.Context()))
	}
	return sink.AllTraces()
}

func spanIDs(batches []ptrace.Traces, keep func(ptrace.Span) bool) (ids []string) {
	for _, td := range batches {
		for _, span := range spans.All(td) {
			if keep(span) {
				ids = append(ids, span.SpanID().String())
			}
		}
	}
	return slices.Sorted(slices.Values(ids))
}

func mixedFile(t *testing.T) string {
	testkit.Home(t)
	path := filepath.Join(t.TempDir(), "run.jsonl")
	testkit.Write(t, path, testkit.Recording(t, testkit.Mixed))
	return path
}

func outputOf(stdin string, args ...string) string {
	cmd := exec.Command("mcpotel", args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, _ := cmd.Output() // findings are exit status 1
	return string(out)
}

func TestTheCLIAndTheCollectorPickTheSameCalls(t *testing.T) {
	path, r, terms := mixedFile(t), rand.New(rand.NewPCG(1, 2)), slices.Concat(testkit.RequestTerms, testkit.OutcomeTerms, []string{"status:unanswered"})
	all, alone, some := func(ptrace.Span) bool { return true }, map[string][]string{}, 0
	for _, term := range terms {
		alone[term] = spanIDs(collect(t, "", term, 1000), run.IsToolCall)
	}
	calls := spanIDs(collect(t, "", "", 1000), run.IsToolCall)
	for range 80 {
		source, holds := testkit.Expression(r, terms, 3)
		fromCLI, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces([]byte(outputOf("", "export", "--format", "otlp", "--filter", source, path)))
		require.NoError(t, err, source)
		collected := collect(t, "", source, 1+r.IntN(9))
		require.Equal(t, spanIDs([]ptrace.Traces{fromCLI}, all), spanIDs(collected, all), source)

		want := slices.DeleteFunc(slices.Clone(calls), func(id string) bool {
			return !holds(func(term string) bool { return slices.Contains(alone[term], id) })
		})
		require.ElementsMatch(t, want, spanIDs(collected, run.IsToolCall), source)
		if len(want) > 0 && len(want) < len(calls) {
			some++
		}
	}
	require.Greater(t, some, 30, "most expressions should pick some calls and leave others")
}

func TestFilteringFramesKeepsTheSameCallsWhole(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	unbatched := func(span ptrace.Span) bool { return run.IsToolCall(span) && !spans.Bool(span.Attributes(), attr.Batch) }
	for range 60 {
		source, _ := testkit.Expression(r, testkit.RequestTerms, 2)
		byFrames := collect(t, source, "", 1+r.IntN(9))
		require.Equal(t, spanIDs(collect(t, "", source, 1000), unbatched), spanIDs(byFrames, unbatched), source)
		require.NotRegexp(t, `capture\.|call\.orphan|loop\.|mrtr\.|(read|write|order|check) [^\n]*unanswered`, testkit.Render(byFrames), source)
	}
	for _, term := range []string{"status:ok", "status:unanswered", "duration>1s", "size>1", "finding:x", "task:x", "NOT kind:resp"} {
		require.ErrorContains(t, (&mcpfilterprocessor.Config{Frames: "tool:a " + term, MaxHeldSpans: 1}).Validate(), "needs a call's outcome")
	}
}

func TestExcerptsReopenWithoutNewWarnings(t *testing.T) {
	path, r := mixedFile(t), rand.New(rand.NewPCG(5, 6))
	warnings := func(report string) []any {
		require.Equal(t, "[0,0]", gjson.Get(report, "[totals.lost_frames,totals.unreadable_lines]").Raw)
		return append([]any{}, gjson.Get(report, `findings.#(severity!="info")#.message`).Value().([]any)...)
	}
	whole := warnings(outputOf("", "analyze", "--json", path))
	sources := []string{"tool:check", "status:401", "tool:nothing", "method:ping", "tool:write kind:req dir:c2s"}
	for range 30 {
		source, _ := testkit.Expression(r, slices.Concat(testkit.RequestTerms, testkit.OutcomeTerms), 2)
		sources = append(sources, source)
	}
	for _, source := range sources {
		excerpt := outputOf(testkit.Read(path), "export", "--format", "jsonl", "--filter", source, "-")
		testkit.RequireSchema(t, excerpt)
		reopened, narrowed := outputOf(excerpt, "analyze", "--json", "-"), outputOf("", "analyze", "--json", "--filter", source, path)
		require.Subset(t, whole, warnings(reopened), source)
		require.Subset(t, whole, warnings(narrowed), source)
		counts := `tools.#(tool!="batched")#.[tool,calls,errors,unanswered]|@ugly`
		require.Equal(t, gjson.Get(narrowed, counts).Raw, gjson.Get(reopened, counts).Raw, source)
	}
}
