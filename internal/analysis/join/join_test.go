package join_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/analysis/join"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/host"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

func TestWhichCallsAreTheSame(t *testing.T) {
	type testCase struct {
		onWire, inTranscript toolCall
		same                 bool
	}
	arguments := func(onWire, inTranscript string, same bool) testCase {
		return testCase{onWire: toolCall{arguments: onWire}, inTranscript: toolCall{arguments: inTranscript}, same: same}
	}
	const same, different = true, false

	tests := map[string]testCase{
		"one id, whatever the rest": {onWire: toolCall{id: "a", tool: "x"}, inTranscript: toolCall{id: "a"}, same: true},
		"two ids":                   {onWire: toolCall{id: "a"}, inTranscript: toolCall{id: "b"}},
		"no id on the wire":         {inTranscript: toolCall{id: "a"}, same: true},
		"a name made to fit an API": {onWire: toolCall{tool: "A.b"}, inTranscript: toolCall{tool: "a_b"}, same: true},
		"another tool":              {onWire: toolCall{tool: "read"}},
		"another conversation":      {onWire: toolCall{conversation: "c2"}},
		"a call that never ran":     {inTranscript: toolCall{errorType: attr.NotPermitted}},

		"members in another order": arguments(`{"a":1,"b":2}`, `{"b": 2, "a": 1}`, same),
		"1.0 and 1":                arguments(`{"n":1.0}`, `{"n":1}`, same),
		"an escape":                arguments(`{"s":"\u00e9"}`, `{"s":"é"}`, same),
		"no arguments and {}":      arguments(``, `{}`, same),
		"another value":            arguments(`{"n":1}`, `{"n":2}`, different),
		"another type":             arguments(`{"n":1}`, `{"n":"1"}`, different),
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			joined, rest := joinBoth(batchOf(wire, test.onWire), batchOf(transcript, test.inTranscript))

			require.Len(t, joined, 1)
			if test.same {
				require.Equal(t, wire, joined[0].Session())
				require.Empty(t, rest)
			} else {
				require.Equal(t, transcript, joined[0].Session())
				require.Len(t, rest, 1)
			}
		})
	}
}

func TestEqualCallsPairInOrder(t *testing.T) {
	joined, _ := joinBoth(batchOf(wire, toolCall{at: 1 * time.Second}, toolCall{at: 2 * time.Second}), batchOf(transcript, toolCall{id: "first"}, toolCall{id: "second"}))

	require.Equal(t, "first", joined[0].ToolCallID())
	require.Equal(t, testkit.Epoch.Add(1*time.Second), joined[0].Start())
	require.Equal(t, "second", joined[1].ToolCallID())
	require.Equal(t, testkit.Epoch.Add(2*time.Second), joined[1].Start())
}

func TestAJoinedCallLearnsItsTurn(t *testing.T) {
	turnSpan := pcommon.SpanID{7}
	told := batchOf(transcript, toolCall{id: "a", turn: "t9"})
	spansOf(told)[0].SetParentSpanID(turnSpan)

	all, _ := joinBoth(batchOf(wire, toolCall{id: "a"}), told)
	joined := all[0]

	require.Equal(t, "t9", joined.Turn())
	require.True(t, joined.InTranscript())
	require.Equal(t, turnSpan, joined.Links().At(0).SpanID())
}

func TestATranscriptJoinsTheRunThatTheUserNamed(t *testing.T) {
	nightly := run.Key{ID: "1234", Source: run.Named, Value: "nightly"}
	recorded := batchOf(wire, toolCall{id: "a"})
	nightly.Put(spansOf(recorded)[0].Attributes())

	joined, _ := joinBoth(recorded, batchOf(transcript, toolCall{id: "b"}, toolCall{id: "c", conversation: "c2"}))

	require.Equal(t, nightly, run.KeyOf(joined[0]))
	require.Equal(t, run.OfConversation("c2"), run.KeyOf(joined[1]))
}

func TestARootSpanComesAfterTheCallsUnderIt(t *testing.T) {
	td := batchOf(wire, toolCall{tool: "root"}, toolCall{tool: "told by no transcript"})
	spansOf(td)[0].Attributes().PutStr(attr.Kind, attr.KindRoot)

	j := join.NewSurvey().Plan().Calls()
	j.Wire(td)
	require.Equal(t, 1, td.SpanCount())
	require.Equal(t, "root", spansOf(j.Rest())[0].Tool())
}

func TestWhatIsLeftToLookFor(t *testing.T) {
	survey := surveyOf(
		batchOf(wire,
			toolCall{id: "a", conversation: "c2"},
			toolCall{id: "b", at: time.Second},
			toolCall{id: "c", client: "codex-mcp-client"},
			toolCall{process: "p", client: "opencode", at: time.Minute},
			toolCall{process: "p", client: "my-agent"}),
		batchOf(transcript, toolCall{id: "a"}))

	require.Equal(t, []string{"c2", "c1"}, survey.Conversations())
	require.Equal(t, []join.Lead{
		{At: testkit.Epoch.Add(time.Second)},
		{At: testkit.Epoch.Add(time.Minute), Host: host.Opencode},
	}, survey.Leads())
}

func TestWhyACallIsNotOnTheWire(t *testing.T) {
	const undelivered, unrecorded = "call.undelivered", "capture.unrecorded"

	// The recording lasts from minute 0 to minute 10. Its first call is in the turn t1.
	tests := map[string]struct {
		missing    toolCall
		lostFrames int64
		ending     string
		want       string
	}{
		"during the recording":       {missing: toolCall{at: time.Minute, turn: "t2"}, want: undelivered},
		"before the recording":       {missing: toolCall{at: -time.Minute, turn: "t0"}, want: unrecorded},
		"after the recording":        {missing: toolCall{at: time.Hour, turn: "t2"}, want: unrecorded},
		"after it, in the same turn": {missing: toolCall{at: time.Hour}, want: undelivered},
		"after it, and failed":       {missing: toolCall{at: time.Hour, turn: "t2", errorType: "x"}},
		"after a crash, and failed": {
			missing: toolCall{at: time.Hour, turn: "t2", errorType: "x"}, ending: attr.ServerExit, want: undelivered,
		},
		"to another server":             {missing: toolCall{server: "ci"}, want: unrecorded},
		"the recording has gaps":        {lostFrames: 1, want: unrecorded},
		"in an unrecorded run":          {missing: toolCall{conversation: "c2"}},
		"the user refused it":           {missing: toolCall{errorType: attr.UserRefused}},
		"its sibling failed":            {missing: toolCall{errorType: attr.SiblingCancelled}},
		"a plugin may have denied it":   {missing: toolCall{client: "opencode", errorType: attr.ToolError}},
		"to another server, and failed": {missing: toolCall{server: "made-up", errorType: attr.ToolError}},
		"it may await approval":         {missing: toolCall{outcome: attr.Unanswered}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			recorded := batchOf(wire, toolCall{id: "first"}, toolCall{id: "last", at: 10 * time.Minute, errorType: test.ending})
			spansOf(recorded)[1].Attributes().PutInt(attr.LostFrames, test.lostFrames)

			joined, _ := joinBoth(recorded, batchOf(transcript, toolCall{id: "first"}, test.missing))

			got := ""
			for f := range finding.Of(joined[1]) {
				got += f.Rule
			}
			require.Equal(t, test.want, got)
		})
	}
}
