package mcplinkprocessor

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// resultWait is how long a finished 2025-11-25 task waits for tasks/result, which has its real outcome.
const resultWait = 10 * time.Minute

// A task's final statuses.
const (
	completed = "completed"
	failed    = "failed"
	cancelled = "cancelled"
)

// taskKey finds a task by the direction of the request that made it. Ids are secrets, so only digests are kept.
type taskKey struct {
	dir    frame.Direction
	digest string
}

// task is an operation that goes on after its call was answered.
type task struct {
	digest string
	// extension says that the outcome comes inside the status, as from 2026-07-28.
	extension       bool
	status, message string
	polls           int64
	cancelAsked     bool
	// reported says that the finding about a poll has told why there is no outcome.
	reported bool
	// keys are those of the questions so far. Each poll repeats the open ones.
	keys map[string]bool
	// question is what the task answers, where a server's request became one.
	question *question
}

func (t *task) over() bool {
	return t.status == completed || t.status == failed || t.status == cancelled
}

func (t *task) describe(m pcommon.Map) {
	m.PutStr(attr.TaskDigest, t.digest)
	spans.PutStr(m, attr.TaskStatus, t.status)
	m.PutInt(attr.TaskPolls, t.polls)
}

// createdTask returns the id of the task that c was answered with, or "".
func createdTask(c *message) string {
	switch {
	case !strings.Contains(c.response, `"taskId"`):
		return ""
	case c.result().Get("resultType").Str == "task":
		return c.result().Get("taskId").Str
	case c.params().Get("task").Exists():
		return c.result().Get("task.taskId").Str
	default:
		return ""
	}
}

func (s *session) startTask(op *operation, c *message, id string) {
	state := c.result()
	op.task = &task{digest: ids.Short(id), extension: state.Get("resultType").Str == "task", keys: map[string]bool{}}
	op.modes = s.modesFor(c)
	s.tasks.Add(taskKey{c.dir, op.task.digest}, op)
	if op.rounds == 1 {
		c.SetName("create task")
	}
	c.Attributes().PutStr(attr.Outcome, attr.TaskCreated)
	c.Attributes().Remove(attr.ToolResult)
	if !op.task.extension {
		state = state.Get("task")
	}
	s.observe(op, c, state)
}

func (s *session) taskOf(dir frame.Direction, id gjson.Result) *operation {
	if id.Type != gjson.String {
		return nil
	}
	op, _ := s.tasks.Get(taskKey{dir, ids.Short(id.Str)})
	return op
}

// poll folds a request or notification about a task into its operation.
func (s *session) poll(c *message) {
	dir, state := c.dir, c.result()
	if c.str(attr.Kind) == attr.KindNotification {
		dir, state = dir.Reverse(), c.params()
	}
	op := s.taskOf(dir, c.params().Get("taskId"))
	if op == nil {
		return
	}
	t := op.task
	op.adopt(c)
	op.doubt(c.Span, attr.Certain)
	c.Attributes().PutStr(attr.Kind, attr.KindPoll)
	if op.done {
		return
	}
	op.waits = append(op.waits, s.waitsDuring(c)...)

	switch outcome := c.str(attr.Outcome); {
	case outcome == attr.Error && c.str(attr.ErrorType) == attr.ServerExit:
		s.finish(op, func(span ptrace.Span) { copyOutcome(c.Span, span) })
	case c.method == mcp.TaskUpdate && outcome == attr.Error: // the question stays open
	case c.method == mcp.TaskUpdate:
		s.answer(op, c, c.params().Get("inputResponses").Map())
	case c.method == mcp.TaskResult && c.str(attr.ErrorType) != "" && t.status == cancelled:
		s.finish(op, func(span ptrace.Span) { s.concludeByStatus(op, span) })
	case c.method == mcp.TaskResult && outcome == attr.OK:
		s.finish(op, func(span ptrace.Span) { s.concludeByResult(op, c, span, c.result()) })
	case outcome == attr.Error && (c.method == mcp.TaskResult || c.method == mcp.TaskGet && c.str(attr.StatusCode) == mcp.CodeInvalidParams):
		// The task failed or is gone, and mcp_call has reported that on the poll.
		s.finish(op, func(span ptrace.Span) { copyOutcome(c.Span, span) })
	default:
		t.cancelAsked = t.cancelAsked || c.method == mcp.TaskCancel && outcome == attr.OK
		t.reported = outcome == attr.Unanswered || outcome == attr.Error
		if c.method == mcp.TaskGet {
			t.polls++
		}
		s.observe(op, c, state)
	}
}

