package run

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

func TestOfSessionTakesTheStrongestEvidence(t *testing.T) {
	process := frame.Client{ID: "p", Name: "codex", PID: 41}
	tests := []struct {
		header        frame.Header
		source, value string
		sharedByShims bool
	}{
		{
			header: frame.Header{Run: "ci", Conversation: "c", Client: process},
			source: Named, value: "ci", sharedByShims: true,
		},
		{header: frame.Header{Conversation: "c", Client: process}, source: Conversation, value: "c", sharedByShims: true},
		{header: frame.Header{Client: process}, source: Process, value: "codex[41]", sharedByShims: true},
		{source: Session, value: "s1"},
	}
	for _, test := range tests {
		key := OfSession("s1", &test.header)
		require.Equal(t, test.source, key.Source)
		require.Equal(t, test.value, key.Value)
		require.Equal(t, test.sharedByShims, key.ID == OfSession("s2", &test.header).ID, test.source)
	}
}

func TestRunsWithOneNameAreApart(t *testing.T) {
	require.NotEqual(t, OfConversation("a").ID, OfSession("s1", &frame.Header{Run: "a"}).ID)
	require.NotEqual(t, OfHTTPClient("s1", 1, "a").ID, OfHTTPClient("s1", 2, "a").ID)
	require.NotEqual(t, OfHTTPClient("s1", 1, "a").ID, OfHTTPClient("s2", 1, "a").ID)
}

func TestOfCall(t *testing.T) {
	named := OfSession("s1", &frame.Header{Run: "ci"})
	unnamed := OfSession("s1", &frame.Header{})

	require.Equal(t, unnamed, unnamed.OfCall(HostIDs{Turn: "t"}))
	require.Equal(t, OfConversation("c"), unnamed.OfCall(HostIDs{Conversation: "c"}))
	require.Equal(t, OfConversation("root"), unnamed.OfCall(HostIDs{Conversation: "c", Root: "root"}))
	require.Equal(t, named, named.OfCall(HostIDs{Conversation: "c"}))
}

func TestAKeyTravelsOnASpan(t *testing.T) {
	span := ptrace.NewSpan()
	key := OfConversation("c")
	key.Put(span.Attributes())
	require.Equal(t, key, KeyOf(call.Of(span)))
}

func TestTurnTrace(t *testing.T) {
	trace := OfConversation("a").TurnTrace("1")
	require.NotEqual(t, trace, OfConversation("a").TurnTrace("2"))
	require.NotEqual(t, trace, OfConversation("b").TurnTrace("1"))
}

func TestHourTrace(t *testing.T) {
	key := OfConversation("a")
	started := time.Date(2026, 1, 1, 9, 30, 0, 0, time.UTC)
	firstHour, _ := key.HourTrace(started, started)

	for age, wantEnd := range map[time.Duration]time.Duration{
		-2 * time.Hour:    time.Hour, // the clock went back
		59 * time.Minute:  time.Hour,
		60 * time.Minute:  2 * time.Hour,
		150 * time.Minute: 3 * time.Hour,
	} {
		id, ends := key.HourTrace(started, started.Add(age))
		require.Equal(t, started.Add(wantEnd), ends)
		require.Equal(t, wantEnd == time.Hour, id == firstHour, age)
	}
}

func TestReadHostIDs(t *testing.T) {
	for meta, want := range map[string]HostIDs{
		`{"claudecode/toolUseId":"u"}`:                                 {ToolCall: "u"},
		`{"vscode.conversationId":"c","vscode.requestId":"t"}`:         {Conversation: "c", Turn: "t"},
		`{"sessionID":"c","threadId":"later"}`:                         {Conversation: "c"},
		`{"x-codex-turn-metadata":{"session_id":"s","thread_id":"c"}}`: {Conversation: "c", Root: "s"},
		`{"x-codex-turn-metadata":"{\"session_id\":\"s\"}"}`:           {Conversation: "s"},
		`{"x-codex-turn-metadata":{"turn_id":"t"}}`:                    {Turn: "t"},
		`{"x-codex-turn-metadata":{"thread_id":"x"},"threadId":"c"}`:   {Conversation: "c"},

		`{"threadId":"c","sessionId":"c","callId":"exec-1"}`:                {Conversation: "c", ToolCall: "exec-1"},
		`{"threadId":"c","sessionId":"s"}`:                                  {Conversation: "c", Root: "s"},
		`{"threadId":"c","x-codex-turn-metadata":{"parent_thread_id":"p"}}`: {Conversation: "c", Root: "p"},
		`{"sessionId":"s","callId":"1"}`:                                    {},

		`{"threadId":7}`: {},
		``:               {},
	} {
		require.Equal(t, want, ReadHostIDs(gjson.Parse(meta)), meta)
	}
}

func TestTokens(t *testing.T) {
	a := Tokens{Input: 1, Output: 20, CacheRead: 300, CacheWrite: 4000}
	double := Tokens{Input: 2, Output: 40, CacheRead: 600, CacheWrite: 8000}
	require.EqualValues(t, 4321, a.Total())
	require.Equal(t, double, a.Plus(a))
	require.Equal(t, a, double.Minus(a))

	response := call.Of(ptrace.NewSpan())
	a.Put(response.Attributes())
	usage, _ := response.Usage()
	require.EqualValues(t, 4301, usage.Input, "on a span, input includes what was cached")

	sum := AddTokens(nil, response)
	require.Equal(t, &double, AddTokens(sum, response))
	require.Equal(t, &a, sum, "the earlier sum stays as it was")
}

func TestTokensAreUnknownUntilTheyAreCounted(t *testing.T) {
	c := call.Of(ptrace.NewSpan())
	require.Nil(t, AddTokens(nil, c))

	c.Attributes().PutBool(attr.Metered, true)
	require.Equal(t, &Tokens{}, AddTokens(nil, c))
}
