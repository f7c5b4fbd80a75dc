package mcpcallprocessor

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Lines of a script, as testkit.Recording describes it.
const (
	callRead   = `> {~"id":1,"method":"tools/call","params":{"name":"read"}}`
	answerRead = `< {~"id":1,"result":{}}`
	startHTTP  = `start {"target":"https://mcp.test/mcp"}`
)

// harness is a processor without its timer, and the spans that it has emitted.
type harness struct {
	*callProcessor
	t    *testing.T
	sink *consumertest.TracesSink
}

func newHarness(t *testing.T, tunings ...func(*Config)) *harness {
	cfg := createDefaultConfig().(*Config)
	for _, tune := range tunings {
		tune(cfg)
	}
	sink := new(consumertest.TracesSink)
	p, err := newProcessor(cfg, zap.NewNop(), sink)
	require.NoError(t, err)
	return &harness{callProcessor: p, t: t, sink: sink}
}

// entries turns the lines of a script into those of a recording. The first is the start frame.
func entries(t *testing.T, script ...string) []recording.Entry {
	return testkit.Entries(t, testkit.Recording(t, strings.Join(script, "\n")))
}

// analyse runs a whole script through a new processor.
func analyse(t *testing.T, script ...string) *harness {
	h := newHarness(t).feed(entries(t, script...))
	h.shutDown()
	return h
}

func (h *harness) feed(batch []recording.Entry) *harness {
	require.NoError(h.t, h.ConsumeTraces(h.t.Context(), framespan.Encode(batch)))
	return h
}

// expireAfter does what the timer would do at a time from now.
func (h *harness) expireAfter(d time.Duration) {
	require.NoError(h.t, h.emit(h.t.Context(), func() { h.expire(time.Now().Add(d)) }))
}

// shutDown returns all that was emitted.
func (h *harness) shutDown() []ptrace.Traces {
	require.NoError(h.t, h.Shutdown(h.t.Context()))
	return h.sink.AllTraces()
}

func (h *harness) render() string { return testkit.Render(h.sink.AllTraces()) }

func (h *harness) spansWhere(fits func(call.Span) bool) []call.Span {
	var found []call.Span
	for _, td := range h.sink.AllTraces() {
		for span := range call.All(td) {
			if fits(span) {
				found = append(found, span)
			}
		}
	}
	return found
}

func (h *harness) ofKind(kind string) []call.Span {
	return h.spansWhere(func(span call.Span) bool { return span.Kind() == kind })
}

// named returns the one span with a name.
func (h *harness) named(name string) call.Span {
	found := h.spansWhere(func(span call.Span) bool { return span.Name() == name })
	require.Len(h.t, found, 1, "spans named %q in:\n%s", name, h.render())
	return found[0]
}

// rulesOf lists the rules of a span's findings.
func rulesOf(span call.Span) string {
	var rules []string
	for f := range finding.Of(span) {
		rules = append(rules, f.Rule)
	}
	return strings.Join(rules, " ")
}
