package engine_test

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/analysis/join"
	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// loopThenSlow has three equal calls of read, and then a call of slow that takes 10 seconds.
const loopThenSlow = `
> {~"id":1,"method":"tools/call","params":{"name":"read","arguments":{"n":1}}}
< {~"id":1,"result":{"content":[{"type":"text","text":"a"}]}}
> {~"id":2,"method":"tools/call","params":{"name":"read","arguments":{"n":1}}}
< {~"id":2,"result":{"content":[{"type":"text","text":"a"}]}}
> {~"id":3,"method":"tools/call","params":{"name":"read","arguments":{"n":1}}}
< {~"id":3,"result":{"content":[{"type":"text","text":"a"}]}}
> {~"id":4,"method":"tools/call","params":{"name":"slow"}}
tick 10s
< {~"id":4,"result":{"content":[]}}
end`

// modes are the ways in which a run can use goroutines.
var modes = map[string]engine.Options{"reading ahead": {}, "in step": {InStep: true}, "live": {Live: true}}

// scriptedFrames gives the frames of loopThenSlow, one to a batch.
func scriptedFrames(t *testing.T) engine.Source {
	entries := testkit.Entries(t, testkit.Recording(t, loopThenSlow))
	return func(use func([]recording.Entry) error) error {
		for batch := range slices.Chunk(entries, 1) {
			if err := use(batch); err != nil {
				return err
			}
		}
		return nil
	}
}

// transcriptOf gives one call of a host's own tool.
func transcriptOf(tool string) func(use func(ptrace.Traces) error) error {
	return func(use func(ptrace.Traces) error) error {
		td := ptrace.NewTraces()
		attributes := td.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty().Attributes()
		attributes.PutStr(attr.Operation, attr.ExecuteTool)
		attributes.PutStr(attr.Tool, tool)
		return use(td)
	}
}

// seen is what a sink got.
type seen struct {
	tools, arguments, rules []string
}

func (s *seen) add(td ptrace.Traces) {
	for c := range call.All(td) {
		if c.IsToolCall() {
			s.tools = append(s.tools, c.Tool())
			s.arguments = append(s.arguments, c.Arguments())
		}
		for f := range finding.Of(c) {
			s.rules = append(s.rules, f.Rule)
		}
	}
}

func (s *seen) sink(td ptrace.Traces) error {
	s.add(td)
	return nil
}

func analyse(t *testing.T, in engine.Input, opts engine.Options) *seen {
	got := new(seen)
	require.NoError(t, engine.Run(in, opts, got.sink))
	return got
}

func TestEveryModeGivesTheCallsOfFramesAndTranscripts(t *testing.T) {
	want := []string{"read", "read", "read", "slow", "Edit"}
	for name, opts := range modes {
		t.Run(name, func(t *testing.T) {
			got := analyse(t, engine.Input{Frames: scriptedFrames(t), Transcripts: transcriptOf("Edit")}, opts)
			require.Contains(t, got.rules, "loop.repeat")
			require.ElementsMatch(t, want, got.tools)
			if !opts.Live {
				require.Equal(t, want, got.tools, "transcripts come after frames")
			}
		})
	}
}

func TestOptionsReachTheProcessors(t *testing.T) {
	longerLoops := engine.DefaultLoops()
	longerLoops.Threshold = 4

	for name, test := range map[string]struct {
		opts       engine.Options
		loop, hung bool
	}{
		"defaults":    {loop: true},
		"hung after":  {opts: engine.Options{HungAfter: 5 * time.Second}, loop: true, hung: true},
		"loops":       {opts: engine.Options{Loops: longerLoops}},
		"access only": {opts: engine.Options{AccessOnly: true}},
	} {
		t.Run(name, func(t *testing.T) {
			got := analyse(t, engine.Input{Frames: scriptedFrames(t)}, test.opts)
			require.Equal(t, test.loop, slices.Contains(got.rules, "loop.repeat"))
			require.Equal(t, test.hung, slices.Contains(got.rules, "call.hung"))
		})
	}
	require.Equal(t, 30*time.Second, engine.DefaultHungAfter())
}

