package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/model/finding"
)

func TestWhatFailsTheGate(t *testing.T) {
	findings := []finding.Finding{
		{Rule: "call.error", Severity: finding.Info},
		{Rule: "wire.noise", Severity: finding.Warn},
		{Rule: "call.hung", Severity: finding.Error},
		{Rule: "tool.forbidden", Severity: finding.Error},
	}
	tests := []struct {
		failOn []string
		terms  string
		want   []string
	}{
		{terms: "warn", want: []string{"wire.noise", "call.hung", "tool.forbidden"}},
		{failOn: []string{"Warning"}, terms: "warn", want: []string{"wire.noise", "call.hung", "tool.forbidden"}},
		{failOn: []string{"error"}, terms: "error", want: []string{"call.hung", "tool.forbidden"}},
		{failOn: []string{"none"}, terms: "none", want: []string{"tool.forbidden"}},
		{failOn: []string{"call"}, terms: "call", want: []string{"call.error", "call.hung", "tool.forbidden"}},
		{failOn: []string{"none", "wire.*"}, terms: "none,wire.*", want: []string{"wire.noise", "tool.forbidden"}},
	}
	for _, test := range tests {
		t.Run(test.terms, func(t *testing.T) {
			var gate Gate
			for _, term := range test.failOn {
				require.NoError(t, gate.FailOn(term))
			}

			var failing []string
			for _, f := range findings {
				if gate.Fails(&f) {
					failing = append(failing, f.Rule)
				}
			}
			require.Equal(t, test.want, failing)
			require.Equal(t, test.terms, gate.Terms())
			require.Equal(t, test.failOn != nil, gate.Given())
		})
	}
}

func TestATypingErrorGetsASuggestion(t *testing.T) {
	suggestions := map[string]string{
		"eror":        "error",
		"noise":       "wire.noise",
		"lop.*":       "loop.*",
		"loop.repaet": "loop.repeat",
	}
	for typed, want := range suggestions {
		require.EqualError(t, new(Gate).FailOn(typed), `"`+typed+`" is no rule; did you mean `+want+"?")
	}
	require.EqualError(t, new(Gate).Ignore("noise"), `"noise" is no rule; did you mean wire.noise?`)
}

func TestWhatIsIgnored(t *testing.T) {
	tests := []struct {
		pattern, rule string
		want          bool
	}{
		{pattern: "wire.*", rule: "wire.noise", want: true},
		{pattern: "WIRE", rule: "wire.noise", want: true},
		{pattern: "wire.*", rule: "call.error"},
		// An assertion goes only by its full id.
		{pattern: "tool.*", rule: "tool.forbidden"},
		{pattern: "tool.forbidden", rule: "tool.forbidden", want: true},
	}
	for _, test := range tests {
		var gate Gate
		require.NoError(t, gate.Ignore(test.pattern))
		require.Equal(t, test.want, gate.Ignores(test.rule), "%s with %s", test.rule, test.pattern)
	}
}

func TestAssertions(t *testing.T) {
	const script = `
		> {~"id":1,"method":"tools/call","params":{"name":"read","arguments":{"n":1}}}
		< {~"id":1,"result":{"content":[]}}
		> {~"id":2,"method":"tools/call","params":{"name":"read","arguments":{"n":2}}}
		< {~"id":2,"result":{"content":[]}}
		> {~"id":3,"method":"tools/call","params":{"name":"write"}}
		wait 2s
		< {~"id":3,"result":{"content":[]}}
		end`
	tests := []struct {
		name   string
		gate   Gate
		filter string
		// want is the heading and the message of the only finding, or "".
		want string
	}{
		{name: "an expected tool", gate: Gate{Expect: []string{"read", "files/wr*"}}},
		{name: "a filter hides no expected tool", gate: Gate{Expect: []string{"read"}}, filter: "tool:write"},
		{
			name: "a missing tool, asked for twice",
			gate: Gate{Expect: []string{"find", "find"}},
			want: "[ERROR] tool.expected (find) input.jsonl:1 " +
				"find was never called, and --expect-tool asks for it; these were: read, write",
		},
		{
			name: "a forbidden tool",
			gate: Gate{Forbid: []string{"r*"}},
			want: "[ERROR] tool.forbidden (files: read) session.jsonl:2-5 " +
				"read was called, and --forbid-tool forbids it (2 times in all)",
		},
		{name: "a filter hides a forbidden tool", gate: Gate{Forbid: []string{"read"}}, filter: "tool:write"},
		{name: "a call at the limit", gate: Gate{MaxDuration: 2 * time.Second}},
		{
			name: "a call past the limit",
			gate: Gate{MaxDuration: time.Second},
			want: "[ERROR] call.max_duration (files: write) session.jsonl:6-7 " +
				"write took 2s, and --max-duration allows 1s",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := reportOf(t, &test.gate, test.filter, script)

			if test.want == "" {
				require.Empty(t, r.Findings)
				require.True(t, r.Gate.Passed)
				return
			}
			require.Len(t, r.Findings, 1)
			f := &r.Findings[0]
			require.Equal(t, test.want, Heading(f)+" "+f.Message)
			require.Equal(t, []string{f.ID}, r.Gate.Failing)
			require.False(t, r.Gate.Passed)
		})
	}
}

func TestAnInputWithoutTrafficFails(t *testing.T) {
	r := reportOf(t, &Gate{Expect: []string{"read"}}, "", "! listening\nend")

	require.Len(t, r.Findings, 2)
	require.Equal(t, "capture.empty", r.Findings[0].Rule)
	require.Equal(t, "read was never called, and --expect-tool asks for it; no tool was", r.Findings[1].Message)
	require.Equal(t, "The gate fails on 2 findings (--fail-on warn).", r.Gate.sentence())
}

func TestIgnoredFindingsAreDroppedAndCounted(t *testing.T) {
	var gate Gate
	require.NoError(t, gate.Ignore("wire"))
	r := &Report{Findings: []finding.Finding{
		{Rule: "wire.noise", Severity: finding.Warn},
		{Rule: "call.error", Severity: finding.Info},
	}}

	r.judge(&gate)

	require.Equal(t, []finding.Finding{{Rule: "call.error", Severity: finding.Info}}, r.Findings)
	require.Equal(t, "The gate passes; 1 ignored (--fail-on warn).", r.Gate.sentence())
}
