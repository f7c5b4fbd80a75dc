package mcplinkprocessor

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// How a question reached the client.
const (
	byRound   = "mrtr"
	byRequest = "request"
	byError   = "error"
	byTask    = "task"
)

// maxQuestions bounds the open questions of one operation.
const maxQuestions = 256

// question is an elicitation, or a request for sampling or roots.
type question struct {
	key, method, digest string
	elicitation         *elicitation

	// A question inside a reply has no span yet, and waits here for its answer.
	span ptrace.Span
}

func readQuestion(method string, params gjson.Result) *question {
	q := &question{method: text.Name(method)}
	if method == mcp.Elicit {
		q.elicitation = readElicitation(params)
	}
	return q
}

// ask opens a question that came inside the reply to c.
func (s *session) ask(op *operation, c *message, key, method string, params gjson.Result, carrier string) {
	if len(op.questions) == maxQuestions {
		return
	}
	q := readQuestion(method, params)
	q.key, q.digest, q.span = strings.Clone(key), ids.Short(method, strconv.FormatUint(jsonvalue.Hash(params), 16)), ptrace.NewSpan()
	op.asked++
	op.questions = append(op.questions, q)

	op.place(q.span)
	q.span.SetSpanID(ids.Span(op.span.SpanID().String(), op.asked, attr.KindQuestion))
	q.span.SetName(q.method)
	q.span.SetKind(ptrace.SpanKindClient)
	spans.SetTimes(q.span, c.end(), c.end())
	spans.Copy(c.Span, q.span, attr.Transport, attr.ProtocolVersion, attr.Partial)
	m, line := q.span.Attributes(), finding.LinesOf(c.Span).Last
	m.PutStr(attr.Kind, attr.KindQuestion)
	m.PutStr(attr.Method, q.method)
	m.PutStr(attr.Direction, string(frame.ToClient))
	m.PutInt(attr.FirstLine, line)
	m.PutInt(attr.LastLine, line)
	spans.PutStr(m, attr.QuestionKey, text.Name(key))
	// The question's span must wait for the answer, so the call that brought it tells of any danger now.
	for _, f := range s.describeQuestion(q.span, op.span, q, carrier, op.modes) {
		f.Attach(c.Span)
	}
	spans.PutStrings(c.Attributes(), attr.ElicitationSecrets, append(spans.Strings(c.Attributes(), attr.ElicitationSecrets), spans.Strings(m, attr.ElicitationSecrets)...))
	if op.settled[q.digest] && op.confidence != attr.Ambiguous {
		s.report(q.span, op.span, ruleAskedAgain, op.lines(),
			"asked "+text.Excerpt(key)+" again after it was answered; keep earlier answers in requestState, since clients send only the latest")
	}
}

// answer closes the questions that the request of c has answers to.
func (s *session) answer(op *operation, c *message, answers map[string]gjson.Result) {
	op.questions = slices.DeleteFunc(op.questions, func(q *question) bool {
		answer, ok := answers[q.key]
		if !ok {
			return false
		}
		spans.SetTimes(q.span, q.span.StartTimestamp().AsTime(), c.start())
		q.span.Attributes().PutInt(attr.LastLine, finding.LinesOf(c.Span).First)
		spans.Copy(c.Span, q.span, attr.Confidence)
		if s.describeAnswer(q.span, op.span, q, answer) && len(op.settled) < remembered {
			op.settled[q.digest] = true
		}
		s.emitQuestion(op, q, c.start(), attr.OK)
		return true
	})
}

// dropQuestions closes the questions that are left without an answer.
func (s *session) dropQuestions(op *operation, at time.Time, outcome string) {
	for _, q := range op.questions {
		s.emitQuestion(op, q, at, outcome)
	}
	op.questions = nil
}

func (s *session) emitQuestion(op *operation, q *question, end time.Time, outcome string) {
	start := q.span.StartTimestamp().AsTime()
	spans.SetTimes(q.span, start, end)
	q.span.Attributes().PutStr(attr.Outcome, outcome)
	if op.task != nil {
		op.waits = append(op.waits, wait{start, end, q.method == mcp.Elicit})
	}
	q.span.MoveTo(s.out.AppendEmpty())
}

