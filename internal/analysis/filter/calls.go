package filter

import (
	"slices"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const (
	// remembered is how many ended calls and picked traces are known to the spans that follow them.
	remembered = 50_000
	// lateWait is how long a cancelled call waits for a late result, by recorded time.
	lateWait = 10 * time.Minute
)

// DefaultMaxHeld is the default of Calls.MaxHeld.
const DefaultMaxHeld = 10_000

// Calls picks the spans of an analysis. The parts of a call come before it, so they wait here for its verdict.
// It is not safe for concurrent use.
type Calls struct {
	// ByFrame judges a call's request and response apart, and says in attr.Half where only one was picked.
	ByFrame bool
	// MaxHeld bounds the spans that wait. Past it, the oldest call is judged by what is known.
	MaxHeld int
	// Meter may be nil.
	Meter *telemetry.Meter

	expr                            *Expr
	own, rising, alarms, afterwards termSet

	waiting *simplelru.LRU[pcommon.SpanID, *family]
	// judged holds the terms that were true of each call, and picked the traces that need their roots.
	judged *simplelru.LRU[pcommon.SpanID, termSet]
	picked *simplelru.LRU[pcommon.TraceID, struct{}]
	held   int
	out    *spans.Batch
}

// family is the spans that wait for one call. head is the call's own, if that waits for a late result.
type family struct {
	session string
	head    *member
	members []*member
}

type member struct {
	span    ptrace.Span
	source  spans.Source
	kind    string
	subject *subject
	terms   termSet
	// below are the members that waited for this one, before it turned out to be a part too.
	below []*member
	sent  bool
}

// NewCalls returns a selector for e.
func NewCalls(e *Expr) *Calls {
	c := &Calls{MaxHeld: DefaultMaxHeld, expr: e, own: e.termsWith(perMessage), rising: e.termsWith(viaParts), alarms: e.termsWith(whileHung), afterwards: e.termsWith(afterEnd), out: spans.NewBatch()}
	// These fail only for a size below 1.
	c.waiting, _ = simplelru.NewLRU[pcommon.SpanID, *family](1<<30, nil)
	c.judged, _ = simplelru.NewLRU[pcommon.SpanID, termSet](remembered, nil)
	c.picked, _ = simplelru.NewLRU[pcommon.TraceID, struct{}](remembered, nil)
	return c
}

// Narrow removes from td what is not picked or must wait, and adds what has waited. Others' spans stay.
func (c *Calls) Narrow(td ptrace.Traces) {
	spans.RemoveIf(td, func(resource pcommon.Map, span ptrace.Span) bool {
		kind := spans.Str(span.Attributes(), attr.Kind)
		if kind != "" {
			m := &member{span: ptrace.NewSpan(), source: spans.SourceOf(resource), kind: kind, subject: subjectOf(call.In(resource, span))}
			span.MoveTo(m.span)
			m.terms = c.expr.trueOf(m.subject)
			c.take(m)
		}
		return kind != ""
	})
	c.Meter.Held(telemetry.Spans, c.held)
	c.out.Take().ResourceSpans().MoveAndAppendTo(td.ResourceSpans())
}

// isPart reports whether a span has no life apart from its call.
func isPart(kind string) bool {
	return slices.Contains([]string{attr.KindRound, attr.KindPoll, attr.KindIdlePoll, attr.KindQuestion, attr.KindHung, attr.KindLate}, kind)
}

func (c *Calls) take(m *member) {
	c.expire(m)
	if f, ok := c.waiting.Peek(m.span.SpanID()); ok {
		c.remove(m.span.SpanID(), f)
		m.below = f.members
	}
	switch {
	case m.kind == attr.KindRoot || m.kind == attr.KindTurn:
		if c.picked.Contains(m.span.TraceID()) {
			c.send(m)
		}
	case m.kind == attr.KindTick:
	case m.kind == attr.KindEnd:
		c.end(m)
	case isPart(m.kind) || m.kind == attr.KindVerdict || spans.Bool(m.span.Attributes(), attr.InCall):
		c.join(m)
	case m.subject.outcome == attr.Cancelled && c.afterwards != 0:
		c.hold(m.span.SpanID(), m).head = m
	default:
		c.decide(m, 0)
	}
	for c.held > c.MaxHeld {
		id, oldest, _ := c.waiting.GetOldest()
		c.Meter.Evicted(telemetry.Calls, true)
		c.release(id, oldest)
	}
}

func (m *member) weight() int {
	n := 1
	for _, below := range m.below {
		n += below.weight()
	}
	return n
}

func (c *Calls) hold(id pcommon.SpanID, m *member) *family {
	f, ok := c.waiting.Peek(id)
	if !ok {
		f = &family{session: m.source.Session}
		c.waiting.Add(id, f)
	}
	c.held += m.weight()
	return f
}

func (c *Calls) remove(id pcommon.SpanID, f *family) {
	if c.waiting.Remove(id); f.head != nil {
		c.held -= f.head.weight()
	}
	for _, m := range f.members {
		c.held -= m.weight()
	}
}

// join has m follow its call, now or when that ends.
func (c *Calls) join(m *member) {
	parent := m.span.ParentSpanID()
	if terms, ok := c.judged.Peek(parent); ok {
		c.follow(m, terms)
		return
	}
	if m.kind == attr.KindHung && m.terms&c.alarms != 0 && c.expr.holds(m.terms) {
		c.send(m) // its call may never end
	}
	f := c.hold(parent, m)
	if f.members = append(f.members, m); m.kind == attr.KindLate && f.head != nil {
		c.release(parent, f)
	}
}

// release judges a family without waiting any longer.
func (c *Calls) release(id pcommon.SpanID, f *family) {
	if c.remove(id, f); f.head != nil {
		f.head.below = append(f.head.below, f.members...)
		c.decide(f.head, 0)
		return
	}
	for _, m := range f.members {
		c.decide(m, 0)
	}
}

func (c *Calls) expire(now *member) {
	if id, f, ok := c.waiting.GetOldest(); ok && f.head != nil && f.session == now.source.Session &&
		now.span.EndTimestamp().AsTime().Sub(f.head.span.EndTimestamp().AsTime()) > lateWait {
		c.release(id, f)
	}
}

// end lets the end of a session through in any case, since it counts the frames. Unless it is picked, it is part of no run.
func (c *Calls) end(m *member) {
	for _, id := range c.waiting.Keys() {
		if f, ok := c.waiting.Peek(id); ok && f.session == m.source.Session {
			c.release(id, f)
		}
	}
	if c.decide(m, 0); !m.sent {
		spans.Disown(m.span)
		m.span.MoveTo(c.out.Add(m.source))
	}
}

// risen returns the terms that are true of m by way of its parts.
func (c *Calls) risen(m *member) (b termSet) {
	for _, part := range m.below {
		// A warning that a call hangs is replaced by the verdict on the call itself.
		if isPart(part.kind) && (part.kind != attr.KindHung || m.subject.outcome == attr.Pending) {
			b |= part.terms&c.rising | c.risen(part)
		}
	}
	return b
}

// decide judges a span that can stand alone. inherited are the terms that are true of the call that it is in.
func (c *Calls) decide(m *member, inherited termSet) {
	terms := m.terms | c.risen(m) | inherited&^c.own
	c.judged.Add(m.span.SpanID(), terms)
	for _, below := range m.below {
		c.follow(below, terms)
	}
	c.sendIf(m, terms)
}

func (c *Calls) follow(m *member, terms termSet) {
	if !isPart(m.kind) {
		c.decide(m, terms)
		return
	}
	c.judged.Add(m.span.SpanID(), terms)
	for _, below := range m.below {
		c.follow(below, terms)
	}
	c.sendIf(m, terms)
}

func (c *Calls) sendIf(m *member, terms termSet) {
	halves := slices.Contains(m.subject.kinds, kindResponse) && m.kind != attr.KindOrphan
	if !c.ByFrame || !halves {
		if c.expr.holds(terms) {
			c.send(m)
		}
		return
	}
	as := func(kind string, dir frame.Direction) bool {
		return c.expr.holds(terms&^c.own | c.own&c.expr.trueOf(&subject{dir: dir, kinds: append(slices.DeleteFunc(slices.Clone(m.subject.kinds), func(k string) bool { return k != kindInvalid }), kind)}))
	}
	dir := m.subject.dir
	request, response := as(kindRequest, dir) && m.kind != attr.KindLate, as(kindResponse, dir.Reverse())
	if request != response {
		m.span.Attributes().PutStr(attr.Half, map[bool]string{true: attr.HalfRequest, false: attr.HalfResponse}[request])
	}
	if request || response {
		c.send(m)
	}
}

func (c *Calls) send(m *member) {
	if m.sent {
		return
	}
	if m.sent = true; !attr.Internal(m.kind) || len(m.subject.rules) > 0 {
		c.picked.Add(m.span.TraceID(), struct{}{})
	}
	m.span.CopyTo(c.out.Add(m.source))
}
