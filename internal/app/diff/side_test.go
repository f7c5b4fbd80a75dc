package diff

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

var usualLimits = Limits{Factor: 2, Least: 100 * time.Millisecond}

// toolCall describes the span of a call to the tool "read" of the server "files".
type toolCall struct {
	arguments string
	// outcome is attr.OK unless given.
	outcome   string
	errorType string
	hung      bool
	millis    int
}

// spansOf puts each call on a line of its own, from line 1.
func spansOf(calls ...toolCall) ptrace.Traces {
	batch := spans.NewBatch()
	for i, c := range calls {
		span := batch.Add(spans.Source{Service: "files", Session: "a1", File: "run.jsonl"})
		start := time.Unix(1, 0)
		spans.SetTimes(span, start, start.Add(time.Duration(c.millis)*time.Millisecond))

		m := span.Attributes()
		m.PutStr(attr.Kind, attr.KindCall)
		m.PutStr(attr.Operation, attr.ExecuteTool)
		m.PutStr(attr.Tool, "read")
		m.PutStr(attr.Outcome, cmp.Or(c.outcome, attr.OK))
		m.PutInt(attr.FirstLine, int64(i+1))
		m.PutInt(attr.LastLine, int64(i+1))
		spans.PutStr(m, attr.ToolArguments, c.arguments)
		spans.PutStr(m, attr.ErrorType, c.errorType)
		spans.PutTrue(m, attr.Hung, c.hung)
	}
	return batch.Take()
}

func sideOf(td ptrace.Traces) *Side {
	side := &Side{Report: new(report.Report)}
	side.Add(td)
	return side
}

func compareCalls(before, after []toolCall) *Diff {
	return Compare(sideOf(spansOf(before...)), sideOf(spansOf(after...)), usualLimits)
}

func TestOnlyCallsThatEndedOrWereLeftUnansweredAreCompared(t *testing.T) {
	tests := []struct {
		name  string
		after toolCall
		// want is the changed outcome, or "" if the call is not compared.
		want string
	}{
		{name: "its session ended", after: toolCall{outcome: attr.Unanswered}, want: "unanswered"},
		{name: "open and hung", after: toolCall{outcome: attr.Pending, hung: true}, want: "hung"},
		{name: "open and perhaps running", after: toolCall{outcome: attr.Pending}},
		{name: "asked for input", after: toolCall{outcome: attr.Abandoned}},
		{name: "hung, and then asked for input", after: toolCall{outcome: attr.Abandoned, hung: true}},
		{name: "hung, and then dropped by the analysis", after: toolCall{outcome: attr.Evicted, hung: true}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			d := compareCalls([]toolCall{{}}, []toolCall{test.after})

			if test.want == "" {
				require.Empty(t, d.Outcomes)
				return
			}
			require.Len(t, d.Outcomes, 1)
			require.Equal(t, test.want, d.Outcomes[0].After)
			require.Equal(t, 1, d.Regressions)
		})
	}
}

func TestCallsAreMatchedByWhatTheirArgumentsMean(t *testing.T) {
	tests := []struct {
		name, before, after string
		same                bool
	}{
		{name: "order of members", before: `{"a":1,"b":2}`, after: `{"b":2, "a":1}`, same: true},
		{name: "spelling", before: `{"a":1.0,"b":"\u00e9"}`, after: `{"a":1,"b":"é"}`, same: true},
		{name: "none and empty", before: ``, after: `{}`, same: true},
		{name: "the same text", before: `*** patch`, after: `*** patch`, same: true},
		{name: "other text", before: `*** patch`, after: `*** other`},
		{name: "other values", before: `{"a":1}`, after: `{"a":2}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			d := compareCalls([]toolCall{{arguments: test.before}}, []toolCall{{arguments: test.after, outcome: attr.Error}})

			require.Equal(t, test.same, len(d.Outcomes) == 1)
		})
	}
}

func TestWorkOtherThanToolCalls(t *testing.T) {
	request := func(method, params, outcome string) *Side {
		td := spansOf(toolCall{outcome: outcome})
		for c := range call.All(td) {
			c.SetName(method)
			m := c.Attributes()
			m.Remove(attr.Operation)
			m.Remove(attr.Tool)
			m.PutStr(attr.Method, method)
			m.PutStr(attr.Request, `{"params":`+params+`}`)
		}
		return sideOf(td)
	}
	tests := []struct {
		method, params string
		// want is the arguments that are shown, or "" if the request is not compared.
		want string
	}{
		{method: "resources/read", params: `{"uri":"file:///a"}`, want: `"file:///a"`},
		{method: "prompts/get", params: `{"arguments":{"n":1}}`, want: `{"n":1}`},
		{method: "ping", params: `{}`},
	}
	for _, test := range tests {
		t.Run(test.method, func(t *testing.T) {
			before := request(test.method, test.params, attr.OK)
			after := request(test.method, test.params, attr.Error)

			outcomes := Compare(before, after, usualLimits).Outcomes

			if test.want == "" {
				require.Empty(t, outcomes)
				return
			}
			require.Len(t, outcomes, 1)
			require.Equal(t, test.method, outcomes[0].Tool)
			require.Equal(t, test.want, outcomes[0].Arguments)
		})
	}
}

func TestTheRefusalThatStartsALoginIsNoFailure(t *testing.T) {
	refused := func(rule finding.Rule) *Side {
		td := spansOf(toolCall{outcome: attr.Error})
		for c := range call.All(td) {
			c.Attributes().PutInt(attr.HTTPStatus, 401)
			rule.Once("", "", c.Lines(), "").Attach(c.Span)
		}
		return sideOf(td)
	}
	before := sideOf(spansOf(toolCall{}))

	require.Empty(t, Compare(before, refused(ruleLogin), usualLimits).Outcomes)
	require.Len(t, Compare(before, refused(rulePlain), usualLimits).Outcomes, 1)
}

func TestShownArgumentsAreScrubbed(t *testing.T) {
	const arguments = `{"password":"hunter2"}`
	scrubber, err := redact.New(redact.Rules{})
	require.NoError(t, err)
	after := &Side{Report: new(report.Report), Scrubber: scrubber}
	after.Add(spansOf(toolCall{arguments: arguments, outcome: attr.Error}))

	d := Compare(sideOf(spansOf(toolCall{arguments: arguments})), after, usualLimits)

	require.Equal(t, `{"password":"[redacted]"}`, d.Outcomes[0].Arguments)
}
