package e2e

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

// jaeger is a real Jaeger that keeps its traces in memory.
type jaeger struct {
	t           *testing.T
	otlp, query string
}

func newJaeger(t *testing.T) *jaeger {
	return &jaeger{t: t, otlp: testkit.FreeAddress(t), query: testkit.FreeAddress(t)}
}

func (j *jaeger) start() *jaeger {
	cmd := exec.Command(testkit.Path("bin/jaeger"), "--config", testkit.Path("tools/jaeger/config.yaml"))
	cmd.Env = append(os.Environ(), "JAEGER_OTLP="+j.otlp, "JAEGER_QUERY="+j.query)
	p := testkit.Start(j.t, cmd)
	testkit.Wait(j.t, "Jaeger", func() bool { return strings.Contains(p.Errors(), "Everything is ready") })
	return j
}

// span is a span as Jaeger's API gives it.
type span struct {
	id, parent, service, name string
	micros                    int64
	tags                      map[string]string
	raw                       gjson.Result
}

type trace []span

// search waits for a trace that has a span of service with the tag, and a span with each of the names.
func (j *jaeger) search(service, key, value string, names ...string) trace {
	j.t.Helper()
	tags, err := json.Marshal(map[string]string{key: value})
	require.NoError(j.t, err)
	query := url.Values{"service": {service}, "tags": {string(tags)}, "start": {"1"}}

	var found trace
	testkit.Wait(j.t, "a trace with "+string(tags)+" and "+strings.Join(names, ", "), func() bool {
		body, _ := get("http://" + j.query + "/api/traces?" + query.Encode())
		traces := gjson.Get(body, "data").Array()
		require.LessOrEqual(j.t, len(traces), 1, "one run is one trace")
		if len(traces) == 0 {
			return false
		}
		found = readTrace(traces[0])
		for _, name := range names {
			if len(found.all(name)) == 0 {
				return false
			}
		}
		return true
	})
	return found
}

func readTrace(data gjson.Result) (t trace) {
	for _, raw := range data.Get("spans").Array() {
		s := span{
			id:      raw.Get("spanID").Str,
			parent:  raw.Get(`references.#(refType=="CHILD_OF").spanID`).Str,
			name:    raw.Get("operationName").Str,
			service: data.Get("processes." + raw.Get("processID").Str + ".serviceName").Str,
			micros:  raw.Get("duration").Int(),
			tags:    map[string]string{},
			raw:     raw,
		}
		for _, tag := range raw.Get("tags").Array() {
			s.tags[tag.Get("key").Str] = tag.Get("value").String()
		}
		t = append(t, s)
	}
	return t
}

func (tr trace) all(name string) (found []span) {
	for _, s := range tr {
		if s.name == name {
			found = append(found, s)
		}
	}
	return found
}

func (tr trace) one(t *testing.T, name string) span {
	t.Helper()
	require.Len(t, tr.all(name), 1, name)
	return tr.all(name)[0]
}

// requireWhole checks that every span hangs from the one root.
func (tr trace) requireWhole(t *testing.T) {
	t.Helper()
	ids := map[string]bool{}
	for _, s := range tr {
		require.False(t, ids[s.id], "%s appears twice", s.name)
		ids[s.id] = true
	}
	for _, s := range tr {
		require.True(t, ids[s.parent] || s.id == tr.one(t, "agent run").id, "%s has no parent", s.name)
	}
}
