package mcplinkprocessor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// remembered bounds each of a session's memories of things that are over.
const remembered = 1024

// session is the linking of one shim's calls.
type session struct {
	*linker
	id    string
	out   ptrace.SpanSlice
	tally finding.Tally
	// modes are the ones that each client declared in initialize.
	modes *simplelru.LRU[int64, modes]

	open []*operation // oldest first
	// states counts the rounds that gave out each requestState, by its digest.
	states *simplelru.LRU[string, int]
	// tasks holds the operations that became tasks, also finished ones: polls can cross the outcome.
	tasks *simplelru.LRU[taskKey, *operation]
	// waits holds, for each open call, when the server was waiting for an answer to a request of its own.
	waits     *simplelru.LRU[pcommon.SpanID, []wait]
	nextSweep time.Time
}

func newSession(l *linker, id string) *session {
	s := &session{linker: l, id: id, tally: finding.Tally{Scope: id + "link"}}
	// These fail only for a size below 1.
	s.modes, _ = simplelru.NewLRU[int64, modes](l.config.MaxSessions, nil)
	s.states, _ = simplelru.NewLRU[string, int](remembered, nil)
	s.tasks, _ = simplelru.NewLRU[taskKey, *operation](l.config.MaxOpenOperations+remembered, nil)
	s.waits, _ = simplelru.NewLRU[pcommon.SpanID, []wait](remembered, nil)
	return s
}

// message is the span of a request or notification, with its messages.
type message struct {
	ptrace.Span
	method            string
	dir               frame.Direction
	request, response string
}

func readMessage(span ptrace.Span) *message {
	m := span.Attributes()
	return &message{span, spans.Str(m, attr.Method), frame.Direction(spans.Str(m, attr.Direction)), spans.Str(m, attr.Request), spans.Str(m, attr.Response)}
}

func (c *message) params() gjson.Result   { return gjson.Get(c.request, "params") }
func (c *message) result() gjson.Result   { return gjson.Get(c.response, "result") }
func (c *message) rpcError() gjson.Result { return gjson.Get(c.response, "error") }
func (c *message) str(key string) string  { return spans.Str(c.Attributes(), key) }
func (c *message) start() time.Time       { return c.StartTimestamp().AsTime() }
func (c *message) end() time.Time         { return c.EndTimestamp().AsTime() }

func (s *session) take(span ptrace.Span, kind string, out ptrace.SpanSlice) {
	s.out = out
	if kind == attr.KindEnd {
		s.close(span)
	}
	// The span goes first, so that an operation follows all of its parts.
	moved := out.AppendEmpty()
	if span.MoveTo(moved); kind == attr.KindCall || kind == attr.KindNotification {
		s.dispatch(readMessage(moved))
	}
	s.sweep(moved.EndTimestamp().AsTime())
}

func (s *session) dispatch(c *message) {
	switch {
	case mcp.IsRefusal(spans.Int(c.Attributes(), attr.HTTPStatus)): // the server never saw it, and the client sends it again
	case c.method == mcp.Initialize && c.request != "":
		s.modes.Add(spans.Int(c.Attributes(), attr.Peer), readModes(c.params().Get("capabilities")))
	case mcp.IsWork(c.method) && c.dir == frame.ToServer:
		s.work(c)
	case mcp.IsQuestion(c.method) && c.dir == frame.ToClient:
		s.serverRequest(c)
	case c.method == mcp.ElicitationComplete:
		s.elicitationComplete(c)
	case strings.HasPrefix(c.method, "tasks/") || c.method == mcp.TaskStatus || c.method == mcp.TaskNews:
		s.poll(c)
	}
}

// work links a call that may continue an operation, start one, or be all there is.
func (s *session) work(c *message) {
	waits := s.waitsDuring(c)
	op := s.continued(c)
	next, taskID := readRound(c), createdTask(c)
	if op == nil && next == nil && taskID == "" {
		if len(waits) > 0 {
			putTimes(c.Span, waits)
		}
		return
	}
	if op == nil {
		op = s.begin(c)
	}
	op.waits = append(op.waits, waits...)
	op.addRound(c)
	switch {
	case next != nil:
		s.await(op, c, next)
	case taskID != "":
		s.startTask(op, c, taskID)
	default:
		s.finish(op, func(span ptrace.Span) { copyOutcome(c.Span, span) })
	}
}

func (s *session) waitsDuring(c *message) []wait {
	waits, _ := s.waits.Peek(c.SpanID())
	s.waits.Remove(c.SpanID())
	if since := spans.Int(c.Attributes(), attr.QuestionOpenSince); since > 0 {
		waits = append(waits, wait{time.Unix(0, since), c.end(), true})
		c.Attributes().Remove(attr.QuestionOpenSince)
	}
	return waits
}

// sweep gives up on operations that nothing has touched for too long.
func (s *session) sweep(now time.Time) {
	if len(s.open) == 0 || now.Before(s.nextSweep) {
		return
	}
	s.nextSweep = now.Add(time.Second)
	for _, op := range slices.Clone(s.open) {
		patience := s.config.AbandonAfter
		if op.task != nil && op.task.over() {
			patience = min(patience, resultWait)
		}
		if now.Sub(op.end) > patience {
			s.giveUp(op, timedOut)
		}
	}
}

func (s *session) close(end ptrace.Span) {
	why := sessionEnded
	switch ending := spans.Str(end.Attributes(), attr.Ending); {
	case ending != attr.Exited && ending != attr.Abandoned:
		why = analysisEnded
	case spans.Bool(end.Attributes(), attr.Partial):
		why = framesMissing
	}
	for len(s.open) > 0 {
		s.giveUp(s.open[0], why)
	}
}

// report raises a finding about the call or operation that subject describes. Repeats for one tool are counted.
func (s *session) report(on, subject ptrace.Span, rule finding.Rule, lines finding.Lines, predicate string) *finding.Finding {
	tool := spans.Str(subject.Attributes(), attr.Tool)
	name := cmp.Or(nameOf(subject), "the server")
	group := spans.Str(subject.Attributes(), attr.RunID) + name + predicate
	f := s.tally.Say(rule, group, tool, lines, "", func() string { return name + " " + predicate })
	f.Attach(on)
	return f
}

// nameOf names a call in a sentence or, for a question, the call that asked it, if that is known.
func nameOf(span ptrace.Span) string {
	if mcp.IsQuestion(span.Name()) {
		return spans.Str(span.Attributes(), attr.QuestionFor)
	}
	return cmp.Or(spans.Str(span.Attributes(), attr.Tool), span.Name())
}
