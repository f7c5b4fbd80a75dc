package e2e

import (
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// backend keeps the spans that it is sent over OTLP/HTTP, for tests that compare them all.
type backend struct {
	address string
	down    atomic.Bool

	mu   sync.Mutex
	seen map[string]bool
}

func newBackend(t *testing.T) *backend {
	b := &backend{seen: map[string]bool{}}
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	b.address = server.Listener.Addr().String()
	return b
}

func (b *backend) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	var body io.Reader = req.Body
	if unzipped, err := gzip.NewReader(req.Body); err == nil {
		body = unzipped
	}
	data, _ := io.ReadAll(body)
	td, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(data)
	if err != nil || b.down.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	for resource, span := range spans.All(td) {
		b.seen[spell(resource, span)] = true
	}
}

// spell writes all of a span as text, to be compared and searched.
func spell(resource pcommon.Map, span ptrace.Span) string {
	spelled := fmt.Sprintln(span.TraceID(), span.SpanID(), span.ParentSpanID(), span.Name(),
		span.StartTimestamp(), span.EndTimestamp(), resource.AsRaw(), span.Attributes().AsRaw())
	for _, event := range span.Events().All() {
		spelled += fmt.Sprintln(event.Name(), event.Attributes().AsRaw())
	}
	return spelled
}

// warnings are the spans with a finding that would fail the gate.
func (b *backend) warnings() []string {
	return append(b.with("mcpotel.finding.severity:warn"), b.with("mcpotel.finding.severity:error")...)
}

// spans spells each out, once.
func (b *backend) spans() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Sorted(maps.Keys(b.seen))
}

func (b *backend) with(text string) []string {
	return slices.DeleteFunc(b.spans(), func(span string) bool { return !strings.Contains(span, text) })
}

func (b *backend) count(text string) int { return len(b.with(text)) }