// serverRequest describes a question that was a request of its own, as before 2026-07-28.
func (s *session) serverRequest(c *message) {
	if c.request == "" {
		return
	}
	q, carrier, subject := readQuestion(c.method, c.params()), byRequest, c.Span
	w := wait{c.start(), c.end(), c.method == mcp.Elicit}
	inTask := s.taskOf(frame.ToServer, c.params().Get("_meta."+mcp.MetaRelatedTask+".taskId"))
	if inTask != nil {
		inTask.adopt(c)
		inTask.doubt(c.Span, attr.Certain)
		carrier, subject = byTask, inTask.span
	}

	if taskID := createdTask(c); taskID != "" {
		op := s.begin(c)
		s.describeQuestion(op.span, subject, q, carrier, s.declaredTo(c.Span))
		op.addRound(c)
		if s.startTask(op, c, taskID); !op.done {
			op.task.question = q
		}
		return
	}
	s.describeQuestion(c.Span, subject, q, carrier, s.declaredTo(c.Span))
	if answer := c.result(); answer.Exists() {
		s.describeAnswer(c.Span, subject, q, answer)
	}
	if inTask != nil {
		inTask.waits = append(inTask.waits, w)
	} else if c.str(attr.Confidence) == attr.Inferred {
		s.noteWait(c.ParentSpanID(), w)
	}
}

func (s *session) noteWait(parent pcommon.SpanID, w wait) {
	waits, _ := s.waits.Get(parent)
	s.waits.Add(parent, append(waits, w))
}

// elicitationComplete closes the question of an error -32042 once the user has been to its URL.
func (s *session) elicitationComplete(c *message) {
	id := ids.Short(c.params().Get("elicitationId").Str)
	for _, op := range s.open {
		if i := slices.IndexFunc(op.questions, func(q *question) bool { return q.elicitation != nil && q.elicitation.id == id }); i >= 0 {
			op.place(c.Span)
			c.Attributes().PutStr(attr.Confidence, attr.Certain)
			q := op.questions[i]
			q.span.Attributes().PutStr(attr.ElicitationAction, completed)
			q.span.Attributes().PutInt(attr.LastLine, finding.LinesOf(c.Span).Last)
			op.waits = append(op.waits, wait{q.span.StartTimestamp().AsTime(), c.start(), true})
			s.emitQuestion(op, q, c.start(), attr.OK)
			op.questions = slices.Delete(op.questions, i, i+1)
			return
		}
	}
}

// describeQuestion puts on span what was asked, and what is wrong with asking it.
func (s *session) describeQuestion(span, subject ptrace.Span, q *question, carrier string, declared modes) (found []finding.Finding) {
	span.Attributes().PutStr(attr.QuestionCarrier, carrier)
	spans.PutStr(span.Attributes(), attr.QuestionFor, nameOf(subject))
	if q.elicitation == nil {
		return nil
	}
	q.elicitation.describe(span.Attributes())
	asked := finding.LinesOf(span).First
	for _, f := range q.elicitation.faults(declared) {
		found = append(found, *s.report(span, subject, f.rule, finding.Lines{First: asked, Last: asked}, f.predicate))
	}
	return found
}

// describeAnswer reports whether the answer settles the question, so that asking again is a fault.
func (s *session) describeAnswer(span, subject ptrace.Span, q *question, answer gjson.Result) bool {
	m := span.Attributes()
	switch q.method {
	case mcp.Sample:
		spans.PutStr(m, attr.SamplingModel, text.Name(answer.Get("model").Str))
		spans.PutStr(m, attr.SamplingStopReason, text.Name(answer.Get("stopReason").Str))
		return false // a model may be asked twice for two answers
	case mcp.ListRoots:
		m.PutInt(attr.RootCount, answer.Get("roots.#").Int())
		return true
	case mcp.Elicit:
		action := answer.Get("action").Str
		q.elicitation.describeAnswer(m, action, answer.Get("content"))
		misfit := q.elicitation.misfit(action, answer.Get("content"))
		// After an ambiguous retry, the answer may be to another form.
		if doubtful := q.key != "" && spans.Str(m, attr.Confidence) == attr.Ambiguous; misfit != "" && !doubtful {
			s.report(span, subject, ruleInvalidAnswer, finding.LinesOf(span), "got an answer that does not fit its form: "+misfit)
		}
		// Accepting a URL is only consent to open it.
		return action == accept && q.elicitation.mode == formMode && misfit == ""
	}
	return false
}
