package hosts

import (
	"cmp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/testdata/e2e/stack"
)

func TestALoopReachesJaegerAsASpanEvent(t *testing.T) {
	t.Parallel()
	for _, h := range []*host{claudeCode, codex} {
		t.Run(h.name, func(t *testing.T) {
			u := newUser(t)
			j := stack.NewJaeger(t).Start()
			// The collector has a home of its own, so the frames must come from the shims that the host starts.
			c := stack.StartCollector(t, testkit.Path("bin/otelcol-mcp"), testkit.Path("config/jaeger.yaml"), j.OTLP,
				"MCPOTEL_HOME="+t.TempDir())
			u.wrapFlags = []string{"--collector", c.Address}
			a := u.install(h)
			a.script(task, a.loop())
			a.ask(task)

			var reads []stack.Span
			testkit.Wait(t, "the whole loop", func() bool {
				reads = j.Search("files", "mcpotel.finding.rule", "loop.error").All("tools/call read_text_file")
				return len(reads) >= loopLength
			})
			require.Len(t, reads, loopLength)

			// A finding appears again with each call that adds to it, so the last has it whole.
			last := slices.MaxFunc(reads, func(a, b stack.Span) int {
				return cmp.Compare(a.Raw.Get("startTime").Int(), b.Raw.Get("startTime").Int())
			})
			assert.Subset(t, findingEvent(last, "loop.error"), map[string]string{
				"event":                    "mcpotel.finding",
				"mcpotel.finding.rule":     "loop.error",
				"mcpotel.finding.severity": "warn",
				"mcpotel.finding.tool":     "read_text_file",
				"mcpotel.finding.count":    strconv.Itoa(loopLength),
			})
		})
	}
}

// findingEvent returns the fields of the span's event for a rule. Jaeger's API calls events logs.
func findingEvent(span stack.Span, rule string) map[string]string {
	for _, event := range span.Raw.Get("logs").Array() {
		fields := map[string]string{}
		for _, field := range event.Get("fields").Array() {
			fields[field.Get("key").Str] = field.Get("value").String()
		}
		if fields["mcpotel.finding.rule"] == rule {
			return fields
		}
	}
	return nil
}
