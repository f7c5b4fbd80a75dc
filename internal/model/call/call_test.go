package call_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

type attributes = map[string]any

func spanWith(t *testing.T, given attributes) call.Span {
	t.Helper()
	span := ptrace.NewSpan()
	require.NoError(t, span.Attributes().FromRaw(given))
	return call.Of(span)
}

func TestAllAndRemoveIf(t *testing.T) {
	batch := spans.NewBatch()
	for _, server := range []string{"a", "b", "c", "d"} {
		batch.Add(spans.Source{Service: server})
	}
	td := batch.Take()

	call.RemoveIf(td, func(c call.Span) bool { return c.Server() == "b" })

	var servers []string
	for c := range call.All(td) {
		servers = append(servers, c.Server())
		if c.Server() == "c" {
			break
		}
	}
	require.Equal(t, []string{"a", "c"}, servers)
}

func TestWhatASpanIs(t *testing.T) {
	type classes struct{ foreign, internal, call, toolCall, setup bool }
	tests := []struct {
		name  string
		given attributes
		want  classes
	}{
		{
			name:  "a tool call",
			given: attributes{attr.Kind: attr.KindCall, attr.Method: mcp.CallTool, attr.Operation: attr.ExecuteTool},
			want:  classes{call: true, toolCall: true},
		},
		{
			name:  "an operation",
			given: attributes{attr.Kind: attr.KindOperation, attr.Method: mcp.CallTool, attr.Operation: attr.ExecuteTool},
			want:  classes{call: true, toolCall: true},
		},
		{name: "its round", given: attributes{attr.Kind: attr.KindRound, attr.Method: mcp.CallTool}},
		{
			name:  "a listing",
			given: attributes{attr.Kind: attr.KindCall, attr.Method: mcp.ListTools},
			want:  classes{call: true, setup: true},
		},
		{
			name:  "a log message during a call",
			given: attributes{attr.Kind: attr.KindNotification, attr.Method: mcp.Log, attr.Confidence: attr.Inferred},
		},
		{
			name:  "a question for a call",
			given: attributes{attr.Kind: attr.KindCall, attr.Method: mcp.Elicit, attr.QuestionFor: "book"},
			want:  classes{call: true},
		},
		{name: "stderr", given: attributes{attr.Kind: attr.KindStderr}, want: classes{internal: true, setup: true}},
		{
			name:  "a tool call of other instrumentation",
			given: attributes{attr.Operation: attr.ExecuteTool, attr.Tool: "search"},
			want:  classes{foreign: true, toolCall: true},
		},
	}
	for _, test := range tests {
		c := spanWith(t, test.given)
		got := classes{
			foreign:  c.IsForeign(),
			internal: c.IsInternal(),
			call:     c.IsCall(),
			toolCall: c.IsToolCall(),
			setup:    c.IsSetup(),
		}
		require.Equal(t, test.want, got, test.name)
	}
}

func TestFailed(t *testing.T) {
	tests := []struct {
		name   string
		status ptrace.StatusCode
		given  attributes
		want   bool
	}{
		{name: "nothing said"},
		{name: "status OK", status: ptrace.StatusCodeOk},
		{name: "only the status", status: ptrace.StatusCodeError, want: true},
		{name: "only the error's type", given: attributes{attr.ErrorType: "timeout"}, want: true},
	}
	for _, test := range tests {
		c := spanWith(t, test.given)
		c.Status().SetCode(test.status)
		require.Equal(t, test.want, c.Failed(), test.name)
	}
}

func TestUnanswered(t *testing.T) {
	tests := []struct {
		outcome    string
		hung, want bool
	}{
		{outcome: attr.Unanswered, want: true},
		{outcome: attr.Unanswered, hung: true, want: true},
		{outcome: attr.Pending, hung: true, want: true},
		{outcome: attr.Pending},
		{outcome: attr.OK, hung: true},
		{outcome: attr.Cancelled, hung: true},
		{outcome: attr.Evicted, hung: true},
		{outcome: attr.Unknown},
		{outcome: ""},
	}
	for _, test := range tests {
		c := spanWith(t, attributes{attr.Outcome: test.outcome, attr.Hung: test.hung})
		require.Equal(t, test.want, c.Unanswered(), "%+v", test)
	}
}