func TestSpansAreNarrowedThenObservedThenFilteredThenRedacted(t *testing.T) {
	expr, err := filter.Parse("args.n:1")
	require.NoError(t, err)
	dropEdits := func(td ptrace.Traces) { call.RemoveIf(td, func(c call.Span) bool { return c.Tool() == "Edit" }) }

	var unfiltered seen
	got := analyse(t,
		engine.Input{Frames: scriptedFrames(t), Transcripts: transcriptOf("Edit"), Narrow: dropEdits},
		engine.Options{Unfiltered: unfiltered.add, Filter: filter.NewCalls(expr), Redact: &redact.Stage{Purpose: redact.Backend}})

	require.Equal(t, []string{"read", "read", "read", "slow"}, unfiltered.tools)
	require.Equal(t, []string{"read", "read", "read"}, got.tools)
	require.Equal(t, []string{"", "", ""}, got.arguments)
}

func TestAJoinLosesNoCallThatIsOnlyOnTheWire(t *testing.T) {
	emptyTranscript := func(use func(ptrace.Traces) error) error { return use(ptrace.NewTraces()) }
	in := engine.Input{Frames: scriptedFrames(t), Transcripts: emptyTranscript, Join: join.NewSurvey().Plan().Calls()}
	require.Equal(t, []string{"read", "read", "read", "slow"}, analyse(t, in, engine.Options{}).tools)
}

func TestCallsOnlyPairsAndNarrows(t *testing.T) {
	dropSlow := func(td ptrace.Traces) { call.RemoveIf(td, func(c call.Span) bool { return c.Tool() == "slow" }) }

	var got seen
	require.NoError(t, engine.Calls(engine.Input{Frames: scriptedFrames(t), Narrow: dropSlow}, got.sink))
	require.Equal(t, []string{"read", "read", "read"}, got.tools)
	require.Empty(t, got.rules)
}

func TestAnOpenCallIsFlushedUnlessTheInputFails(t *testing.T) {
	// Only the start and the request are read, so nothing says that the session is over.
	entries := testkit.Entries(t, testkit.Recording(t, `> {~"id":1,"method":"tools/call","params":{"name":"open"}}`))
	frames := func(use func([]recording.Entry) error) error { return use(entries[:2]) }
	require.Equal(t, []string{"open"}, analyse(t, engine.Input{Frames: frames}, engine.Options{}).tools)

	errUnreadable := errors.New("unreadable")
	failing := func(use func([]recording.Entry) error) error { return errors.Join(frames(use), errUnreadable) }
	for name, opts := range modes {
		var got seen
		require.ErrorIs(t, engine.Run(engine.Input{Frames: failing}, opts, got.sink), errUnreadable, name)
		require.Empty(t, got.tools, name)
	}
}

func TestTheSinksErrorEndsTheRun(t *testing.T) {
	errFull := errors.New("disk full")
	failingSink := func(ptrace.Traces) error { return errFull }
	noFrames := func(func([]recording.Entry) error) error { return nil }

	for name, opts := range modes {
		require.ErrorIs(t, engine.Run(engine.Input{Frames: scriptedFrames(t)}, opts, failingSink), errFull, name)
		in := engine.Input{Frames: noFrames, Transcripts: transcriptOf("Edit")}
		require.ErrorIs(t, engine.Run(in, opts, failingSink), errFull, name)
	}
}

func TestNothingIsReadIfAStageCannotStart(t *testing.T) {
	frames := func(func([]recording.Entry) error) error {
		t.Error("the input was read")
		return nil
	}
	opts := engine.Options{Baseline: filepath.Join(t.TempDir(), "missing.json")}
	require.ErrorContains(t, engine.Run(engine.Input{Frames: frames}, opts, new(seen).sink), "missing.json")
}
