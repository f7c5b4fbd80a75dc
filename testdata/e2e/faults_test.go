package e2e

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/testdata/e2e/stack"
)

// startRecipes opens a session with a real server, through a shim.
func startRecipes(t *testing.T, flags ...string) *testkit.Process {
	args := slices.Concat([]string{"proxy"}, flags, []string{"--", mcpotel, "demo-server", "recipes"})
	server := testkit.Start(t, exec.Command(mcpotel, args...))
	handshake(server)
	return server
}

func ping(c *testkit.Process, from, to int) {
	for id := from; id <= to; id++ {
		c.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, id))
		c.Line()
	}
}

func TestAKilledCollectorEndsWithTheSameRecordings(t *testing.T) {
	for _, route := range []string{"followed", "shipped"} {
		t.Run(route, func(t *testing.T) {
			dir := testkit.Home(t)
			address := testkit.FreeAddress(t)
			b := newBackend(t)
			var flags []string
			if route == "shipped" {
				dir = t.TempDir()
				flags = []string{"--out", dir, "--collector", address}
			}
			start := func() *stack.Collector {
				return stack.StartCollector(t, otelcol, jaegerConfig, b.address, "MCPOTEL_LISTEN="+address)
			}
			c := start()
			agent := startRecipes(t, flags...)
			random := rand.New(rand.NewPCG(1, 2))
			for round := range 6 {
				time.AfterFunc(time.Duration(random.IntN(400))*time.Millisecond, func() { _ = c.Process.Process.Kill() })
				ping(agent, round*3000+1, round*3000+3000)
				require.Equal(t, "signal: killed", c.Status())
				c = start()
			}
			hangUp(t, agent)
			if route == "shipped" {
				output(t, mcpotel, "send", "--collector", address, dir)
			}
			c.RequireCopies(t, dir)
			testkit.Wait(t, "the last call", func() bool { return b.count("jsonrpc.request.id:18000 ") > 0 })
			require.Empty(t, b.warnings())
		})
	}
}

func TestABackendThatWasDownGetsEverySpan(t *testing.T) {
	sessions := testkit.Home(t)
	b := newBackend(t)
	b.down.Store(true)
	c := stack.StartCollector(t, otelcol, jaegerConfig, b.address)
	agent := startRecipes(t)
	ping(agent, 1, 2000)
	hangUp(t, agent)
	c.RequireCopies(t, sessions)
	testkit.Wait(t, "a failed export", func() bool {
		return strings.Contains(c.Errors(), "Exporting failed")
	})
	c.Stop(t)
	stack.StartCollector(t, otelcol, jaegerConfig, b.address)
	require.Empty(t, b.spans())
	b.down.Store(false)
	want := strings.Count(output(t, mcpotel, "export", "--format", "otlp"), `"spanId"`)
	require.Greater(t, want, 2000)
	testkit.Wait(t, "every span", func() bool { return len(b.spans()) == want })
}

func TestACallAcrossARestartIsPartialAndNoFault(t *testing.T) {
	// A collector that is stopped tells of the open call. After one that is killed, the next tells of the reply.
	for signal, spans := range map[syscall.Signal]int{syscall.SIGTERM: 2, syscall.SIGKILL: 1} {
		t.Run(signal.String(), func(t *testing.T) {
			sessions := testkit.Home(t)
			b := newBackend(t)
			c := stack.StartCollector(t, otelcol, jaegerConfig, b.address)
			release := filepath.Join(t.TempDir(), "release")
			shim := testkit.Start(t, exec.Command(mcpotel, "proxy", "--", "sh", "-c",
				`read call; until [ -e "$0" ]; do sleep 0.05; done; echo '{"jsonrpc":"2.0","id":7,"result":{"content":[]}}'; cat`, release))
			shim.Send(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"slow"}}`)
			testkit.Wait(t, "a tick after the request", func() bool {
				return strings.Contains(strings.Join(testkit.ReadAll(c.Recordings), ""), "tick")
			})
			require.NoError(t, c.Process.Process.Signal(signal))
			c.Status()
			c = stack.StartCollector(t, otelcol, jaegerConfig, b.address)
			testkit.Write(t, release, "")
			shim.Line()
			hangUp(t, shim)
			c.RequireCopies(t, sessions)
			testkit.Wait(t, "the session's end", func() bool {
				return b.count("mcpotel.kind:end") > 0 && b.count("jsonrpc.request.id:7") == spans
			})
			for _, span := range b.with("jsonrpc.request.id:7") {
				require.Contains(t, span, "mcpotel.partial:true")
			}
			require.Empty(t, b.warnings())
		})
	}
}

func TestComponentsCountWhatTheyGiveUp(t *testing.T) {
	sessions := testkit.Home(t)
	b := newBackend(t)
	config := filepath.Join(t.TempDir(), "tight.yaml")
	tighten := strings.NewReplacer(
		"  mcp_call:\n", "  mcp_call:\n    max_open_calls: 1\n    max_held_bytes: 1\n",
		"  mcp_link:\n", "  mcp_link: {max_sessions: 1}\n",
		"  mcp_auth:\n", "  mcp_auth: {max_sessions: 1}\n",
		"  mcp_lint:\n", "  mcp_lint:\n    max_sessions: 1\n",
		"  mcp_loop:\n", "  mcp_loop: {max_agents: 1}\n",
		"  jsonl:\n", "  jsonl:\n    max_open_files: 1\n",
	)
	testkit.Write(t, config, tighten.Replace(testkit.Read(testkit.Path("config/sidecar.yaml"))))
	open := strings.NewReplacer("\nend\n", "\n", `end {"received":"SIGINT"}`, "raw damage").Replace(testkit.Mixed)
	testkit.Write(t, filepath.Join(sessions, "two.jsonl"), testkit.Recording(t, open+strings.ReplaceAll(open, "nightly", "other")))
	c := stack.StartCollector(t, otelcol, config, b.address, "MCPOTEL_TELEMETRY=normal")
	stack.Get("http://" + c.Address + "/elsewhere")
	for _, series := range []string{
		`dropped{component="mcp",what="unreadable_lines"} 2`,
		`dropped{component="mcp",what="requests"} 1`,
		`dropped{component="mcp_call",what="payloads"}`,
		`evicted{component="mcp_call",what="calls"}`,
		`held{component="mcp_call",what="sessions"} 6`,
		`evicted{component="mcp_link",what="sessions"} 5`,
		`evicted{component="mcp_auth",what="sessions"} 1`,
		`evicted{component="mcp_lint",what="sessions"} 5`,
		`evicted{component="mcp_loop",what="agents"} 1`,
		`evicted{component="jsonl",what="files"} 5`,
	} {
		testkit.Wait(t, series, func() bool {
			page, _ := stack.Get("http://" + c.Metrics + "/metrics")
			return strings.Contains(strings.ReplaceAll(page, "_total{", "{"), "mcpotel_"+series)
		})
	}
}
