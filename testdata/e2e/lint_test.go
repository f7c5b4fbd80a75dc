package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

var revisions = []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", ""}

func TestHealthyTrafficRaisesNoWarning(t *testing.T) {
	inGo, folder := goServer(t), t.TempDir()
	testkit.Write(t, filepath.Join(folder, "a.txt"), "tea\n")
	fixed := func(calls ...call) func(bool) []call { return func(bool) []call { return calls } }
	goCalls := func(canAsk bool) func(bool) []call {
		return func(modern bool) []call {
			calls := append(named("test_simple_text", "test_tool_with_progress", "test_tool_with_logging", "test_error_handling", "test_trigger_tool_change"),
				call{"test_x_mcp_header", map[string]any{"region": "naïve"}})
			if modern {
				return append(calls, named("test_input_required_result_sampling", "test_input_required_result_list_roots")...)
			} else if canAsk {
				return append(calls, call{"test_sampling", map[string]any{"prompt": "hi"}})
			}
			return calls
		}
	}
	shopCalls := func(modern bool) []call {
		calls := []call{{"price", map[string]any{"item": " thé "}}}
		if modern {
			return append(calls, named("order")...)
		}
		return calls
	}
	files := fixed(call{"list_directory", map[string]any{"path": folder}}, call{"read_text_file", map[string]any{"path": filepath.Join(folder, "a.txt")}})
	for name, server := range map[string]struct {
		command []string
		// path is the endpoint of a server on HTTP.
		path   string
		modern bool
		calls  func(modern bool) []call
	}{
		"everything":       {[]string{everything}, "", false, fixed(everythingCalls()...)},
		"everything, HTTP": {[]string{everything, "streamableHttp"}, "/mcp", false, fixed(everythingCalls()...)},
		"everything, SSE":  {[]string{everything, "sse"}, "/sse", false, fixed(everythingCalls()...)},
		"filesystem":       {[]string{filesystem, folder}, "", false, files},
		"Go":               {[]string{inGo}, "", true, goCalls(true)},
		"Go, stateless":    {[]string{inGo, "-http", "ADDRESS"}, "/mcp", true, goCalls(false)},
		"Go, stateful":     {[]string{inGo, "-http", "ADDRESS", "-stateless=false"}, "/mcp", false, goCalls(true)},
		"TypeScript":       {[]string{"node", "server.js"}, "", true, shopCalls},
		"TypeScript, HTTP": {[]string{"node", "server.js"}, "/mcp", true, shopCalls},
	} {
		t.Run(name, func(t *testing.T) {
			origin := ""
			if server.path != "" {
				origin = serve(t, server.command...)
			}
			for _, client := range []string{"go", "ts2", "ts1"} {
				for _, revision := range revisions {
					if client == "ts1" && revision != "2025-11-25" { // it cannot be told to ask for another
						continue
					}
					t.Run(client+" "+cmp.Or(revision, "probing"), func(t *testing.T) {
						modern, sessions := revision == "" && server.modern, testkit.Home(t)
						tr := tour{Client: client, Revision: revision, Command: shim(server.command...), Calls: server.calls(modern), Root: "file://" + folder}
						if strings.HasPrefix(name, "TypeScript") {
							tr.Answer = map[string]any{"slot": "noon"}
						}
						// The form of server-everything has multiple choices, which the schemas before 2025-11-25 do not allow.
						if revision != "" && revision < "2025-11-25" {
							tr.Calls = slices.DeleteFunc(slices.Clone(tr.Calls), func(c call) bool { return strings.Contains(c.Name, "elicitation") })
						}
						tr.through(t, origin, server.path)
						requireHealthy(t, sessions, len(tr.Calls))
						want := cmp.Or(revision, map[bool]string{true: "2026-07-28", false: "2025-11-25"}[modern])
						require.Contains(t, output(t, mcpotel, "export", "--format", "otlp", "--filter", "method:tools/call", sessions), want)
					})
				}
			}
		})
	}
}

// through takes the tour by way of an HTTP shim or, without an origin, as it is.
func (tr tour) through(t *testing.T, origin, path string) {
	if origin == "" {
		tr.take(t)
		return
	}
	p, address := testkit.StartHTTPShim(t, mcpotel, "--target", origin+path)
	tr.URL = "http://" + address + path
	tr.take(t)
	require.NoError(t, p.Process.Signal(os.Interrupt))
	require.Equal(t, "exit status 0", p.Status())
}

// requireHealthy also requires that a run passes its own baseline, and does not differ from a scrubbed copy.
func requireHealthy(t *testing.T, sessions string, calls int) {
	baseline, copied := filepath.Join(t.TempDir(), "baseline.json"), filepath.Join(t.TempDir(), "copy.jsonl")
	output(t, mcpotel, "baseline", "-o", baseline, sessions)
	out, _ := exec.Command(mcpotel, "analyze", "--json", "--baseline", baseline, sessions).Output()
	report := gjson.ParseBytes(out)
	require.Equal(t, "[]", report.Get(`findings.#(severity!="info")#.[rule,message,file,first_line]|@ugly`).Raw)
	require.EqualValues(t, calls, report.Get("totals.tool_calls").Int())
	output(t, mcpotel, "export", "-o", copied, "--format", "jsonl", sessions)
	output(t, mcpotel, "diff", "--baseline", baseline, sessions, copied)
}

func TestJaegerFindsAToolThatDiffersFromTheCollectorsBaseline(t *testing.T) {
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	testkit.Home(t)
	tr := tour{Client: "go", Command: []string{mcpotel, "proxy", "--label", "shop", "--", "node", "server.js"}}
	tr.take(t)
	output(t, mcpotel, "baseline", "-o", baseline)
	testkit.Write(t, baseline, strings.Replace(testkit.Read(baseline), `"integer"`, `"string"`, 1))

	testkit.Home(t)
	j := newJaeger(t).start()
	c := startCollector(t, otelcol, jaegerConfig, j.otlp, "MCPOTEL_BASELINE="+baseline)
	tr.take(t)
	list := j.search("shop", "mcpotel.found.tool.changed", "true", "tools/list").one(t, "tools/list")
	require.Contains(t, list.raw.Raw, "the outputSchema of price differs from the baseline, in outputSchema.properties.cents.type")
	c.stop(t)
}
