package mcplinkprocessor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// confidences are in order, surest first.
var confidences = []string{"", attr.Certain, attr.Inferred, attr.Weak, attr.Ambiguous, attr.NotSeen}

// operation is a piece of work that takes several calls. Its parts go out as they end; it goes out last.
type operation struct {
	// span starts as a copy of the first call.
	span      ptrace.Span
	heldBytes int
	done      bool

	end        time.Time
	lastLine   int64
	rounds     int64
	lastRound  pcommon.SpanID
	confidence string
	partial    bool
	waits      []wait
	modes      modes

	// round is what the server last asked for, and nil once that was retried.
	round *round
	task  *task
	// questions are the open ones. asked numbers them, and settled holds the digests of those that got a good answer.
	questions []*question
	asked     int64
	settled   map[string]bool
	// states are the digests of the requestStates that this operation was given.
	states map[string]bool
}

// outcomeKeys describe how a call ended.
var outcomeKeys = []string{attr.Outcome, attr.ErrorType, attr.StatusCode, attr.ResponseSize, attr.Response, attr.ToolResult, attr.ErrorText, attr.Hung}

func (s *session) begin(first *message) *operation {
	if len(s.open) >= s.config.MaxOpenOperations {
		s.giveUp(s.open[0], evicted)
		s.meter.Evicted(telemetry.Operations, true)
	}
	op := &operation{span: ptrace.NewSpan(), confidence: first.str(attr.Confidence), settled: map[string]bool{}, states: map[string]bool{}}
	first.CopyTo(op.span)
	op.span.SetSpanID(ids.Span(first.SpanID().String(), 0, attr.KindOperation))
	op.span.Events().RemoveIf(func(ptrace.SpanEvent) bool { return true })
	op.span.Status().SetCode(ptrace.StatusCodeUnset)
	op.span.Status().SetMessage("")

	fits := s.heldBytes+len(first.request) <= s.config.MaxHeldBytes
	m := op.span.Attributes()
	m.RemoveIf(func(key string, _ pcommon.Value) bool {
		return slices.Contains(outcomeKeys, key) || key == attr.FindingRule || strings.HasPrefix(key, attr.Found) || key == attr.ProgressCount ||
			key == attr.HTTPRequest || key == attr.HTTPResponse || key == attr.HTTPStatus ||
			!fits && (key == attr.Request || key == attr.ToolArguments)
	})
	m.PutStr(attr.Kind, attr.KindOperation)
	if fits {
		op.heldBytes = len(first.request)
		s.heldBytes += op.heldBytes
	} else {
		s.meter.Dropped(telemetry.Payloads, 1)
		m.PutStr(attr.RequestDigest, ids.Short(first.Name(), first.str(attr.ToolArguments)))
	}
	s.open = append(s.open, op)
	return op
}

// adopt makes a call a part of op. One from another trace keeps a link to where it was.
func (op *operation) adopt(c *message) {
	if c.TraceID() != op.span.TraceID() {
		link := c.Links().AppendEmpty()
		link.SetTraceID(c.TraceID())
		link.SetSpanID(c.ParentSpanID())
	}
	op.place(c.Span)
	if c.end().After(op.end) {
		op.end, op.lastLine = c.end(), finding.LinesOf(c.Span).Last
	}
	op.partial = op.partial || spans.Bool(c.Attributes(), attr.Partial)
}

// place puts span under op, in its run and trace.
func (op *operation) place(span ptrace.Span) {
	span.SetTraceID(op.span.TraceID())
	span.SetParentSpanID(op.span.SpanID())
	span.TraceState().FromRaw(op.span.TraceState().AsRaw())
	spans.Copy(op.span, span, attr.RunID, attr.RunKey, attr.RunSource, attr.Conversation, attr.CallerTrace, attr.Client, attr.Peer)
}

func (op *operation) addRound(c *message) {
	op.adopt(c)
	if op.rounds++; op.rounds > 1 {
		link := c.Links().AppendEmpty()
		link.SetTraceID(op.span.TraceID())
		link.SetSpanID(op.lastRound)
	}
	op.lastRound = c.SpanID()
	c.SetName("round " + strconv.FormatInt(op.rounds, 10))
	m := c.Attributes()
	m.PutStr(attr.Kind, attr.KindRound)
	m.PutInt(attr.Round, op.rounds)
	m.Remove(attr.Operation) // the operation is the one execution of the tool
}

// doubt records how sure a link is. The operation is as sure as its least sure link.
func (op *operation) doubt(link ptrace.Span, confidence string) {
	link.Attributes().PutStr(attr.Confidence, confidence)
	if slices.Index(confidences, confidence) > slices.Index(confidences, op.confidence) {
		op.confidence = confidence
	}
}

func (op *operation) lines() finding.Lines {
	return finding.Lines{First: finding.LinesOf(op.span).First, Last: op.lastLine}
}

func copyOutcome(from, to ptrace.Span) {
	from.Status().CopyTo(to.Status())
	spans.Copy(from, to, outcomeKeys...)
}

// finish emits the operation's span, to which conclude gives its outcome.
func (s *session) finish(op *operation, conclude func(ptrace.Span)) {
	s.dropQuestions(op, op.end, attr.Unanswered)
	spans.SetTimes(op.span, op.span.StartTimestamp().AsTime(), op.end)
	m := op.span.Attributes()
	m.PutInt(attr.LastLine, op.lastLine)
	m.PutInt(attr.Rounds, op.rounds)
	spans.PutStr(m, attr.Confidence, op.confidence)
	spans.PutTrue(m, attr.Partial, op.partial)
	if op.task != nil {
		op.task.describe(m)
	}
	conclude(op.span)
	putTimes(op.span, op.waits)
	op.span.CopyTo(s.out.AppendEmpty())

	// What is left only says where late polls belong.
	m.RemoveIf(func(key string, _ pcommon.Value) bool { return attr.IsPayload(key) })
	s.open = slices.DeleteFunc(s.open, func(other *operation) bool { return other == op })
	s.heldBytes -= op.heldBytes
	op.done, op.waits, op.settled, op.states, op.round = true, nil, nil, nil, nil
}

// reason is why an operation is given up.
type reason int

const (
	sessionEnded reason = iota
	timedOut
	framesMissing
	analysisEnded
	evicted
)

// giveUp ends an operation that will get no outcome of its own.
func (s *session) giveUp(op *operation, why reason) {
	outcome := map[reason]string{framesMissing: attr.Unknown, analysisEnded: attr.Pending, evicted: attr.Evicted}[why]
	switch {
	case op.task != nil && op.task.over():
		s.finish(op, func(span ptrace.Span) { s.concludeByStatus(op, span) })
	case outcome != "":
		s.dropQuestions(op, op.end, outcome)
		op.partial = op.partial || why != evicted
		s.finish(op, func(span ptrace.Span) {
			if span.Attributes().PutStr(attr.Outcome, outcome); why == evicted {
				s.report(span, span, finding.Evicted, op.lines(), fmt.Sprintf("was given up, because over %d operations were open; raise max_open_operations", s.config.MaxOpenOperations))
			}
		})
	case op.task != nil:
		s.finish(op, func(span ptrace.Span) { s.concludeUnfinished(op, span, why) })
	default:
		s.finish(op, func(span ptrace.Span) { s.concludeAbandoned(op, span) })
	}
}
