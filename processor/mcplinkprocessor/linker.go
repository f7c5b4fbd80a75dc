package mcplinkprocessor

import (
	"context"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// linker keeps the table of sessions. It needs no timer and no flush: mcp_call sends
// a span for each tick, and one for the end of every session, also at shutdown.
type linker struct {
	config *Config
	meter  *telemetry.Meter

	mu        sync.Mutex
	sessions  *simplelru.LRU[string, *session]
	heldBytes int
}

func newLinker(cfg *Config) (*linker, error) {
	l := &linker{config: cfg}
	var err error
	l.sessions, err = simplelru.NewLRU(cfg.MaxSessions, func(_ string, s *session) {
		for _, op := range s.open {
			l.heldBytes -= op.heldBytes
		}
	})
	return l, err
}

func (l *linker) link(_ context.Context, td ptrace.Traces) (ptrace.Traces, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, rs := range td.ResourceSpans().All() {
		if id := spans.Str(rs.Resource().Attributes(), attr.Session); id != "" {
			for _, ss := range rs.ScopeSpans().All() {
				l.linkSession(id, ss.Spans())
			}
		}
	}
	l.meter.Held(telemetry.Sessions, l.sessions.Len())
	l.meter.Held(telemetry.Bytes, l.heldBytes)
	return td, nil
}

// linkSession edits spans in place, and puts each new one where it happened.
func (l *linker) linkSession(id string, out ptrace.SpanSlice) {
	in := ptrace.NewSpanSlice()
	out.MoveAndAppendTo(in)
	out.EnsureCapacity(in.Len())
	s, _ := l.sessions.Get(id)
	for _, span := range in.All() {
		kind := spans.Str(span.Attributes(), attr.Kind)
		if s == nil && kind == attr.KindCall {
			s = newSession(l, strings.Clone(id))
			l.meter.Evicted(telemetry.Sessions, l.sessions.Add(s.id, s))
		}
		if s == nil || kind == "" {
			span.MoveTo(out.AppendEmpty())
			continue
		}
		if s.take(span, kind, out); kind == attr.KindEnd {
			l.sessions.Remove(id)
			s = nil
		}
	}
}
