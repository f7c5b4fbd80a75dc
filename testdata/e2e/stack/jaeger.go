package stack

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// Jaeger is a real Jaeger that keeps its traces in memory.
type Jaeger struct {
	// OTLP is the address at which it takes spans over HTTP.
	OTLP string

	t     *testing.T
	query string
}

// NewJaeger picks its addresses, so that a collector can be pointed at a Jaeger that is still down.
func NewJaeger(t *testing.T) *Jaeger {
	return &Jaeger{t: t, OTLP: testkit.FreeAddress(t), query: testkit.FreeAddress(t)}
}

// Start runs it until the test ends.
func (j *Jaeger) Start() *Jaeger {
	cmd := exec.Command(testkit.Path("bin/jaeger"), "--config", testkit.Path("tools/jaeger/config.yaml"))
	cmd.Env = append(os.Environ(), "JAEGER_OTLP="+j.OTLP, "JAEGER_QUERY="+j.query)
	p := testkit.Start(j.t, cmd)
	testkit.Wait(j.t, "Jaeger", func() bool { return strings.Contains(p.Errors(), "Everything is ready") })
	return j
}

// Span is a span as Jaeger's API gives it.
type Span struct {
	ID, Parent, Service, Name string
	Micros                    int64
	Tags                      map[string]string
	Raw                       gjson.Result
}

// Trace is the spans of one trace.
type Trace []Span

// Search waits for a trace that has a span of service with the tag, and a span with each of the names.
func (j *Jaeger) Search(service, key, value string, names ...string) Trace {
	j.t.Helper()
	tags, err := json.Marshal(map[string]string{key: value})
	require.NoError(j.t, err)
	query := url.Values{"service": {service}, "tags": {string(tags)}, "start": {"1"}}

	var found Trace
	testkit.Wait(j.t, "a trace with "+string(tags)+" and "+strings.Join(names, ", "), func() bool {
		body, _ := Get("http://" + j.query + "/api/traces?" + query.Encode())
		traces := gjson.Get(body, "data").Array()
		require.LessOrEqual(j.t, len(traces), 1, "one run is one trace")
		if len(traces) == 0 {
			return false
		}
		found = readTrace(traces[0])
		for _, name := range names {
			if len(found.All(name)) == 0 {
				return false
			}
		}
		return true
	})
	return found
}

func readTrace(data gjson.Result) (t Trace) {
	for _, raw := range data.Get("spans").Array() {
		s := Span{
			ID:      raw.Get("spanID").Str,
			Parent:  raw.Get(`references.#(refType=="CHILD_OF").spanID`).Str,
			Name:    raw.Get("operationName").Str,
			Service: data.Get("processes." + raw.Get("processID").Str + ".serviceName").Str,
			Micros:  raw.Get("duration").Int(),
			Tags:    map[string]string{},
			Raw:     raw,
		}
		for _, tag := range raw.Get("tags").Array() {
			s.Tags[tag.Get("key").Str] = tag.Get("value").String()
		}
		t = append(t, s)
	}
	return t
}

// All returns the spans of a name.
func (tr Trace) All(name string) (found []Span) {
	for _, s := range tr {
		if s.Name == name {
			found = append(found, s)
		}
	}
	return found
}

// One requires that just one span has the name.
func (tr Trace) One(t *testing.T, name string) Span {
	t.Helper()
	require.Len(t, tr.All(name), 1, name)
	return tr.All(name)[0]
}

// RequireWhole checks that every span hangs from the one root.
func (tr Trace) RequireWhole(t *testing.T) {
	t.Helper()
	ids := map[string]bool{}
	for _, s := range tr {
		require.False(t, ids[s.ID], "%s appears twice", s.Name)
		ids[s.ID] = true
	}
	for _, s := range tr {
		require.True(t, ids[s.Parent] || s.ID == tr.One(t, "agent run").ID, "%s has no parent", s.Name)
	}
}
