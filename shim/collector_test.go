//go:build unix

package shim_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// accept is the answer of collector.refuse for a request that is to be taken.
const accept = 0

// collector is an mcp receiver whose answers a test decides.
type collector struct {
	address string
	// refuse, if set, gives the status for a request with these lines, or accept.
	refuse func(lines string) int

	mu sync.Mutex
	// lines are the frames that came in order, each once. frames counts all that came.
	lines  []string
	frames int
	// raw holds the headers and bodies of the requests that were taken.
	raw strings.Builder
}

// start listens on c.address, or on a free one.
func (c *collector) start(t *testing.T) *collector {
	if c.address == "" {
		c.address = testkit.FreeAddress(t)
	}
	listener, err := net.Listen("tcp", c.address)
	require.NoError(t, err)

	handler := http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { c.serve(t, w, req) })
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return c
}

func (c *collector) serve(t *testing.T, w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	td, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(body)
	if err != nil {
		return // the shim was killed in the middle
	}

	var entries []recording.Entry
	var lines strings.Builder
	err = framespan.Decode(context.Background(), td, func(e *recording.Entry) {
		entries = append(entries, *e)
		lines.WriteString(e.Line)
	})
	if err != nil {
		t.Error(err)
	}

	if c.refuse != nil {
		if status := c.refuse(lines.String()); status != accept {
			w.WriteHeader(status)
			return
		}
	}
	c.take(req, body, entries)
}

func (c *collector) take(req *http.Request, body []byte, entries []recording.Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = req.Header.Write(&c.raw)
	c.raw.Write(body)

	for _, e := range entries {
		if !e.IsFrame() {
			continue
		}
		c.frames++
		// A frame that skips ahead is left out, which fails the comparison with the recording.
		if int(e.Frame.Seq) == len(c.lines)+1 {
			c.lines = append(c.lines, e.Line+"\n")
		}
	}
}

// got returns the collector's copy of the recording.
func (c *collector) got() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Join(c.lines, "")
}

// messages counts those in got.
func (c *collector) messages() int { return strings.Count(c.got(), `"kind":"message"`) }

// refuseWith is a collector.refuse that answers status to every request that holds text.
func refuseWith(status int, text string) func(string) int {
	return func(lines string) int {
		if strings.Contains(lines, text) {
			return status
		}
		return accept
	}
}
