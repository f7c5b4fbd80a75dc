// Package e2e tests the built binaries against real SDKs, servers and Jaeger. `make e2e` runs it.
package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

var (
	mcpotel = testkit.Path("bin/mcpotel")
	otelcol = testkit.Path("bin/otelcol-mcp")
)

func get(address string) (string, bool) {
	resp, err := http.Get(address)
	if err != nil {
		return "", false
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err == nil && resp.StatusCode == http.StatusOK
}

func output(t *testing.T, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", command, out, &stderr)
	return string(out)
}

type jaeger struct {
	t           *testing.T
	otlp, query string
}

func newJaeger(t *testing.T) *jaeger {
	return &jaeger{t, testkit.FreeAddress(t), testkit.FreeAddress(t)}
}

func (j *jaeger) start() *jaeger {
	cmd := exec.Command(testkit.Path("bin/jaeger"), "--config", "jaeger.yaml")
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
	var found trace
	testkit.Wait(j.t, "a trace with "+string(tags)+" and "+strings.Join(names, ", "), func() bool {
		body, _ := get("http://" + j.query + "/api/traces?" + url.Values{"service": {service}, "tags": {string(tags)}, "start": {"1"}}.Encode())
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
			id: raw.Get("spanID").Str, parent: raw.Get(`references.#(refType=="CHILD_OF").spanID`).Str, name: raw.Get("operationName").Str,
			service: data.Get("processes." + raw.Get("processID").Str + ".serviceName").Str, micros: raw.Get("duration").Int(),
			tags: map[string]string{}, raw: raw,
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

type collector struct {
	*testkit.Process
	address, health string
	recordings      string
	// metrics is the address of its own, in the configs that have them.
	metrics string
}

// startCollector runs a shipped config, unchanged, on the test's home.
func startCollector(t *testing.T, binary, config, backend string, env ...string) *collector {
	c := &collector{address: testkit.FreeAddress(t), health: testkit.FreeAddress(t), recordings: filepath.Join(os.Getenv("MCPOTEL_HOME"), "collector", "recordings")}
	c.metrics = testkit.FreeAddress(t)
	_, port, _ := strings.Cut(c.metrics, ":")
	cmd := exec.Command(binary, "--config", config)
	cmd.Env = append(append(os.Environ(), "MCPOTEL_LISTEN="+c.address, "MCPOTEL_HEALTH="+c.health, "MCPOTEL_TELEMETRY_PORT="+port, "MCPOTEL_BACKEND=http://"+backend), env...)
	c.Process = testkit.Start(t, cmd)
	testkit.Wait(t, "the collector", func() bool { return strings.Contains(c.Errors(), "Everything is ready") })
	return c
}

func (c *collector) stop(t *testing.T) {
	require.NoError(t, c.Process.Process.Signal(syscall.SIGTERM))
	require.Equal(t, "exit status 0", c.Status())
}

// requireCopies waits until the collector's recordings are the shims', byte for byte.
func (c *collector) requireCopies(t *testing.T, dir string) {
	t.Helper()
	want := testkit.ReadAll(dir)
	require.NotEmpty(t, want)
	testkit.Wait(t, "the jsonl output to equal the recordings", func() bool {
		return slices.Equal(slices.Sorted(slices.Values(testkit.ReadAll(c.recordings))), slices.Sorted(slices.Values(want)))
	})
}
