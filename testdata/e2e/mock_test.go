package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/testdata/e2e/stack"
)

// onMocks takes a tour of the recording's mock on each transport, and requires the same results, no miss and no warning.
func onMocks(t *testing.T, tr tour, recording, want string) {
	seen := filepath.Join(t.TempDir(), "seen") + "/"
	tr.URL = ""
	tr.Command = []string{mcpotel, "mock", recording, "--out", seen}
	require.Equal(t, want, tr.take(t), "on stdio")

	mock, url := testkit.StartMock(t, mcpotel, recording, "--out", seen)
	tr.URL = url
	for range 2 {
		require.Equal(t, want, tr.take(t), "on HTTP")
	}
	interrupt(t, mock)
	output(t, mcpotel, "analyze", seen)
}

func TestClientsCannotTellServerEverythingFromItsMock(t *testing.T) {
	for transport, origin := range map[string]string{"stdio": "", "HTTP": serve(t, everything, "streamableHttp")} {
		t.Run("recorded on "+transport, func(t *testing.T) {
			// One host's recording must serve the others. This client uses the most of the server.
			recording := testkit.Home(t)
			tr := tour{Client: "ts2", Command: shim(everything), Calls: everythingCalls()}
			tr.through(t, origin, "/mcp")
			for _, client := range []string{"go", "ts1", "ts2"} {
				tr.Client = client
				tr.Command = []string{everything}
				onMocks(t, tr, recording, tr.take(t))
			}
		})
	}
}

func TestRoundsFromTheCollectorsCopyReplayWithTheServerGone(t *testing.T) {
	sessions := testkit.Home(t)
	c := stack.StartCollector(t, otelcol, testkit.Path("config/laptop.yaml"), "")
	tr := tour{Client: "go", Command: shim("node", "server.js"), Calls: named("order"), Answer: map[string]any{"slot": "noon"}}
	want := tr.take(t)
	require.Contains(t, want, "ordered")
	c.RequireCopies(t, sessions)
	require.NoError(t, os.RemoveAll(sessions))
	require.Contains(t, output(t, mcpotel, "show", c.Recordings), "2 rounds")
	onMocks(t, tr, c.Recordings, want)

	// Scrubbed, it takes any answer.
	scrubbed := filepath.Join(t.TempDir(), "shop.jsonl")
	output(t, mcpotel, "export", "--format", "jsonl", "-o", scrubbed, c.Recordings)
	require.NotContains(t, testkit.Read(scrubbed), "noon")
	tr.Client = "ts2"
	tr.Answer = map[string]any{"slot": "evening"}
	tr.Command = []string{"node", "server.js"}
	onMocks(t, tr, scrubbed, tr.take(t))
}

func TestTheInspectorListsAndCallsToolsOnTheMock(t *testing.T) {
	recording := testkit.Home(t)
	t.Setenv("HOME", t.TempDir())
	tour{Client: "go", Command: shim(everything), Calls: everythingCalls()}.take(t)
	_, url := testkit.StartMock(t, mcpotel, recording)
	for _, server := range [][]string{{mcpotel, "mock", recording}, {url}} {
		inspect := func(args ...string) gjson.Result {
			command := slices.Concat([]string{"node_modules/.bin/mcp-inspector", "--cli"}, server, args)
			return gjson.Parse(output(t, command...))
		}
		require.True(t, inspect("--method", "tools/list").Get(`tools.#(name=="echo")`).Exists())
		require.Equal(t, "Echo: héllo", inspect("--method", "tools/call", "--tool-name", "echo", "--tool-arg", "message=héllo").Get("content.0.text").Str)
	}
}

func TestCallAndResendSpeakEveryTransport(t *testing.T) {
	const token = "a-token-that-must-not-be-recorded"
	t.Setenv("TOKEN", token)
	echo := []string{"tools/call", "echo", "message=42"}
	for name, c := range map[string]struct {
		url     string
		request []string
		want    string
	}{
		"sessions":  {serve(t, everything, "streamableHttp") + "/mcp", echo, "Echo: 42"},
		"HTTP+SSE":  {serve(t, everything, "sse") + "/sse", echo, "Echo: 42"},
		"a mirror":  {serve(t, "node", "server.js") + "/mcp", []string{"tools/call", "price", "item=thé"}, `"cents":250`},
		"rounds":    {serve(t, "node", "server.js") + "/mcp", []string{"tools/call", "order", "--answer", "slot=noon"}, "ordered"},
		"a request": {serve(t, everything, "streamableHttp") + "/mcp", []string{"tools/call", "trigger-elicitation-request", "--answer", "decline"}, "declined"},
	} {
		t.Run(name, func(t *testing.T) {
			sessions := testkit.Home(t)
			command := []string{mcpotel, "call", "--target", c.url, "--bearer-env", "TOKEN", "-H", "X-Api-Key: " + token}
			require.Contains(t, output(t, append(command, c.request...)...), c.want)
			recorded := strings.Join(testkit.ReadAll(sessions), "")
			require.Contains(t, recorded, `"scheme":"Bearer"`)
			require.NotContains(t, recorded, token)
			output(t, mcpotel, "analyze", sessions)
			require.Contains(t, output(t, mcpotel, "resend", "--yes", "--target", c.url), " 0 different, 0 skipped")
		})
	}
	// Both designs of tasks, with their questions.
	testkit.Home(t)
	output(t, append([]string{"node", "legacy-client.js"}, shim(everything)...)...)
	require.Contains(t, output(t, mcpotel, "resend", "--yes", "--filter", "tool:simulate-research-query", "--", everything), "1 the same")
	testkit.Home(t)
	playTypeScript(t, plan{Command: shim("node", "server.js"), Calls: named("order_later"), Probe: true, AsTasks: true, Answer: map[string]any{"slot": "noon"}})
	require.Contains(t, output(t, mcpotel, "resend", "--yes", "--", "node", "server.js"), "2 the same")
}

func TestCallEndsOnASignalWhileItWaitsForInput(t *testing.T) {
	testkit.Home(t)
	call := testkit.Start(t, exec.Command(mcpotel, "call", "--", mcpotel, "demo-server", "shop"))
	call.Send(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	call.Line()
	interrupt(t, call)
}