// observe takes in a task's state, as c reports it.
func (s *session) observe(op *operation, c *message, state gjson.Result) {
	t, status := op.task, text.Name(state.Get("status").Str)
	if status == "" {
		return
	}
	c.Attributes().PutStr(attr.TaskStatus, status)
	if status == t.status && c.method != mcp.TaskCancel {
		c.Attributes().PutStr(attr.Kind, attr.KindIdlePoll)
	}
	// A poll can overtake the news of the end.
	if !t.over() {
		t.status, t.message = status, text.Excerpt(state.Get("statusMessage").Str)
	}
	for key, request := range state.Get("inputRequests").All() {
		if !t.keys[key.Str] {
			t.keys[strings.Clone(key.Str)] = true
			s.ask(op, c, key.Str, request.Get("method").Str, request.Get("params"), byTask)
		}
	}

	switch result, rpcError := state.Get("result"), state.Get("error"); {
	case t.status == cancelled:
		s.finish(op, func(span ptrace.Span) { s.concludeByStatus(op, span) })
	case !t.extension:
	case status == completed && result.Exists():
		s.finish(op, func(span ptrace.Span) { s.concludeByResult(op, c, span, result) })
	case status == failed && rpcError.Exists():
		s.finish(op, func(span ptrace.Span) {
			spans.Copy(c.Span, span, attr.ResponseSize, attr.Response)
			_, phrase := finding.SetRPCError(span, rpcError)
			s.failedCall(op, span).Report("with", phrase)
		})
	}
}

func (s *session) failedCall(op *operation, span ptrace.Span) finding.FailedCall {
	span.Attributes().PutStr(attr.Outcome, attr.Error)
	return finding.FailedCall{Tally: &s.tally, Span: span, Lines: op.lines()}
}

func (s *session) concludeByResult(op *operation, c *message, span ptrace.Span, result gjson.Result) {
	spans.Copy(c.Span, span, attr.ResponseSize, attr.Response)
	m, toolFailed := span.Attributes(), mcp.IsToolError(result)
	m.PutStr(attr.Outcome, attr.OK)
	if t := op.task; !t.over() {
		// A client may wait in tasks/result and never see a status.
		if m.PutStr(attr.TaskStatus, completed); toolFailed {
			m.PutStr(attr.TaskStatus, failed)
		}
	}
	switch q := op.task.question; {
	case q != nil:
		s.describeAnswer(span, span, q, result)
		op.waits = []wait{{span.StartTimestamp().AsTime(), op.end, q.method == mcp.Elicit}}
		s.noteWait(span.ParentSpanID(), op.waits[0])
	case toolFailed:
		finding.SetToolError(span)
		s.failedCall(op, span).ReportToolError(result)
	default:
		m.PutStr(attr.ToolResult, result.Raw)
	}
}

// concludeByStatus is for a task whose result the client never fetched.
func (s *session) concludeByStatus(op *operation, span ptrace.Span) {
	switch t := op.task; t.status {
	case completed:
		span.Attributes().PutStr(attr.Outcome, attr.OK)
	case failed:
		spans.Fail(span, "task_failed", t.message)
		s.failedCall(op, span).Report("as a task:", cmp.Or(t.message, "no reason was given"))
	default:
		span.Attributes().PutStr(attr.Outcome, attr.Cancelled)
		spans.Fail(span, attr.Cancelled, "the task was cancelled")
	}
}

func (s *session) concludeUnfinished(op *operation, span ptrace.Span, why reason) {
	switch t := op.task; {
	case t.cancelAsked:
		s.concludeByStatus(op, span)
	case why == timedOut || op.partial:
		span.Attributes().PutStr(attr.Outcome, attr.Unknown)
	default:
		predicate := "became a task, whose status was still " + cmp.Or(t.status, "unknown") + " when the session ended"
		span.Attributes().PutStr(attr.Outcome, attr.Unanswered)
		if spans.Fail(span, attr.Unanswered, "it "+predicate); !t.reported {
			s.report(span, span, finding.Unanswered, op.lines(), predicate)
		}
	}
}
