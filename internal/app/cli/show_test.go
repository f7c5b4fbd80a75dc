package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// startPingedShim starts a shim with these flags, and has its server answer one ping.
func startPingedShim(t *testing.T, flags ...string) *testkit.Process {
	server := []string{"--", "sh", "-c", `while read x; do echo '{"jsonrpc":"2.0","id":1,"result":{}}'; done`}
	p := testkit.Start(t, exec.Command("mcpotel", slices.Concat([]string{"proxy"}, flags, server)...))
	p.Send(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)
	p.Line()
	return p
}

func TestShowFollowsEveryShimWhicheverStartedFirst(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh and signals")
	}
	testkit.Home(t)
	out := filepath.Join(t.TempDir(), "run.jsonl")
	for _, over := range []*testkit.Process{
		startPingedShim(t, "--label", "over"),
		startPingedShim(t, "--label", "over", "--out", out),
	} {
		require.NoError(t, over.In.Close())
		over.Status()
	}
	startPingedShim(t, "--label", "before")
	startPingedShim(t, "--label", "elsewhere", "--out", out)

	show := testkit.Start(t, exec.Command("mcpotel", "show", "--follow", "--json"))
	var servers []string
	awaitPings := func(count int) {
		for len(servers) < count {
			row := gjson.Parse(show.Line())
			if row.Get("name").Str == "ping" {
				servers = append(servers, row.Get("server").Str)
			}
		}
	}
	awaitPings(2)
	startPingedShim(t, "--label", "after")
	startPingedShim(t, "--label", "later", "--out", t.TempDir())
	awaitPings(4)
	require.ElementsMatch(t, []string{"before", "elsewhere", "after", "later"}, servers)

	require.NoError(t, show.Process.Signal(os.Interrupt))
	require.Equal(t, "exit status 0", show.Status())
}

func TestShowFollowsATranscript(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	testkit.Home(t)
	dir := t.TempDir()
	show := testkit.Start(t, exec.Command("mcpotel", "show", "--follow", "--json", dir))

	_, transcript := testkit.Agent(t, "3x Read {} => a")
	testkit.Write(t, filepath.Join(dir, "s.jsonl"), transcript)
	for _, rule := range []string{"", "", "loop.repeat"} {
		require.Equal(t, rule, gjson.Get(show.Line(), "findings.0.rule").Str)
	}

	require.NoError(t, show.Process.Signal(os.Interrupt))
	require.Equal(t, "exit status 0", show.Status())
	require.NotContains(t, show.Errors(), "s.jsonl")
}