func TestAnswer(t *testing.T) {
	tests := []struct {
		name                     string
		given                    attributes
		statusMessage, exception string
		want                     string
		wantKnown                bool
	}{
		{name: "nothing came back", given: attributes{attr.Kind: attr.KindCall}},
		{
			name: "the result first", given: attributes{attr.ToolResult: "r", attr.Response: "x"},
			want: "r", wantKnown: true,
		},
		{name: "then error text", given: attributes{attr.ErrorText: "e", attr.Response: "x"}, want: "e", wantKnown: true},
		{name: "then the whole reply", given: attributes{attr.Response: "x"}, want: "x", wantKnown: true},
		{name: "an empty result", given: attributes{attr.ToolResult: ""}, wantKnown: true},
		{name: "a structured result", given: attributes{attr.ToolResult: []any{1}}, want: "[1]", wantKnown: true},
		{
			name:  "our own failure without a reply",
			given: attributes{attr.Kind: attr.KindCall, attr.ErrorType: attr.ServerExit}, statusMessage: "status",
		},
		{name: "a foreign success", exception: "handled"},
		{
			name:  "a foreign failure's status",
			given: attributes{attr.ErrorType: "type"}, statusMessage: "status", exception: "exception",
			want: "status", wantKnown: true,
		},
		{
			name:  "then its exception",
			given: attributes{attr.ErrorType: "type"}, exception: "exception",
			want: "exception", wantKnown: true,
		},
		{name: "then its error's type", given: attributes{attr.ErrorType: "type"}, want: "type", wantKnown: true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := spanWith(t, test.given)
			c.Status().SetMessage(test.statusMessage)
			spans.PutStr(c.Events().AppendEmpty().Attributes(), attr.ExceptionMessage, test.exception)

			answer, known := c.Answer()
			require.Equal(t, test.want, answer)
			require.Equal(t, test.wantKnown, known)
		})
	}
}

func TestArgumentsKey(t *testing.T) {
	tests := []struct {
		name, a, b string
		same       bool
	}{
		{name: "order of members", a: `{"a":1,"b":2}`, b: `{ "b": 2, "a": 1 }`, same: true},
		{name: "spelling of a number", a: `{"a":1.0}`, b: `{"a":1}`, same: true},
		{name: "an escape", a: `{"a":"\u00e9"}`, b: `{"a":"é"}`, same: true},
		{name: "no arguments", a: ``, b: `{}`, same: true},
		{name: "the same text", a: `*** patch a`, b: `*** patch a`, same: true},
		{name: "another value", a: `{"a":1}`, b: `{"a":2}`},
		{name: "order of elements", a: `{"a":[1,2]}`, b: `{"a":[2,1]}`},
		{name: "another text", a: `*** patch a`, b: `*** patch b`},
		{name: "texts that start like JSON", a: `{} a`, b: `{} b`},
	}
	for _, test := range tests {
		require.Equal(t, test.same, call.ArgumentsKey(test.a) == call.ArgumentsKey(test.b), test.name)
	}
}

func TestOtherInstrumentationMayGiveArgumentsAsAStructure(t *testing.T) {
	c := spanWith(t, attributes{attr.ToolArguments: map[string]any{"q": "a", "n": 1}})
	require.Equal(t, call.ArgumentsKey(`{"q":"a","n":1}`), c.ArgumentsKey())
}

func TestTimes(t *testing.T) {
	start := time.Unix(100, 0).UTC()
	end := start.Add(10 * time.Second)
	for userMillis, want := range map[float64]time.Duration{0: 10 * time.Second, 2500: 7500 * time.Millisecond, 11000: 0} {
		c := spanWith(t, attributes{attr.UserTime: userMillis})
		spans.SetTimes(c.Span, start, end)

		require.Equal(t, start, c.Start())
		require.Equal(t, end, c.End())
		require.Equal(t, 10*time.Second, c.Duration())
		require.Equal(t, want, c.WorkTime())
	}
}
