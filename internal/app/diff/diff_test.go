package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// These have the traits that diff goes by.
var (
	rulePlain     = finding.Define(finding.Rule{ID: "test.plain"})
	ruleLogin     = finding.Define(finding.Rule{ID: "test.login", Traits: finding.Login})
	ruleLoop      = finding.Define(finding.Rule{ID: "test.loop", Traits: finding.Loop})
	ruleOtherLoop = finding.Define(finding.Rule{ID: "test.other_loop", Traits: finding.Loop})
	ruleFirstTool = finding.Define(finding.Rule{ID: "test.first_tool", Traits: finding.NamesFirstTool})
	ruleAlwaysNew = finding.Define(finding.Rule{ID: "test.always_new", Traits: finding.AlwaysNew})
)

func TestChangedOutcomes(t *testing.T) {
	ok := toolCall{millis: 10}
	failed := toolCall{outcome: attr.Error, errorType: attr.ToolError}
	tests := []struct {
		name          string
		before, after []toolCall
		// want is "BEFORE -> AFTER", with " !" for a regression, or "" for no change.
		want string
	}{
		{name: "the same", before: []toolCall{ok}, after: []toolCall{ok, ok}},
		{name: "not made again", before: []toolCall{failed}},
		{name: "broken", before: []toolCall{ok}, after: []toolCall{failed}, want: "ok -> error (tool_error) !"},
		{name: "fixed", before: []toolCall{failed}, after: []toolCall{ok}, want: "error (tool_error) -> ok"},
		{name: "flaky", before: []toolCall{ok}, after: []toolCall{failed, ok}, want: "ok -> sometimes error (tool_error) !"},
		{
			name:   "failing in another way",
			before: []toolCall{failed},
			after:  []toolCall{{outcome: attr.Unanswered}},
			want:   "error (tool_error) -> unanswered",
		},
		{
			name:   "cancelled by choice",
			before: []toolCall{ok},
			after:  []toolCall{{outcome: attr.Cancelled, millis: 50}},
			want:   "ok -> cancelled",
		},
		{
			name:   "cancelled by a timeout",
			before: []toolCall{ok},
			after:  []toolCall{{outcome: attr.Cancelled, millis: 5000}},
			want:   "ok -> cancelled !",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := ""
			for _, o := range compareCalls(test.before, test.after).Outcomes {
				got += o.Before + " -> " + o.After
				if o.Regression {
					got += " !"
				}
			}
			require.Equal(t, test.want, got)
		})
	}
}

func TestRegressionsComeFirstAndPointAtTheLastFailure(t *testing.T) {
	before := []toolCall{{arguments: "1", outcome: attr.Error}, {arguments: "2"}, {arguments: "3"}}
	after := []toolCall{
		{arguments: "1"},
		{arguments: "2", outcome: attr.Error},
		{arguments: "3", outcome: attr.Error},
		{arguments: "2", outcome: attr.Error},
	}

	var got []string
	for _, o := range compareCalls(before, after).Outcomes {
		got = append(got, fmt.Sprintf("%s at line %d", o.Arguments, o.First))
	}

	require.Equal(t, []string{"3 at line 3", "2 at line 4", "1 at line 1"}, got)
}

// timed makes successful calls with the same arguments that take these many milliseconds.
func timed(arguments string, millis ...int) []toolCall {
	var calls []toolCall
	for _, ms := range millis {
		calls = append(calls, toolCall{arguments: arguments, millis: ms})
	}
	return calls
}

func TestSlowdowns(t *testing.T) {
	tests := []struct {
		name          string
		before, after []toolCall
		// want is the two medians, or nil for no slowdown.
		want []float64
	}{
		{name: "at both limits", before: timed("1", 100), after: timed("1", 200), want: []float64{100, 200}},
		{name: "below the factor", before: timed("1", 1000), after: timed("1", 1999)},
		{name: "below the least", before: timed("1", 1), after: timed("1", 100)},
		{name: "one stall of two calls", before: timed("1", 10), after: timed("1", 900, 10)},
		{name: "no times before", before: timed("1", 0), after: timed("1", 900)},
		{name: "new work is slow", before: timed("1", 10), after: append(timed("1", 10), timed("2", 900, 900, 900)...)},
		{name: "other work, all slower", before: timed("1", 1, 2, 3), after: timed("2", 4, 500, 600), want: []float64{2, 500}},
		{name: "other work, overlapping", before: timed("1", 1, 2, 3), after: timed("2", 3, 500, 600)},
		{name: "other work, too little", before: timed("1", 1, 2, 3), after: timed("2", 500, 600)},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			d := compareCalls(test.before, test.after)

			var got []float64
			for _, s := range d.Slowdowns {
				got = append(got, s.Before, s.After)
			}
			require.Equal(t, test.want, got)
			require.Equal(t, len(d.Slowdowns), d.Regressions)
		})
	}
}

