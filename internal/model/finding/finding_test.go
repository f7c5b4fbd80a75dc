package finding_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

var (
	rulePlain   = finding.Define(finding.Rule{ID: "test.plain", Severity: finding.Warn})
	ruleContext = finding.Define(finding.Rule{ID: "test.context", Severity: finding.Warn, Traits: finding.NeedsContext})
	ruleRepeat  = finding.Define(finding.Rule{ID: "test.repeat", Severity: finding.Warn, Traits: finding.Loop})
	ruleCycle   = finding.Define(finding.Rule{ID: "test.cycle", Severity: finding.Warn, Traits: finding.Loop})

	_ = finding.Define(finding.Rule{ID: "test.twice", Severity: finding.Info, Traits: finding.Auth, Incomplete: "why"})
	_ = finding.Define(finding.Rule{ID: "test.twice", Severity: finding.Error, Traits: finding.Drift})
)

func line(n int64) call.Lines { return call.Lines{First: n, Last: n} }

func findingsOf(span ptrace.Span) []finding.Finding { return slices.Collect(finding.Of(call.Of(span))) }

func TestAFindingTravelsOnASpan(t *testing.T) {
	end := time.Unix(20, 0).UTC()
	full := finding.Finding{
		ID:       "id",
		Rule:     rulePlain.ID,
		Severity: finding.Warn,
		Tool:     "search",
		Count:    3,
		Message:  "it broke",
		Lines:    call.Lines{First: 4, Last: 9},
		Wasted:   &finding.Waste{Millis: 1.5, Bytes: 100, Tokens: new(int64(0))},
		Samples:  []finding.Sample{{Of: "result", Text: "a", Lines: line(4)}, {Text: "b", Lines: line(9)}},
	}
	bare := finding.Finding{Rule: rulePlain.ID, Count: 1}
	withoutTokens := finding.Finding{Rule: rulePlain.ID, Count: 1, Wasted: &finding.Waste{}}

	for _, f := range []finding.Finding{full, bare, withoutTokens} {
		batch := spans.NewBatch()
		span := batch.Add(spans.Source{Service: "web", File: "a.jsonl"})
		span.Attributes().PutStr(attr.RunID, "run")
		span.Events().AppendEmpty().SetName(attr.StderrEvent)
		spans.SetTimes(span, time.Unix(10, 0), end)

		f.Attach(span)

		want := f
		want.Server = "web"
		want.File = "a.jsonl"
		want.Run = "run"
		want.Time = end
		c := slices.Collect(call.All(batch.Take()))[0]
		require.Equal(t, []finding.Finding{want}, slices.Collect(finding.Of(c)))
	}
}

func TestTheSpanNamesEachRuleAndTheFirstOfTheWorst(t *testing.T) {
	span := ptrace.NewSpan()
	for _, rule := range []finding.Rule{ruleCycle.Mild(), rulePlain, ruleRepeat, ruleContext.Mild()} {
		rule.Once("subject", "", line(1), "").Attach(span)
	}
	require.Equal(t, map[string]any{
		"mcpotel.finding.rule":       "test.plain",
		"mcpotel.found.test.cycle":   true,
		"mcpotel.found.test.plain":   true,
		"mcpotel.found.test.repeat":  true,
		"mcpotel.found.test.context": true,
	}, span.Attributes().AsRaw())

	require.True(t, finding.Has(call.Of(span), finding.Loop|finding.Auth))
	require.False(t, finding.Has(call.Of(span), finding.Auth))
}

func TestSamplesOfAnotherShapeAreIgnored(t *testing.T) {
	for _, samples := range []any{"masked", []any{"masked"}} {
		span := ptrace.NewSpan()
		rulePlain.Once("subject", "", line(1), "").Attach(span)
		require.NoError(t, span.Events().At(0).Attributes().PutEmpty(attr.Samples).FromRaw(samples))

		require.Empty(t, findingsOf(span)[0].Samples)
	}
}

func TestAnExcerptInventsNoWarning(t *testing.T) {
	const (
		warning  = "[WARN] test.context: m"
		softened = "[INFO] test.context: m (This is an excerpt, and the whole recording had no such warning.)"
		leftOut  = ""
		notKnown = true
	)
	noWarnings := []any{""}
	tests := []struct {
		name    string
		rule    finding.Rule
		excerpt any
		want    string
	}{
		{name: "a rule that needs no context", rule: rulePlain, excerpt: noWarnings, want: "[WARN] test.plain: m"},
		{name: "a finding that is info", rule: ruleRepeat.Mild(), excerpt: noWarnings, want: "[INFO] test.repeat: m"},
		{name: "the whole warned too", rule: ruleContext, excerpt: []any{"", ruleContext.ID}, want: warning},
		{name: "the whole did not", rule: ruleContext, excerpt: noWarnings, want: softened},
		{name: "the whole is not known", rule: ruleContext, excerpt: notKnown, want: warning},
		{
			name:    "the whole had another loop",
			rule:    ruleRepeat,
			excerpt: []any{"", ruleCycle.ID},
			want:    "[WARN] test.repeat: m",
		},
		{name: "the whole had no loop", rule: ruleRepeat, excerpt: []any{"", rulePlain.ID}, want: leftOut},
		{name: "no loop is known", rule: ruleRepeat, excerpt: notKnown, want: leftOut},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			span := ptrace.NewSpan()
			require.NoError(t, span.Attributes().PutEmpty(attr.Excerpt).FromRaw(test.excerpt))
			f := test.rule.Once("subject", "", line(1), "m")

			f.Attach(span)

			got := leftOut
			for attached := range finding.Of(call.Of(span)) {
				got = attached.Line()
			}
			require.Equal(t, test.want, got)
			require.Equal(t, "m", f.Message, "the caller's finding stays as it was")
		})
	}
}

func TestOnceTakesItsIDFromTheSubjectAlone(t *testing.T) {
	id := rulePlain.Once("a", "", line(1), "").ID
	require.Equal(t, id, ruleRepeat.Once("a", "tool", line(2), "other").ID)
	require.NotEqual(t, id, rulePlain.Once("b", "", line(1), "").ID)
}

func TestARuleThatIsDefinedTwice(t *testing.T) {
	require.True(t, finding.Is("test.twice", finding.Auth))
	require.True(t, finding.Is("test.twice", finding.Drift))
	require.False(t, finding.Is("test.twice", finding.Loop))
	require.Equal(t, "why", finding.WhyIncomplete("test.twice"))

	var (
		ruleIDs    []string
		severities []finding.Severity
	)
	for _, rule := range finding.Rules() {
		ruleIDs = append(ruleIDs, rule.ID)
		if rule.ID == "test.twice" {
			severities = append(severities, rule.Severity)
		}
	}
	require.IsNonDecreasing(t, ruleIDs)
	require.Equal(t, []finding.Severity{finding.Error, finding.Info}, severities)
}

func TestAnUnknownRuleHasNoTraits(t *testing.T) {
	require.False(t, finding.Is("test.unknown", finding.Loop))
	require.Empty(t, finding.WhyIncomplete("test.unknown"))
}
