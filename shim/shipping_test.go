//go:build unix

package shim_test

import (
	"net/http"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// requireDelivered lets `send` make up for an exit that a busy machine made too slow.
func requireDelivered(t *testing.T, c *collector, p *testkit.Process, sessions string) {
	if strings.Contains(p.Errors(), "not every frame was shipped") {
		mcpotel("send", "--collector", c.address)
	}
	require.Equal(t, recordingIn(sessions), c.got())
}

func TestShipsWhateverTheServersOTELVariablesSay(t *testing.T) {
	sessions := testkit.Home(t)
	for name, value := range map[string]string{
		"TRACES_SAMPLER":                "always_off",
		"ATTRIBUTE_VALUE_LENGTH_LIMIT":  "5",
		"SDK_DISABLED":                  "true",
		"RESOURCE_ATTRIBUTES":           "a=private,broken",
		"EXPORTER_OTLP_PROTOCOL":        "http/json",
		"EXPORTER_OTLP_HEADERS":         "x-key=private",
		"EXPORTER_OTLP_COMPRESSION":     "gzip",
		"EXPORTER_OTLP_TRACES_ENDPOINT": "http://" + testkit.FreeAddress(t),
	} {
		t.Setenv("OTEL_"+name, value)
	}
	c := new(collector).start(t)
	p := proxy(t, "exec cat", "--collector", c.address)
	echo(t, p, ping, "\xff")
	finish(t, p)
	require.Empty(t, p.Errors())
	require.Equal(t, recordingIn(sessions), c.got())
	require.NotContains(t, c.raw.String(), "private")
}

func TestCollectorThatStartsLaterGetsEverything(t *testing.T) {
	sessions := testkit.Home(t)
	c := &collector{address: testkit.FreeAddress(t)}
	p := proxy(t, "exec cat", "--collector", c.address)
	echo(t, p, "early")
	testkit.Wait(t, "the warning", func() bool { return strings.Contains(p.Errors(), "cannot reach the collector") })
	c.start(t)
	testkit.Wait(t, "the frames", func() bool { return strings.Count(c.got(), "early") == 2 })
	finish(t, p)
	requireDelivered(t, c, p, sessions)
}

func TestStalledCollectorHoldsUpNeitherTrafficNorExit(t *testing.T) {
	sessions := testkit.Home(t)
	resume := make(chan struct{})
	c := &collector{refuse: func(string) int {
		<-resume
		return accept
	}}
	c.start(t)

	p := proxy(t, "exec cat", "--collector", c.address)
	for range 3000 {
		echo(t, p, ping)
	}
	finish(t, p)
	close(resume)
	require.Contains(t, p.Errors(), "mcpotel send --collector http://"+c.address)
	requireDelivered(t, c, p, sessions)
}

func TestRefusalsAreRetriedAndNeverSkipped(t *testing.T) {
	for status, warning := range map[int]string{
		307: "307",
		400: "400",
		401: "401 Unauthorized",
		404: "not an mcp receiver",
		413: "413",
		500: "500",
	} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			sessions := testkit.Home(t)
			var answer atomic.Int64
			answer.Store(int64(status))
			c := (&collector{refuse: func(string) int { return int(answer.Load()) }}).start(t)
			p := proxy(t, "exec cat", "--collector", "http://me:private@"+c.address)
			echo(t, p, ping)
			testkit.Wait(t, "the warning", func() bool { return strings.Contains(p.Errors(), warning) })

			answer.Store(accept)
			finish(t, p)
			requireDelivered(t, c, p, sessions)
			require.NotContains(t, p.Errors(), "private")
		})
	}
}

func TestOnlyTheRefusedFrameBecomesAStub(t *testing.T) {
	for status, reason := range map[int]string{400: "malformed", 413: "too large"} {
		t.Run(reason, func(t *testing.T) {
			sessions := testkit.Home(t)
			c := (&collector{refuse: refuseWith(status, "POISON")}).start(t)
			padding := strings.Repeat("x", 300)
			p := proxy(t, "exec cat >/dev/null", "--collector", c.address)
			p.Send("before\n" + padding + "POISON" + padding + "\nafter")
			testkit.Wait(t, "the frame after", func() bool { return strings.Contains(c.got(), "after") })

			want := strings.Split(recordingIn(sessions), "\n")
			got := strings.Split(c.got(), "\n")
			require.Equal(t, []string{want[0], want[1], want[3]}, []string{got[0], got[1], got[3]})
			require.Contains(t, got[2], `"refused":"`+reason+`"`)
			testkit.RequireSchema(t, c.got())
		})
	}
}

func TestSendDeliversWhatAKilledShimHadNot(t *testing.T) {
	testkit.Home(t)
	dir := t.TempDir()
	c := &collector{address: testkit.FreeAddress(t)}
	p := proxy(t, "exec cat", "--collector", c.address, "--out", dir)
	echo(t, p, ping, ping)
	kill(t, p)

	out, err := exec.Command("mcpotel", "send", "--collector", c.address, "--retry-for", "1ms").CombinedOutput()
	require.ErrorContains(t, err, "exit status 2")
	require.Contains(t, string(out), "cannot reach the collector")

	c.start(t)
	mcpotel("send", "--collector", c.address)
	mcpotel("send", "--collector", c.address)
	require.Equal(t, recordingIn(dir), c.got())
	require.Len(t, c.lines, c.frames, "the second send repeats nothing")
}

func TestEachCollectorGetsItsOwnBacklog(t *testing.T) {
	testkit.Home(t)
	collectors := map[string]*collector{
		t.TempDir(): {address: testkit.FreeAddress(t)},
		t.TempDir(): {address: testkit.FreeAddress(t)},
	}
	for dir, c := range collectors {
		p := proxy(t, "exec cat", "--collector", c.address, "--out", dir)
		echo(t, p, ping)
		kill(t, p)
	}
	for dir, c := range collectors {
		mcpotel("send", "--collector", c.start(t).address)
		require.Equal(t, recordingIn(dir), c.got())
		require.Len(t, c.lines, c.frames)
	}
}
