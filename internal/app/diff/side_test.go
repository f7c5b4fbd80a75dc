package diff

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/model/attr"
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
