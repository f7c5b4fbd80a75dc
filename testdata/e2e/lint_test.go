package e2e

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/testdata/e2e/stack"
)

// revisions are those that a client asks for. With "" it probes for the latest.
var revisions = []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", ""}

// healthyServer is a real server, and calls that it answers without a fault.
type healthyServer struct {
	command []string
	// path is the endpoint of a server on HTTP.
	path string
	// calls are made before 2026-07-28. modernCalls are nil if the server does not speak that revision.
	calls, modernCalls []call
	// answer is what the user fills in. Without one, the user declines.
	answer map[string]any
}

func healthyServers(t *testing.T, folder string) map[string]healthyServer {
	inGo := goServer(t)
	goCalls := append(
		named("test_simple_text", "test_tool_with_progress", "test_tool_with_logging", "test_error_handling", "test_trigger_tool_change"),
		call{"test_x_mcp_header", map[string]any{"region": "naïve"}})
	goSampling := slices.Concat(goCalls, []call{{"test_sampling", map[string]any{"prompt": "hi"}}})
	goRounds := slices.Concat(goCalls, named("test_input_required_result_sampling", "test_input_required_result_list_roots"))

	shop := []string{"node", "server.js"}
	price := []call{{"price", map[string]any{"item": " thé "}}}
	order := slices.Concat(price, named("order"))
	noon := map[string]any{"slot": "noon"}

	files := []call{
		{"list_directory", map[string]any{"path": folder}},
		{"read_text_file", map[string]any{"path": filepath.Join(folder, "a.txt")}},
	}
	return map[string]healthyServer{
		"everything":       {command: []string{everything}, calls: everythingCalls()},
		"everything, HTTP": {command: []string{everything, "streamableHttp"}, path: "/mcp", calls: everythingCalls()},
		"everything, SSE":  {command: []string{everything, "sse"}, path: "/sse", calls: everythingCalls()},
		"filesystem":       {command: []string{filesystem, folder}, calls: files},
		"Go":               {command: []string{inGo}, calls: goSampling, modernCalls: goRounds},
		"Go, stateless":    {command: []string{inGo, "-http", "ADDRESS"}, path: "/mcp", calls: goCalls, modernCalls: goRounds},
		"Go, stateful":     {command: []string{inGo, "-http", "ADDRESS", "-stateless=false"}, path: "/mcp", calls: goSampling},
		"TypeScript":       {command: shop, calls: price, modernCalls: order, answer: noon},
		"TypeScript, HTTP": {command: shop, path: "/mcp", calls: price, modernCalls: order, answer: noon},
	}
}

// under says which revision a client gets that asks for one, and what it can call then.
func (s healthyServer) under(asked string) (revision string, calls []call) {
	if asked == "" && s.modernCalls != nil {
		return "2026-07-28", s.modernCalls
	}
	revision = cmp.Or(asked, "2025-11-25")
	if revision == "2025-11-25" {
		return revision, s.calls
	}
	// The form of server-everything has multiple choices, which the schemas before 2025-11-25 do not allow.
	asksUser := func(c call) bool { return strings.Contains(c.Name, "elicitation") }
	return revision, slices.DeleteFunc(slices.Clone(s.calls), asksUser)
}

func TestHealthyTrafficRaisesNoWarning(t *testing.T) {
	folder := t.TempDir()
	testkit.Write(t, filepath.Join(folder, "a.txt"), "tea\n")
	for name, server := range healthyServers(t, folder) {
		t.Run(name, func(t *testing.T) {
			origin := ""
			if server.path != "" {
				origin = serve(t, server.command...)
			}
			for _, client := range []string{"go", "ts2", "ts1"} {
				for _, asked := range revisions {
					if client == "ts1" && asked != "2025-11-25" { // it cannot be told to ask for another
						continue
					}
					t.Run(client+" "+cmp.Or(asked, "probing"), func(t *testing.T) {
						sessions := testkit.Home(t)
						revision, calls := server.under(asked)
						tr := tour{
							Client:   client,
							Revision: asked,
							Command:  shim(server.command...),
							Calls:    calls,
							Answer:   server.answer,
							Root:     "file://" + folder,
						}

						tr.through(t, origin, server.path)

						requireHealthy(t, sessions, len(calls))
						exported := output(t, mcpotel, "export", "--format", "otlp", "--filter", "method:tools/call", sessions)
						require.Contains(t, exported, revision)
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
	interrupt(t, p)
}

// requireHealthy also requires that a run passes its own baseline, and does not differ from a scrubbed copy.
func requireHealthy(t *testing.T, sessions string, calls int) {
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	copied := filepath.Join(t.TempDir(), "copy.jsonl")
	output(t, mcpotel, "baseline", "-o", baseline, sessions)
	report := mcpotelSays("analyze", "--json", "--baseline", baseline, sessions)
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
	j := stack.NewJaeger(t).Start()
	c := stack.StartCollector(t, otelcol, jaegerConfig, j.OTLP, "MCPOTEL_BASELINE="+baseline)
	tr.take(t)
	list := j.Search("shop", "mcpotel.found.tool.changed", "true", "tools/list").One(t, "tools/list")
	require.Contains(t, list.Raw.Raw, "the outputSchema of price differs from the baseline, in outputSchema.properties.cents.type")
	c.Stop(t)
}
