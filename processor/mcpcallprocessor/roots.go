package mcpcallprocessor

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// root is the span that will head one of our own traces, once no session adds to it.
type root struct {
	place      placement
	start, end time.Time
	client     string
	// introduced says that client is the name from the protocol, not the process's.
	introduced bool
	servers    map[string]bool
	sessions   int
	idleSince  time.Time // by the wall clock
}

// rootRef is one session's hold on a root.
type rootRef struct {
	*root
	openCalls int
	until     time.Time // by recorded time
}

type roots struct {
	waiting map[pcommon.TraceID]*root
	emitted *simplelru.LRU[pcommon.TraceID, struct{}]
}

func newRoots(remember int) (*roots, error) {
	emitted, err := simplelru.NewLRU[pcommon.TraceID, struct{}](remember, nil)
	return &roots{waiting: map[pcommon.TraceID]*root{}, emitted: emitted}, err
}

func rootSpanID(trace pcommon.TraceID) pcommon.SpanID {
	return ids.Span(string(trace[:]), 0, attr.KindRoot)
}

// pin stretches the root of a placement over a time, and adds to the calls that keep it waiting.
func (s *session) pin(p placement, at time.Time, openCalls int) {
	if p.fromCaller {
		return
	}
	sh := s.rootRefs[p.trace]
	if sh == nil {
		r := s.roots.waiting[p.trace]
		if r == nil {
			r = &root{place: p, start: at, end: at, servers: map[string]bool{}}
			s.roots.waiting[p.trace] = r
		}
		r.sessions++
		r.servers[s.source.Service] = true
		sh = &rootRef{root: r}
		s.rootRefs[p.trace] = sh
	}
	if at.Before(sh.start) {
		sh.start = at
	}
	if at.After(sh.end) {
		sh.end = at
	}
	if !sh.introduced {
		sh.client, sh.introduced = s.client.name, s.client.name != s.header.Client.Name
	}
	sh.openCalls += openCalls
	if sh.until = p.hourEnds; p.hourEnds.IsZero() {
		sh.until = at.Add(turnIdle)
	}
}

// releaseTraces lets go of the traces that the session has moved past, or of all.
func (s *session) releaseTraces(all bool) {
	now := s.latest.time
	if !all && now.Before(s.nextRelease) {
		return
	}
	s.nextRelease = now.Add(time.Minute)
	for id, sh := range s.rootRefs {
		if all || sh.openCalls == 0 && now.After(sh.until) {
			delete(s.rootRefs, id)
			sh.sessions--
			sh.idleSince = time.Now()
		}
	}
}

// emitIdle emits the roots that no session has held since a time.
func (rs *roots) emitIdle(out *spans.Batch, since time.Time) {
	var due []*root
	for id, r := range rs.waiting {
		if r.sessions > 0 || r.idleSince.After(since) {
			continue
		}
		if delete(rs.waiting, id); !rs.emitted.Contains(id) {
			rs.emitted.Add(id, struct{}{})
			due = append(due, r)
		}
	}
	slices.SortFunc(due, func(a, b *root) int {
		return cmp.Or(a.start.Compare(b.start), bytes.Compare(a.place.trace[:], b.place.trace[:]))
	})
	for _, r := range due {
		r.emit(out)
	}
}

func (r *root) emit(out *spans.Batch) {
	span := out.Add(spans.Source{Service: cmp.Or(r.client, "agent")})
	span.SetName("agent run")
	if r.place.host.Turn != "" {
		span.SetName("agent turn")
	}
	span.SetKind(ptrace.SpanKindInternal)
	span.SetTraceID(r.place.trace)
	span.SetSpanID(rootSpanID(r.place.trace))
	spans.SetTimes(span, r.start, r.end)
	m := span.Attributes()
	m.PutStr(attr.Kind, attr.KindRoot)
	r.place.run.Put(m)
	spans.PutStr(m, attr.Client, r.client)
	m.PutStr(attr.Servers, strings.Join(slices.Sorted(maps.Keys(r.servers)), ", "))
}
