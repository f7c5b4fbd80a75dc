package mcplinkprocessor

import (
	"cmp"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// taskResultTimeout is how long a task that has ended waits for its result to be fetched.
const taskResultTimeout = 10 * time.Minute

// errorTaskFailed is the error type of a task of which only the status "failed" is known.
const errorTaskFailed = "task_failed"

// finishWithResult ends a task with the result that the reply to msg holds.
func (s *session) finishWithResult(op *operation, msg *message, result gjson.Result) {
	toolFailed := mcp.IsToolError(result)
	s.finish(op, func() {
		spans.Copy(msg.raw(), op.span.Span, attr.ResponseSize, attr.Response)
		op.setOutcome(attr.OK)

		// A client may wait in tasks/result and never see a final status.
		if !op.task.hasEnded() {
			status := statusCompleted
			if toolFailed {
				status = statusFailed
			}
			op.span.Attributes().PutStr(attr.TaskStatus, status)
		}

		switch q := op.task.question; {
		case q != nil:
			// The whole task was a wait, for the call in which the server asked.
			s.describeAnswer(q, result)
			whole := q.waitUntil(op.end)
			op.waits = []wait{whole}
			s.noteWait(op.span.ParentSpanID(), whole)
		case toolFailed:
			finding.SetToolError(op.span.Span)
			op.setOutcome(attr.Error)
			s.failedCall(op).ReportToolError(result)
		default:
			op.span.Attributes().PutStr(attr.ToolResult, result.Raw)
		}
	})
}

// finishWithError ends a task with the JSON-RPC error that the reply to msg holds.
func (s *session) finishWithError(op *operation, msg *message, rpcError gjson.Result) {
	s.finish(op, func() {
		spans.Copy(msg.raw(), op.span.Span, attr.ResponseSize, attr.Response)
		_, phrase := finding.SetRPCError(op.span.Span, rpcError)
		op.setOutcome(attr.Error)
		s.failedCall(op).Report("with", phrase)
	})
}

// finishByStatus ends a task that was cancelled, or whose result the client never fetched.
func (s *session) finishByStatus(op *operation) {
	s.finish(op, func() {
		switch t := op.task; t.status {
		case statusCompleted:
			op.setOutcome(attr.OK)
		case statusFailed:
			spans.Fail(op.span.Span, errorTaskFailed, t.statusMessage)
			op.setOutcome(attr.Error)
			s.failedCall(op).Report("as a task:", cmp.Or(t.statusMessage, "no reason was given"))
		default:
			op.setOutcome(attr.Cancelled)
			spans.Fail(op.span.Span, attr.Cancelled, "the task was cancelled")
		}
	})
}

// finishRunningTask ends a task that was never seen to end.
func (s *session) finishRunningTask(op *operation, why giveUpReason) {
	switch {
	case op.task.cancelAccepted:
		s.finishByStatus(op)
	case why == timedOut || op.partial:
		s.finish(op, func() { op.setOutcome(attr.Unknown) })
	default:
		s.finishUnansweredTask(op, why)
	}
}

func (s *session) finishUnansweredTask(op *operation, why giveUpReason) {
	status := cmp.Or(op.task.status, "unknown")
	rule := finding.Unanswered
	ending := "the session ended"
	if why == userStopped {
		rule = rule.Mild()
		ending = "it was interrupted, as by Ctrl-C"
	}

	predicate := "became a task, whose status was still " + status + " when " + ending
	s.finish(op, func() {
		op.setOutcome(attr.Unanswered)
		spans.Fail(op.span.Span, attr.Unanswered, "it "+predicate)
		if !op.task.lastPollFailed {
			s.reportOperation(op, fault{rule: rule, predicate: predicate})
		}
	})
}

// failedCall words the findings of a task that failed, as mcp_call does those of a call.
func (s *session) failedCall(op *operation) finding.FailedCall {
	return finding.FailedCall{Tally: &s.tally, Span: op.span.Span, Lines: op.lines()}
}
