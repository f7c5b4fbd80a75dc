// Package export writes part of some recordings as a recording of its own.
package export

import (
	"bufio"
	"net/http"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/base/seqset"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// ExcerptPlan learns from an analysis which frames an excerpt needs.
type ExcerptPlan struct {
	// Whole says that no filter was given, so that a session with one run is copied as it is.
	Whole    bool
	sessions map[string]*session
	picked   bool
}

// Empty reports whether nothing was picked. The excerpt is then only the handshakes.
func (p *ExcerptPlan) Empty() bool { return !p.picked }

type session struct {
	// shared says that some of its spans are another run's.
	picked, shared    bool
	frames, exchanges seqset.Set
	// children are the frames that were sent during each call. Without them it might seem to hang.
	children map[pcommon.SpanID][]origin
	// pickedSpans are those that passed the filter.
	pickedSpans map[pcommon.SpanID]bool
	// batched are the calls that share lines with others, which then need their own other halves.
	batched []origin
	// findings holds the last word on each, and shown those of picked spans.
	findings map[string]finding.Rule
	shown    map[string]bool
}

// origin is the frames that a span was made from, and their exchanges. Zero is none.
type origin struct{ frames, exchanges [2]int64 }

func originOf(span ptrace.Span) origin {
	m := span.Attributes()
	if kind := spans.Str(m, attr.Kind); kind == attr.KindHung || kind == attr.KindQuestion || kind == attr.KindOperation {
		return origin{}
	}
	return origin{[2]int64{spans.Int(m, attr.FirstFrame), spans.Int(m, attr.ReplyFrame)}, [2]int64{spans.Int(m, attr.Exchange), spans.Int(m, attr.ReplyExchange)}}
}

func (s *session) keep(o origin) (grew bool) {
	for i := range o.frames {
		grew = o.frames[i] > 0 && s.frames.Add(o.frames[i]) || grew
		if o.exchanges[i] > 0 {
			s.exchanges.Add(o.exchanges[i])
		}
	}
	return grew
}

func (p *ExcerptPlan) session(resource pcommon.Map) *session {
	id := spans.Str(resource, attr.Session)
	if p.sessions[id] == nil {
		if p.sessions == nil {
			p.sessions = map[string]*session{}
		}
		p.sessions[id] = &session{pickedSpans: map[pcommon.SpanID]bool{}, children: map[pcommon.SpanID][]origin{}, findings: map[string]finding.Rule{}, shown: map[string]bool{}}
	}
	return p.sessions[id]
}

// Narrowing wraps what removes the spans of other runs, to learn which sessions have any.
func (p *ExcerptPlan) Narrowing(narrow func(ptrace.Traces)) func(ptrace.Traces) {
	count := func(td ptrace.Traces) map[*session]int {
		counts := map[*session]int{}
		for resource, span := range spans.All(td) {
			if originOf(span) != (origin{}) {
				counts[p.session(resource)]++
			}
		}
		return counts
	}
	return func(td ptrace.Traces) {
		before := count(td)
		narrow(td)
		after := count(td)
		for s, n := range before {
			s.shared = s.shared || after[s] < n
		}
	}
}

// Observe takes the spans before the filter.
func (p *ExcerptPlan) Observe(td ptrace.Traces) {
	for resource, span := range spans.All(td) {
		s, m := p.session(resource), span.Attributes()
		switch {
		case mcp.IsHandshake(spans.Str(m, attr.Method)):
			s.keep(originOf(span))
		case spans.Bool(m, attr.InCall):
			s.children[span.ParentSpanID()] = append(s.children[span.ParentSpanID()], originOf(span))
		}
		if spans.Bool(m, attr.Batch) {
			s.batched = append(s.batched, originOf(span))
		}
		for f := range finding.On(resource, span) {
			s.findings[f.ID] = finding.Rule{ID: f.Rule, Severity: f.Severity}
		}
	}
}

// Pick takes the spans after the filter.
func (p *ExcerptPlan) Pick(td ptrace.Traces) error {
	for resource, span := range spans.All(td) {
		if m := span.Attributes(); spans.Str(m, attr.RunID) == "" || spans.Str(m, attr.Kind) == attr.KindRoot || spans.Str(m, attr.Kind) == attr.KindHung {
			continue
		}
		s := p.session(resource)
		s.picked, p.picked = true, true
		s.keep(originOf(span))
		s.pickedSpans[span.SpanID()] = true
		for f := range finding.On(resource, span) {
			s.shown[f.ID] = true
		}
	}
	return nil
}

// settle adds what the picked frames need, and returns what the start frame says of the excerpt.
func (s *session) settle() *frame.Excerpt {
	for parent, children := range s.children {
		if s.pickedSpans[parent] {
			for _, o := range children {
				s.keep(o)
			}
		}
	}
	for grew := true; grew; {
		grew = false
		for _, o := range s.batched {
			if s.frames.Covers(o.frames[0], o.frames[0]) || s.frames.Covers(o.frames[1], o.frames[1]) {
				grew = s.keep(o) || grew
			}
		}
	}
	s.children, s.batched = nil, nil
	warnings := []string{}
	for id := range s.shown {
		if rule := s.findings[id]; rule.Severity != finding.Info {
			warnings = append(warnings, rule.ID)
		}
	}
	slices.Sort(warnings)
	return &frame.Excerpt{Warnings: slices.Compact(warnings)}
}

// ExcerptWriter writes frames as a recording, each once.
type ExcerptWriter struct {
	Out *bufio.Writer
	// Plan is nil to keep every frame.
	Plan     *ExcerptPlan
	Scrubber *redact.Scrubber

	seen map[string]*seqset.Set
	gaps recording.Gaps
	// whole holds the exchanges that keep all but their messages, and failed those that keep those too.
	whole, failed map[exchange]bool
}

type exchange struct {
	session string
	number  int64
}

// Write takes a batch of entries.
func (w *ExcerptWriter) Write(batch []recording.Entry) error {
	if w.seen == nil {
		w.seen, w.whole, w.failed = map[string]*seqset.Set{}, map[exchange]bool{}, map[exchange]bool{}
	}
	batch = slices.DeleteFunc(slices.Clone(batch), func(e recording.Entry) bool {
		if w.seen[e.Session.ID] == nil {
			w.seen[e.Session.ID] = new(seqset.Set)
		}
		left := w.Plan != nil && w.Plan.picked && (w.Plan.sessions[e.Session.ID] == nil || !w.Plan.sessions[e.Session.ID].picked)
		return !e.IsFrame() || left || !w.seen[e.Session.ID].Add(e.Frame.Seq)
	})
	// Frames that are left out may still teach the scrubber a secret.
	w.Scrubber.Entries(batch)
	if w.Plan != nil {
		batch = w.gaps.Keep(batch, w.keeps)
	}
	return w.write(batch)
}

// Close accounts for the frames that were left out at the end of a session that has no end.
func (w *ExcerptWriter) Close() error { return w.write(w.gaps.Flush()) }

func (w *ExcerptWriter) write(batch []recording.Entry) error {
	for _, e := range batch {
		if _, err := w.Out.WriteString(e.Line + "\n"); err != nil {
			return err
		}
	}
	return nil
}

func (w *ExcerptWriter) keeps(e *recording.Entry) bool {
	f, s := &e.Frame, w.Plan.sessions[e.Session.ID]
	if s == nil || w.Plan.Whole && !s.shared {
		return s != nil
	}
	x := exchange{e.Session.ID, f.Exchange}
	switch f.Kind {
	case frame.Start:
		header := *f.Header
		header.Excerpt, f.Header = s.settle(), &header
		e.Line = string(frame.Append(nil, f))
		return true
	case frame.End, frame.Omitted:
		return true
	case frame.Request:
		// Replies and the session's end may come by a stream or a DELETE.
		if f.HTTP.Method != http.MethodPost || s.exchanges.Covers(f.Exchange, f.Exchange) {
			w.whole[x] = true
		}
	case frame.Response:
		if w.whole[x] && f.HTTP.Status >= 300 {
			w.failed[x] = true
		}
	case frame.Close:
		defer delete(w.whole, x)
		delete(w.failed, x)
	}
	return s.frames.Covers(f.Seq, f.Seq) || w.whole[x] && (f.Kind != frame.Message || w.failed[x])
}
