package cli

// These tests run random filter expressions over testkit.Mixed, and hold the places that filter against each other.

import (
	"cmp"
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
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/processor/mcpauthprocessor"
	"github.com/mcpotel/mcpotel/processor/mcpcallprocessor"
	"github.com/mcpotel/mcpotel/processor/mcpfilterprocessor"
	"github.com/mcpotel/mcpotel/processor/mcplinkprocessor"
	"github.com/mcpotel/mcpotel/processor/mcploopprocessor"
	"github.com/mcpotel/mcpotel/processor/mcpredactprocessor"
)

// filteredCollector is the collector's components, with an mcp_filter at each end.
type filteredCollector struct {
	frames, calls string
	// batchSize is how many frames come at a time. Zero sends all at once.
	batchSize int
}

// runMixed returns the spans that the collector makes of testkit.Mixed.
func (c filteredCollector) runMixed(t *testing.T) []ptrace.Traces {
	stages := []struct {
		factory processor.Factory
		config  component.Config // nil for the default
	}{
		{factory: mcpfilterprocessor.NewFactory(), config: &mcpfilterprocessor.Config{Frames: c.frames, MaxHeldSpans: 1}},
		{factory: mcpcallprocessor.NewFactory()},
		{factory: mcplinkprocessor.NewFactory()},
		{factory: mcpauthprocessor.NewFactory()},
		{factory: mcploopprocessor.NewFactory()},
		{factory: mcpfilterprocessor.NewFactory(), config: &mcpfilterprocessor.Config{Calls: c.calls, MaxHeldSpans: 1000}},
		{factory: mcpredactprocessor.NewFactory()},
	}

	// Each stage is made with its successor, so the last comes first.
	sink := new(consumertest.TracesSink)
	var head consumer.Traces = sink
	processors := make([]processor.Traces, len(stages))
	for i, stage := range slices.Backward(stages) {
		if stage.config == nil {
			stage.config = stage.factory.CreateDefaultConfig()
		}
		settings := processortest.NewNopSettings(stage.factory.Type())
		p, err := stage.factory.CreateTraces(t.Context(), settings, stage.config, head)
		require.NoError(t, err)
		processors[i] = p
		head = p
	}

	entries := testkit.Entries(t, testkit.Recording(t, testkit.Mixed))
	for batch := range slices.Chunk(entries, cmp.Or(c.batchSize, len(entries))) {
		require.NoError(t, head.ConsumeTraces(t.Context(), framespan.Encode(batch)))
	}
	for _, p := range processors {
		require.NoError(t, p.Shutdown(t.Context()))
	}
	return sink.AllTraces()
}

// sortedSpanIDs lists the ids of the spans that keep picks.
func sortedSpanIDs(batches []ptrace.Traces, keep func(call.Span) bool) []string {
	var ids []string
	for _, td := range batches {
		for span := range call.All(td) {
			if keep(span) {
				ids = append(ids, span.SpanID().String())
			}
		}
	}
	slices.Sort(ids)
	return ids
}

// mixedFile writes testkit.Mixed to a file, and gives the test a home of its own.
func mixedFile(t *testing.T) string {
	testkit.Home(t)
	path := filepath.Join(t.TempDir(), "run.jsonl")
	testkit.Write(t, path, testkit.Recording(t, testkit.Mixed))
	return path
}