func TestFindingsAreMatchedByRuleServerAndTool(t *testing.T) {
	warning := func(rule finding.Rule, tool string) finding.Finding {
		return finding.Finding{Rule: rule.ID, Severity: finding.Warn, Server: "files", Tool: tool}
	}
	info := finding.Finding{Rule: rulePlain.ID, Severity: finding.Info, Server: "files", Tool: "a"}
	type counts struct{ fixed, added, remaining, regressions int }
	remains := counts{remaining: 1}
	replaced := counts{fixed: 1, added: 1, regressions: 1}

	tests := []struct {
		name          string
		before, after finding.Finding
		want          counts
	}{
		{name: "the same", before: warning(rulePlain, "a"), after: warning(rulePlain, "a"), want: remains},
		{name: "another tool", before: warning(rulePlain, "a"), after: warning(rulePlain, "b"), want: replaced},
		{name: "an info got worse", before: info, after: warning(rulePlain, "a"), want: replaced},
		{name: "a warning got milder", before: warning(rulePlain, "a"), after: info, want: counts{fixed: 1, added: 1}},
		{name: "another loop rule", before: warning(ruleLoop, "a"), after: warning(ruleOtherLoop, "a"), want: remains},
		{name: "another first tool", before: warning(ruleFirstTool, "a"), after: warning(ruleFirstTool, "b"), want: remains},
		{
			name:   "always new",
			before: warning(ruleAlwaysNew, ""),
			after:  warning(ruleAlwaysNew, ""),
			want:   counts{added: 1, regressions: 1},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			before := &Side{Report: &report.Report{Findings: []finding.Finding{test.before}}}
			after := &Side{Report: &report.Report{Findings: []finding.Finding{test.after}}}

			d := Compare(before, after, usualLimits)

			require.Equal(t, test.want, counts{
				fixed:       len(d.Findings.Fixed),
				added:       len(d.Findings.New),
				remaining:   len(d.Findings.Remaining),
				regressions: d.Regressions,
			})
		})
	}
}

// server is the script of a session that reads a resource and, unless result is "", lists its tools.
func server(label, result string) string {
	script := `start {"label":"` + label + `"}
		> {~"id":1,"method":"resources/read","params":{"uri":"a"}}
		< {~"id":1,"result":{}}
	`
	if result != "" {
		script += `> {~"id":2,"method":"tools/list"}` + "\n" + `< {~"id":2,"result":` + result + "}\n"
	}
	return script + "end\n"
}

func recordedSide(t *testing.T, script string) *Side {
	entries := testkit.Entries(t, testkit.Recording(t, script))
	in := engine.Input{Frames: testkit.Source(entries)}
	builder := report.NewBuilder(new(report.Gate), "")
	require.NoError(t, engine.Calls(in, builder.Add))
	return &Side{Report: builder.Report()}
}

func TestToolDefinitions(t *testing.T) {
	const (
		onlyA     = `{"tools":[{"name":"a"}]}`
		changedA  = `{"tools":[{"name":"a","description":"new"}]}`
		onlyB     = `{"tools":[{"name":"b"}]}`
		firstPage = `{"tools":[{"name":"b"}],"nextCursor":"2"}`
		someNote  = "Only some tools of s are compared: pages of a list are missing."
	)
	tests := []struct {
		name, before, after string
		drifts              []string
		regressions         int
		note                string
	}{
		{name: "the same", before: server("s", onlyA), after: server("s", onlyA)},
		{name: "changed", before: server("s", onlyA), after: server("s", changedA), drifts: []string{"s/a changed"}, regressions: 1},
		{
			name:        "a server is gone",
			before:      server("s", onlyA) + server("t", onlyB),
			after:       server("t", onlyB),
			drifts:      []string{"s/a removed"},
			regressions: 1,
		},
		{
			name:        "a server is renamed",
			before:      server("v1", onlyA),
			after:       server("v2", onlyB),
			drifts:      []string{"v2/a removed", "v2/b added"},
			regressions: 1,
			note:        "The server v1 is compared with v2, the only other label that differs.",
		},
		{
			name:   "a page is missing after",
			before: server("s", onlyA),
			after:  server("s", firstPage),
			drifts: []string{"s/b added"},
			note:   someNote,
		},
		{
			name:        "a page is missing before",
			before:      server("s", firstPage),
			after:       server("s", onlyA),
			drifts:      []string{"s/b removed"},
			regressions: 1,
			note:        someNote,
		},
		{
			name:   "no list after",
			before: server("s", onlyA),
			after:  server("s", ""),
			note:   "The tools of s are not compared: the later run has no list of them.",
		},
		{
			name:   "no list before",
			before: server("s", ""),
			after:  server("s", onlyA),
			note:   "The tools of s are not compared: the earlier run has no list of them.",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			before := recordedSide(t, test.before)
			after := recordedSide(t, test.after)
			before.Report.Findings = nil
			after.Report.Findings = nil

			d := Compare(before, after, usualLimits)

			var drifts []string
			for _, drift := range d.Tools {
				drifts = append(drifts, drift.Server+"/"+drift.Tool+" "+drift.Kind)
			}
			require.ElementsMatch(t, test.drifts, drifts)
			require.Equal(t, test.regressions, d.Regressions)
			require.Equal(t, test.note, strings.Join(d.Notes, "\n"))
		})
	}
}

func TestSavedTokensNeedBothSides(t *testing.T) {
	side := func(calls int64, tokens *run.Tokens) *Side {
		return &Side{Report: &report.Report{Totals: report.Totals{ToolCalls: calls, Tokens: tokens}}}
	}
	before := side(5, &run.Tokens{Input: 100, Output: 20})

	both := Compare(before, side(7, &run.Tokens{Input: 50}), usualLimits)
	require.Equal(t, Saved{Calls: -2, Tokens: new(int64(70))}, both.Saved)

	one := Compare(before, side(5, nil), usualLimits)
	require.Equal(t, Saved{}, one.Saved)
}
