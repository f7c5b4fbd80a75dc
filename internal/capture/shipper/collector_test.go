package shipper

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// request is what a fakeCollector got in one POST.
type request struct {
	header http.Header
	traces ptrace.Traces
	lines  []string
}

// fakeCollector is an mcp receiver on loopback whose answers a test decides.
type fakeCollector struct {
	url string

	mu       sync.Mutex
	accepted []request
}

// startCollector starts a collector that answers with the status that judge gives. A nil judge accepts everything.
func startCollector(t *testing.T, judge func(request) int) *fakeCollector {
	c := new(fakeCollector)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		assert.Equal(t, framespan.Path, req.URL.Path)
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return // the shipper was stopped in the middle
		}

		got := request{header: req.Header}
		got.traces, err = new(ptrace.ProtoUnmarshaler).UnmarshalTraces(body)
		assert.NoError(t, err)
		assert.NoError(t, framespan.Decode(req.Context(), got.traces, func(e *recording.Entry) {
			got.lines = append(got.lines, e.Line)
		}))

		if judge != nil {
			if status := judge(got); status != http.StatusOK {
				w.WriteHeader(status)
				return
			}
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.accepted = append(c.accepted, got)
	}))
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

// requests returns those that were accepted.
func (c *fakeCollector) requests() []request {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.accepted)
}

// lines returns the frames that were accepted, in order.
func (c *fakeCollector) lines() []string {
	var all []string
	for _, r := range c.requests() {
		all = append(all, r.lines...)
	}
	return all
}

// warnings collects what a Shipper warns of.
type warnings struct {
	mu   sync.Mutex
	said []string
}

func (w *warnings) add(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.said = append(w.said, err.Error())
}

func (w *warnings) all() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.said)
}

func newShipper(t *testing.T, url string, access Access) (*Shipper, *warnings) {
	warned := new(warnings)
	s, err := New(url, access, warned.add)
	require.NoError(t, err)
	return s, warned
}

func linesOf(entries []recording.Entry) []string {
	var all []string
	for _, e := range entries {
		all = append(all, e.Line)
	}
	return all
}