// outputOf runs mcpotel, and returns its stdout.
func outputOf(stdin string, args ...string) string {
	cmd := exec.Command("mcpotel", args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, _ := cmd.Output() // findings are exit status 1
	return string(out)
}

func TestTheCLIAndTheCollectorPickTheSameCalls(t *testing.T) {
	path := mixedFile(t)
	random := rand.New(rand.NewPCG(1, 2))
	terms := slices.Concat(testkit.RequestTerms, testkit.OutcomeTerms)
	anySpan := func(call.Span) bool { return true }

	allCalls := sortedSpanIDs(filteredCollector{}.runMixed(t), call.Span.IsToolCall)
	callsByTerm := map[string][]string{}
	for _, term := range terms {
		callsByTerm[term] = sortedSpanIDs(filteredCollector{calls: term}.runMixed(t), call.Span.IsToolCall)
	}

	// check compares the two, and reports whether the expression picked some calls and left others.
	check := func(source string, holds func(truth func(term string) bool) bool) bool {
		exported := outputOf("", "export", "--format", "otlp", "--filter", source, path)
		fromCLI, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces([]byte(exported))
		require.NoError(t, err, source)
		collected := filteredCollector{calls: source, batchSize: 1 + random.IntN(9)}.runMixed(t)
		require.Equal(t, sortedSpanIDs([]ptrace.Traces{fromCLI}, anySpan), sortedSpanIDs(collected, anySpan), source)

		// An expression picks the calls that follow by logic from what each of its terms picks alone.
		var want []string
		for _, id := range allCalls {
			if holds(func(term string) bool { return slices.Contains(callsByTerm[term], id) }) {
				want = append(want, id)
			}
		}
		require.ElementsMatch(t, want, sortedSpanIDs(collected, call.Span.IsToolCall), source)
		return len(want) > 0 && len(want) < len(allCalls)
	}

	selective := 0
	for range 80 {
		if check(testkit.Expression(random, terms, 3)) {
			selective++
		}
	}
	require.Greater(t, selective, 30, "most expressions should pick some calls and leave others")

	// A single term is checked too, where chance might not draw it.
	require.True(t, check(testkit.Expression(random, []string{"status:unanswered"}, 0)))
}

func TestFilteringFramesKeepsTheSameCallsWhole(t *testing.T) {
	// A batch is one frame, so its calls cannot be picked apart.
	unbatchedCall := func(span call.Span) bool { return span.IsToolCall() && !span.InBatch() }
	const signsOfMissingFrames = `capture\.|call\.orphan|loop\.|mrtr\.|(read|write|order|check) [^\n]*unanswered`

	random := rand.New(rand.NewPCG(3, 4))
	for range 60 {
		source, _ := testkit.Expression(random, testkit.RequestTerms, 2)
		byFrames := filteredCollector{frames: source, batchSize: 1 + random.IntN(9)}.runMixed(t)
		byCalls := filteredCollector{calls: source}.runMixed(t)

		require.Equal(t, sortedSpanIDs(byCalls, unbatchedCall), sortedSpanIDs(byFrames, unbatchedCall), source)
		require.NotRegexp(t, signsOfMissingFrames, testkit.Render(byFrames), source)
	}
}

func TestFilteringFramesRefusesTermsAboutTheOutcome(t *testing.T) {
	terms := []string{"status:ok", "status:unanswered", "duration>1s", "size>1", "finding:x", "task:x", "NOT kind:resp"}
	for _, term := range terms {
		cfg := &mcpfilterprocessor.Config{Frames: "tool:a " + term, MaxHeldSpans: 1}
		require.ErrorContains(t, cfg.Validate(), "needs a call's outcome")
	}
}

func TestExcerptsReopenWithoutNewWarnings(t *testing.T) {
	path := mixedFile(t)
	warningsOf := func(report string) []any {
		require.Equal(t, "[0,0]", gjson.Get(report, "[totals.lost_frames,totals.unreadable_lines]").Raw)
		return gjson.Get(report, `findings.#(severity!="info")#.message`).Value().([]any)
	}
	countsOf := func(report string) string {
		return gjson.Get(report, `tools.#(tool!="batched")#.[tool,calls,errors,unanswered]|@ugly`).Raw
	}
	warningsOfWhole := warningsOf(outputOf("", "analyze", "--json", path))

	sources := []string{"tool:check", "status:401", "tool:nothing", "method:ping", "tool:write kind:req dir:c2s"}
	random := rand.New(rand.NewPCG(5, 6))
	for range 30 {
		source, _ := testkit.Expression(random, slices.Concat(testkit.RequestTerms, testkit.OutcomeTerms), 2)
		sources = append(sources, source)
	}

	for _, source := range sources {
		excerpt := outputOf(testkit.Read(path), "export", "--format", "jsonl", "--filter", source, "-")
		testkit.RequireSchema(t, excerpt)

		reopened := outputOf(excerpt, "analyze", "--json", "-")
		narrowed := outputOf("", "analyze", "--json", "--filter", source, path)
		require.Subset(t, warningsOfWhole, warningsOf(reopened), source)
		require.Subset(t, warningsOfWhole, warningsOf(narrowed), source)
		require.Equal(t, countsOf(narrowed), countsOf(reopened), source)
	}
}
