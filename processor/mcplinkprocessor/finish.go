package mcplinkprocessor

import (
	"fmt"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// finish emits an operation's span. conclude gives the span its outcome and its findings.
// It is called once the span has its end, which is the time that findings get.
func (s *session) finish(op *operation, conclude func()) {
	s.dropQuestions(op, op.end, attr.Unanswered)
	op.describe()
	conclude()
	putTimeSplit(op.span, op.waits)
	op.span.CopyTo(s.out.AppendEmpty())

	s.open = slices.DeleteFunc(s.open, func(other *operation) bool { return other == op })
	s.linker.heldBytes -= op.heldBytes
	op.markDone()
}

// finishLike ends an operation with the outcome of its last call.
func (s *session) finishLike(op *operation, last *message) {
	s.finish(op, func() {
		last.Status().CopyTo(op.span.Status())
		spans.Copy(last.raw(), op.span.Span, outcomeKeys...)
	})
}

// describe puts on the operation's span what is known of its parts.
func (op *operation) describe() {
	spans.SetTimes(op.span.Span, op.span.Start(), op.end)
	attrs := op.span.Attributes()
	attrs.PutInt(attr.LastLine, op.lastLine)
	attrs.PutInt(attr.Rounds, op.rounds)
	spans.PutStr(attrs, attr.Confidence, op.confidence)
	spans.PutTrue(attrs, attr.Partial, op.partial)
	if op.task != nil {
		op.task.describe(attrs)
	}
}

// markDone frees all but what is needed to put a late poll under the operation.
func (op *operation) markDone() {
	op.done = true
	op.span.Attributes().RemoveIf(func(key string, _ pcommon.Value) bool { return attr.IsPayload(key) })
	op.waits = nil
	op.round = nil
	op.issuedStates = nil
	op.settled = nil
}

// giveUpReason is why an operation will get no outcome of its own.
type giveUpReason int

const (
	// sessionEnded means that the session is over, and all of it was seen.
	sessionEnded giveUpReason = iota
	// userStopped means the same, and that Ctrl-C ended it.
	userStopped
	// timedOut means that no retry or poll came for too long.
	timedOut
	// framesMissing means that the session is over, but the outcome may have been in a frame that was lost.
	framesMissing
	// analysisEnded means that the session goes on unseen.
	analysisEnded
	// evicted means that too many operations were open.
	evicted
)

// giveUp ends an operation that will get no outcome of its own.
func (s *session) giveUp(op *operation, why giveUpReason) {
	switch {
	case op.hasEndedTask():
		s.finishByStatus(op)
	case why == framesMissing:
		s.finishPartial(op, attr.Unknown)
	case why == analysisEnded:
		s.finishPartial(op, attr.Pending)
	case why == evicted:
		s.finishEvicted(op)
	case op.task != nil:
		s.finishRunningTask(op, why)
	default:
		s.finishAbandoned(op)
	}
}

// finishPartial ends an operation whose end was not seen, so that nobody is to blame.
func (s *session) finishPartial(op *operation, outcome string) {
	s.dropQuestions(op, op.end, outcome)
	op.partial = true
	s.finish(op, func() { op.setOutcome(outcome) })
}

func (s *session) finishEvicted(op *operation) {
	s.dropQuestions(op, op.end, attr.Evicted)
	s.finish(op, func() {
		op.setOutcome(attr.Evicted)
		s.reportOperation(op, fault{
			rule: finding.Evicted,
			predicate: fmt.Sprintf("was given up, because over %d operations were open; raise max_open_operations",
				s.linker.config.MaxOpenOperations),
		})
	})
}
