package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/testdata/e2e/stack"
)

var jaegerConfig = testkit.Path("config/jaeger.yaml")

func npx(args ...string) []string { return append([]string{"npx", "--offline", "-y"}, args...) }

func TestRealClientsAndServersReachJaeger(t *testing.T) {
	for name, play := range agents {
		t.Run(name, func(t *testing.T) {
			testkit.Home(t)
			j := stack.NewJaeger(t).Start()
			c := stack.StartCollector(t, otelcol, jaegerConfig, j.OTLP)
			// The collector does not follow this folder, so the frames must come by the shipper.
			out := t.TempDir()
			notes := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(notes, "a.txt"), []byte("PRIVATE text"), 0o600))

			for _, p := range []plan{
				{Command: npx("@modelcontextprotocol/server-filesystem", notes), Probe: true, Calls: []call{
					{"read_text_file", map[string]any{"path": filepath.Join(notes, "a.txt")}},
					{"list_directory", map[string]any{"path": filepath.Join(notes, "PRIVATE")}},
				}},
				{Command: []string{"node_modules/.bin/mcp-server-everything"}, Calls: []call{
					{"echo", map[string]any{"message": "PRIVATE"}},
					{"trigger-long-running-operation", map[string]any{"duration": 0.6, "steps": 3}},
					{"trigger-sampling-request", map[string]any{"prompt": "PRIVATE"}},
				}},
			} {
				alone := play(t, p)
				p.Command = slices.Concat([]string{mcpotel, "proxy", "--run", name, "--collector", c.Address, "--out", out, "--"}, p.Command)
				require.Equal(t, alone, play(t, p), "the shim changes no result")
			}

			tr := j.Search("server-filesystem", "mcpotel.run.key", name, "agent run", "tools/call trigger-sampling-request")
			tr.RequireWhole(t)
			require.Equal(t, name, tr.One(t, "agent run").Service)
			require.Len(t, tr.All("initialize"), 2)
			read := tr.One(t, "tools/call read_text_file")
			require.Equal(t, "server-filesystem", read.Service)
			require.Subset(t, read.Tags, map[string]string{
				"span.kind": "client", "mcp.method.name": "tools/call", "mcp.protocol.version": "2025-11-25", "network.transport": "pipe",
				"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "read_text_file", "mcpotel.outcome": "ok",
			})
			require.Subset(t, tr.One(t, "tools/call list_directory").Tags, map[string]string{
				"error": "true", "error.type": "tool_error", "mcpotel.finding.rule": "call.error",
			})
			long := tr.One(t, "tools/call trigger-long-running-operation")
			require.Equal(t, "mcp-server-everything", long.Service)
			require.Equal(t, "3", long.Tags["mcpotel.progress.count"])
			sampling := tr.One(t, "sampling/createMessage")
			require.Equal(t, "s2c", sampling.Tags["mcpotel.direction"])
			require.Equal(t, tr.One(t, "tools/call trigger-sampling-request").ID, sampling.Parent)
			for _, s := range tr {
				require.NotContains(t, s.Raw.Raw, "PRIVATE")
			}

			c.RequireCopies(t, out)
			// The CLI makes the same spans with no collector, and finds nothing to warn of.
			var fromJaeger, fromCLI []string
			for _, s := range tr {
				fromJaeger = append(fromJaeger, s.ID)
			}
			exported := output(t, mcpotel, "export", "--format", "otlp", out)
			for _, id := range gjson.Get(exported, "resourceSpans.#.scopeSpans.0.spans.#.spanId|@flatten").Array() {
				fromCLI = append(fromCLI, id.Str)
			}
			require.ElementsMatch(t, fromCLI, fromJaeger)
			require.Contains(t, output(t, mcpotel, "analyze", out), "5 tool calls, 1 error, 0 unanswered")
		})
	}
}

func TestEveryRevisionIsNamedOnItsSpans(t *testing.T) {
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		sessions := testkit.Home(t)
		playGo(t, plan{
			Command:  shim(mcpotel, "demo-server", "recipes"),
			Revision: revision,
			Calls:    []call{{"search", map[string]any{"text": "pie"}}},
		})
		testkit.RequireSchema(t, testkit.ReadAll(sessions)[0])
		spans := gjson.Get(output(t, mcpotel, "export", "--format", "otlp"), "resourceSpans.#.scopeSpans.0.spans|@flatten")
		require.Equal(t, revision, spans.Get(`#(name=="tools/call search").attributes.#(key=="mcp.protocol.version").value.stringValue`).Str)
		require.Contains(t, output(t, mcpotel, "analyze"), "No findings.")
	}
}

func TestHungCallShowsInJaegerAndAKilledShimLosesNothing(t *testing.T) {
	sessions := testkit.Home(t)
	j := stack.NewJaeger(t).Start()
	c := stack.StartCollector(t, otelcol, jaegerConfig, j.OTLP, "MCPOTEL_HUNG_AFTER=1s")
	shim := testkit.Start(t, exec.Command(mcpotel, "proxy", "--label", "stuck", "--", "sleep", "600"))
	shim.Send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read"}}`)
	require.Len(t, j.Search("stuck", "mcpotel.finding.rule", "call.hung"), 1)

	require.NoError(t, shim.Process.Kill())
	tr := j.Search("stuck", "mcpotel.finding.rule", "call.unanswered", "agent run")
	tr.RequireWhole(t)
	require.Equal(t, tr.One(t, "tools/call read").ID, tr.One(t, "hung: tools/call read").Parent)
	c.RequireCopies(t, sessions)
}

func TestShippedConfigsOutlastABackendThatIsDown(t *testing.T) {
	for _, config := range []string{"sidecar", "tempo"} {
		t.Run(config, func(t *testing.T) {
			sessions := testkit.Home(t)
			j := stack.NewJaeger(t)
			path := testkit.Path("config/" + config + ".yaml")
			c := stack.StartCollector(t, otelcol, path, j.OTLP)
			_, healthy := stack.Get("http://" + c.Health)
			require.Equal(t, config == "sidecar", healthy)
			output(t, mcpotel, "demo", "--collector", c.Address) // so each frame comes by both routes
			c.Stop(t)
			c.RequireCopies(t, sessions)

			j.Start()
			stack.StartCollector(t, otelcol, path, j.OTLP)
			tr := j.Search("shop", "gen_ai.tool.name", "order", "agent run", "tools/call search", "tools/call find_missing")
			tr.RequireWhole(t)
		})
	}
}

func TestSendReachesJaegerAndExplainsAMixUp(t *testing.T) {
	testkit.Home(t)
	j := stack.NewJaeger(t).Start()
	output(t, mcpotel, "demo")
	output(t, mcpotel, "send", "--otlp", j.OTLP)
	j.Search("pantry", "mcpotel.found.call.error", "true", "agent run").RequireWhole(t)

	out, err := exec.Command(mcpotel, "send", "--collector", j.OTLP, "--retry-for", "1ms").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(out), "is not an mcp receiver")
}
