//go:build unix

package shim_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// collector is an endpoint whose answers a test decides.
type collector struct {
	address string
	// refuse gives the status for a request's lines, or 0 to take them.
	refuse func(lines string) int

	mu     sync.Mutex
	lines  []string
	frames int
	raw    strings.Builder
}

func (c *collector) start(t *testing.T) *collector {
	if c.address == "" {
		c.address = testkit.FreeAddress(t)
	}
	listener, err := net.Listen("tcp", c.address)
	require.NoError(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		td, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(body)
		if err != nil {
			return // the shim was killed in the middle
		}
		var entries []recording.Entry
		var lines string
		assert.NoError(t, framespan.Decode(context.Background(), td, func(e *recording.Entry) { entries, lines = append(entries, *e), lines+e.Line }))
		if c.refuse != nil {
			if status := c.refuse(lines); status != 0 {
				w.WriteHeader(status)
				return
			}
		}
		c.take(req, body, entries)
	})}}
	server.Start()
	t.Cleanup(server.Close)
	return c
}

func (c *collector) take(req *http.Request, body []byte, entries []recording.Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = req.Header.Write(&c.raw)
	c.raw.Write(body)
	for _, e := range entries {
		if e.IsFrame() {
			// A frame that skips ahead is left out, which fails the comparison.
			if c.frames++; int(e.Frame.Seq) == len(c.lines)+1 {
				c.lines = append(c.lines, e.Line+"\n")
			}
		}
	}
}

func (c *collector) got() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Join(c.lines, "")
}

func chat(t *testing.T, p *testkit.Process, lines ...string) {
	for _, line := range lines {
		p.Send(line)
		require.Equal(t, line, p.Line())
	}
}

func finish(t *testing.T, p *testkit.Process) {
	require.NoError(t, p.In.Close())
	require.Equal(t, "exit status 0", p.Status())
}

// requireDelivered lets `send` make up for an exit that a busy machine made too slow.
func requireDelivered(t *testing.T, c *collector, p *testkit.Process, sessions string) {
	if strings.Contains(p.Errors(), "not every frame was shipped") {
		mcpotel("send", "--collector", c.address)
	}
	require.Equal(t, testkit.ReadAll(sessions)[0], c.got())
}

func TestShipsWhateverTheServersOTELVariablesSay(t *testing.T) {
	sessions := testkit.Home(t)
	for name, value := range map[string]string{
		"TRACES_SAMPLER": "always_off", "ATTRIBUTE_VALUE_LENGTH_LIMIT": "5", "SDK_DISABLED": "true", "EXPORTER_OTLP_PROTOCOL": "http/json",
		"EXPORTER_OTLP_HEADERS": "x-key=private", "RESOURCE_ATTRIBUTES": "a=private,broken", "EXPORTER_OTLP_COMPRESSION": "gzip",
		"EXPORTER_OTLP_TRACES_ENDPOINT": "http://" + testkit.FreeAddress(t),
	} {
		t.Setenv("OTEL_"+name, value)
	}
	c := new(collector).start(t)
	p := proxy(t, "exec cat", "--collector", c.address)
	chat(t, p, ping, "\xff")
	finish(t, p)
	require.Empty(t, p.Errors())
	require.Equal(t, testkit.ReadAll(sessions)[0], c.got())
	require.NotContains(t, c.raw.String(), "private")
}

func TestCollectorThatStartsLaterGetsEverything(t *testing.T) {
	sessions := testkit.Home(t)
	c := &collector{address: testkit.FreeAddress(t)}
	p := proxy(t, "exec cat", "--collector", c.address)
	chat(t, p, "early")
	testkit.Wait(t, "the warning", func() bool { return strings.Contains(p.Errors(), "cannot reach the collector") })
	c.start(t)
	testkit.Wait(t, "the frames", func() bool { return strings.Count(c.got(), "early") == 2 })
	finish(t, p)
	requireDelivered(t, c, p, sessions)
}

func TestStalledCollectorHoldsUpNeitherTrafficNorExit(t *testing.T) {
	sessions := testkit.Home(t)
	resume := make(chan struct{})
	c := (&collector{refuse: func(string) int { <-resume; return 0 }}).start(t)
	p := proxy(t, "exec cat", "--collector", c.address)
	for range 3000 {
		chat(t, p, ping)
	}
	finish(t, p)
	close(resume)
	require.Contains(t, p.Errors(), "mcpotel send --collector http://"+c.address)
	requireDelivered(t, c, p, sessions)
}

func TestRefusalsAreRetriedAndNeverSkipped(t *testing.T) {
	for status, warning := range map[int]string{401: "401 Unauthorized", 404: "not an mcp receiver", 307: "307", 500: "500", 400: "400", 413: "413"} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			sessions := testkit.Home(t)
			var answer atomic.Int64
			answer.Store(int64(status))
			c := (&collector{refuse: func(string) int { return int(answer.Load()) }}).start(t)
			p := proxy(t, "exec cat", "--collector", "http://me:private@"+c.address)
			chat(t, p, ping)
			testkit.Wait(t, "the warning", func() bool { return strings.Contains(p.Errors(), warning) })
			answer.Store(0)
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
			c := (&collector{refuse: func(lines string) int {
				if strings.Contains(lines, "POISON") {
					return status
				}
				return 0
			}}).start(t)
			padding := strings.Repeat("x", 300)
			p := proxy(t, "exec cat >/dev/null", "--collector", c.address)
			p.Send("before\n" + padding + "POISON" + padding + "\nafter")
			testkit.Wait(t, "the frame after", func() bool { return strings.Contains(c.got(), "after") })

			want, got := strings.Split(testkit.ReadAll(sessions)[0], "\n"), strings.Split(c.got(), "\n")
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
	chat(t, p, ping, ping)
	require.NoError(t, p.Process.Kill())
	p.Status()

	out, err := exec.Command("mcpotel", "send", "--collector", c.address, "--retry-for", "1ms").CombinedOutput()
	require.ErrorContains(t, err, "exit status 2")
	require.Contains(t, string(out), "cannot reach the collector")

	c.start(t)
	mcpotel("send", "--collector", c.address)
	mcpotel("send", "--collector", c.address)
	require.Equal(t, testkit.ReadAll(dir)[0], c.got())
	require.Len(t, c.lines, c.frames, "the second send repeats nothing")
}

func TestEachCollectorGetsItsOwnBacklog(t *testing.T) {
	testkit.Home(t)
	collectors := map[string]*collector{t.TempDir(): {address: testkit.FreeAddress(t)}, t.TempDir(): {address: testkit.FreeAddress(t)}}
	for dir, c := range collectors {
		p := proxy(t, "exec cat", "--collector", c.address, "--out", dir)
		chat(t, p, ping)
		require.NoError(t, p.Process.Kill())
		p.Status()
	}
	for dir, c := range collectors {
		mcpotel("send", "--collector", c.start(t).address)
		require.Equal(t, testkit.ReadAll(dir)[0], c.got())
		require.Len(t, c.lines, c.frames)
	}
}
