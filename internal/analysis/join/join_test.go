package join_test

import (
	"cmp"
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/join"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// toolCall describes the span of an MCP call. By default it is to the tool find of the server docs,
// in the conversation c1.
type toolCall struct {
	id, tool, arguments        string
	server, conversation, turn string
	// at is its start and end, after testkit.Epoch.
	at                 time.Duration
	outcome, errorType string
}

// The sessions of the two sides.
const (
	wire       = "wire"
	transcript = "transcript"
)

func batchOf(session string, calls ...toolCall) ptrace.Traces {
	batch := spans.NewBatch()
	for _, c := range calls {
		span := batch.Add(spans.Source{Service: cmp.Or(c.server, "docs"), Session: session})
		spans.SetTimes(span, testkit.Epoch.Add(c.at), testkit.Epoch.Add(c.at))
		conversation := cmp.Or(c.conversation, "c1")

		attrs := span.Attributes()
		run.OfConversation(conversation).Put(attrs)
		attrs.PutStr(attr.Conversation, conversation)
		attrs.PutStr(attr.Operation, attr.ExecuteTool)
		attrs.PutStr(attr.Method, "tools/call")
		attrs.PutStr(attr.Tool, cmp.Or(c.tool, "find"))
		attrs.PutStr(attr.Outcome, cmp.Or(c.outcome, attr.OK))
		spans.PutStr(attrs, attr.ToolCallID, c.id)
		spans.PutStr(attrs, attr.ToolArguments, c.arguments)
		if session == transcript {
			attrs.PutStr(attr.Transcript, transcript)
			attrs.PutStr(attr.Turn, cmp.Or(c.turn, "t1"))
		}
		if c.errorType != "" {
			spans.Fail(span, c.errorType, "")
		}
	}
	return batch.Take()
}

func spansOf(td ptrace.Traces) []call.Span {
	var all []call.Span
	for span := range call.All(td) {
		all = append(all, span)
	}
	return all
}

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
			j := join.New()
			j.Wire(batchOf(wire, test.onWire))
			joined := spansOf(j.Transcript(batchOf(transcript, test.inTranscript)))

			require.Len(t, joined, 1)
			if test.same {
				require.Equal(t, wire, joined[0].Session())
				require.Empty(t, spansOf(j.Rest()))
			} else {
				require.Equal(t, transcript, joined[0].Session())
				require.Len(t, spansOf(j.Rest()), 1)
			}
		})
	}
}

func TestEqualCallsPairInOrder(t *testing.T) {
	j := join.New()
	j.Wire(batchOf(wire, toolCall{at: 1 * time.Second}, toolCall{at: 2 * time.Second}))
	joined := spansOf(j.Transcript(batchOf(transcript, toolCall{id: "first"}, toolCall{id: "second"})))

	require.Equal(t, "first", joined[0].ToolCallID())
	require.Equal(t, testkit.Epoch.Add(1*time.Second), joined[0].Start())
	require.Equal(t, "second", joined[1].ToolCallID())
	require.Equal(t, testkit.Epoch.Add(2*time.Second), joined[1].Start())
}

func TestAJoinedCallLearnsItsTurn(t *testing.T) {
	turnSpan := pcommon.SpanID{7}
	told := batchOf(transcript, toolCall{id: "a", turn: "t9"})
	spansOf(told)[0].SetParentSpanID(turnSpan)

	j := join.New()
	j.Wire(batchOf(wire, toolCall{id: "a"}))
	joined := spansOf(j.Transcript(told))[0]

	require.Equal(t, "t9", joined.Turn())
	require.True(t, joined.InTranscript())
	require.Equal(t, turnSpan, joined.Links().At(0).SpanID())
}

func TestATranscriptJoinsTheRunThatTheUserNamed(t *testing.T) {
	nightly := run.Key{ID: "1234", Source: run.Named, Value: "nightly"}
	recorded := batchOf(wire, toolCall{id: "a"})
	nightly.Put(spansOf(recorded)[0].Attributes())

	j := join.New()
	j.Wire(recorded)
	joined := spansOf(j.Transcript(batchOf(transcript, toolCall{id: "b"}, toolCall{id: "c", conversation: "c2"})))

	require.Equal(t, nightly, run.KeyOf(joined[0]))
	require.Equal(t, run.OfConversation("c2"), run.KeyOf(joined[1]))
}

func TestWireHoldsOnlyWhatATranscriptCouldMatch(t *testing.T) {
	td := batchOf(wire, toolCall{tool: "held"}, toolCall{tool: "anonymous"}, toolCall{tool: "no tool call"})
	spansOf(td)[1].Attributes().Remove(attr.Conversation)
	spansOf(td)[2].Attributes().Remove(attr.Operation)

	j := join.New()
	j.Wire(td)
	require.Equal(t, 2, td.SpanCount())

	rest := spansOf(j.Rest())
	require.Len(t, rest, 1)
	require.Equal(t, "held", rest[0].Tool())
}

func TestWhatIsLeftToLookFor(t *testing.T) {
	j := join.New()
	j.Wire(batchOf(wire, toolCall{id: "a", conversation: "c2"}, toolCall{id: "b", at: time.Second}, toolCall{tool: "x"}))
	j.Transcript(batchOf(transcript, toolCall{id: "a"}))

	require.Equal(t, []string{"c2", "c1"}, j.Conversations())
	require.Equal(t, map[string]time.Time{"b": testkit.Epoch.Add(time.Second)}, maps.Collect(j.Unplaced))
}

func TestWhyACallIsNotOnTheWire(t *testing.T) {
	const undelivered, unrecorded = "call.undelivered", "capture.unrecorded"

	// The recording lasts from minute 0 to minute 10. Its first call is in the turn t1.
	tests := map[string]struct {
		missing    toolCall
		lostFrames int64
		want       string
	}{
		"during the recording":       {missing: toolCall{at: time.Minute, turn: "t2"}, want: undelivered},
		"before the recording":       {missing: toolCall{at: -time.Minute, turn: "t0"}, want: unrecorded},
		"after the recording":        {missing: toolCall{at: time.Hour, turn: "t2"}, want: unrecorded},
		"after it, in the same turn": {missing: toolCall{at: time.Hour}, want: undelivered},
		"after it, and failed":       {missing: toolCall{at: time.Hour, turn: "t2", errorType: "x"}, want: undelivered},
		"to another server":          {missing: toolCall{server: "ci"}, want: unrecorded},
		"the recording has gaps":     {lostFrames: 1, want: unrecorded},
		"in an unrecorded run":       {missing: toolCall{conversation: "c2"}},
		"the user refused it":        {missing: toolCall{errorType: attr.UserRefused}},
		"its sibling failed":         {missing: toolCall{errorType: attr.SiblingCancelled}},
		"it may await approval":      {missing: toolCall{outcome: attr.Unanswered}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			recorded := batchOf(wire, toolCall{id: "first"}, toolCall{id: "last", at: 10 * time.Minute})
			spansOf(recorded)[1].Attributes().PutInt(attr.LostFrames, test.lostFrames)

			j := join.New()
			j.Wire(recorded)
			joined := spansOf(j.Transcript(batchOf(transcript, toolCall{id: "first"}, test.missing)))

			got := ""
			for f := range finding.Of(joined[1]) {
				got += f.Rule
			}
			require.Equal(t, test.want, got)
		})
	}
}
