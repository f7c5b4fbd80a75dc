package transcript

import (
	"cmp"
	"strconv"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// place is a span that others go under.
type place struct {
	trace pcommon.TraceID
	span  pcommon.SpanID
}

// agent is the main agent of a transcript, or a subagent.
type agent struct {
	// id is "" for the main one.
	id, name string
	// launch is the call that started a subagent, where that is known.
	launch      place
	turn        *turn
	compactions int64
	// active is when it last did or heard something.
	active moment
	// moves counts its prompts and responses, which tell that it went on without a result.
	moves int
}

// turn is all that an agent did about one prompt. It gets a span only if anything goes under it.
type turn struct {
	place
	id         string
	parent     pcommon.SpanID
	start, end moment
	tokens     int64
	used, told bool
}

func (r *Reader) addAgent(id string) *agent {
	a := &agent{id: text.Name(id), launch: r.history.launches[keyOf(id)], active: r.now}
	r.agents = append(r.agents, a)
	return a
}

// startTurn names a turn by its line where the transcript gives it no id.
func (r *Reader) startTurn(a *agent, id string) {
	r.closeTurn(a)
	id = text.Name(cmp.Or(id, r.session+"-"+strconv.FormatInt(r.now.line, 10)))
	t := &turn{id: id, start: r.now, end: r.now}
	if t.trace, t.parent = a.launch.trace, a.launch.span; t.trace.IsEmpty() {
		t.trace = r.run.TurnTrace(id + a.id)
	}
	t.span = ids.Span(r.session+a.id, r.now.line, attr.KindTurn)
	a.turn, a.active = t, r.now
	a.moves++
}

// current is the agent's turn. A transcript may start in the middle of one.
func (r *Reader) current(a *agent) *turn {
	if a.turn == nil {
		r.startTurn(a, "")
	}
	return a.turn
}

func (r *Reader) closeTurns() {
	for _, a := range r.agents {
		r.closeTurn(a)
	}
}

func (r *Reader) closeTurn(a *agent) {
	t := a.turn
	if t == nil || !t.used || t.told {
		return
	}
	t.told = true
	span := r.newSpan(r.id.Agent, attr.KindTurn, place{t.trace, t.parent}, t.start, t.end)
	span.SetSpanID(t.span)
	span.SetName(attr.InvokeAgent + " " + r.id.Agent)
	if a.id != "" {
		span.SetName(attr.InvokeAgent + " " + cmp.Or(a.name, "subagent"))
	}
	m := span.Attributes()
	m.PutStr(attr.Operation, attr.InvokeAgent)
	if a.put(m, t); r.metered {
		m.PutInt(attr.Tokens, t.tokens)
	}
}

func (a *agent) put(m pcommon.Map, t *turn) {
	spans.PutStr(m, attr.AgentID, a.id)
	spans.PutStr(m, attr.AgentName, a.name)
	m.PutStr(attr.Turn, t.id)
}

// newSpan has what all spans of a transcript have.
func (r *Reader) newSpan(service, kind string, under place, from, to moment) ptrace.Span {
	span := r.out.Add(spans.Source{Service: service, Session: r.session, File: r.file})
	span.SetKind(ptrace.SpanKindInternal)
	span.SetTraceID(under.trace)
	span.SetParentSpanID(under.span)
	spans.SetTimes(span, from.time, to.time)
	m := span.Attributes()
	m.EnsureCapacity(24)
	m.PutStr(attr.Kind, kind)
	r.run.Put(m)
	m.PutStr(attr.Conversation, r.id.Conversation)
	m.PutStr(attr.Transcript, r.session)
	m.PutStr(attr.Client, r.id.Agent)
	spans.PutStr(m, attr.Project, r.project)
	m.PutInt(attr.FirstLine, min(from.line, to.line))
	m.PutInt(attr.LastLine, max(from.line, to.line))
	return span
}

// spanIn adds a span to a turn.
func (r *Reader) spanIn(a *agent, t *turn, service, kind string, from, to moment) ptrace.Span {
	span := r.newSpan(service, kind, t.place, from, to)
	a.put(span.Attributes(), t)
	if t.used = true; !to.time.Before(t.end.time) {
		t.end = moment{to.time, max(to.line, t.end.line)}
	}
	return span
}

// note is an internal span for what belongs to no call.
func (r *Reader) note(kind, name string, at moment) ptrace.Span {
	under := place{trace: r.run.TurnTrace(r.session)}
	if len(r.agents) > 0 && r.agents[0].turn != nil && r.agents[0].turn.used {
		under = r.agents[0].turn.place
	}
	span := r.newSpan(r.id.Agent, kind, under, at, at)
	span.SetName(name)
	span.SetSpanID(ids.Span(r.session, at.line, name))
	return span
}

// response is one answer of the model.
type response struct {
	id, model string
	turn      *turn
	from, to  moment
	tokens    run.Tokens
}

func (r *Reader) startResponse(a *agent, id string) *response {
	t := r.current(a)
	a.moves++
	return &response{id: text.Name(id), turn: t, from: moment{a.active.time, r.now.line}, to: r.now}
}

func (r *Reader) modelSpan(a *agent, t *turn, from, to moment) ptrace.Span {
	span := r.spanIn(a, t, r.id.Agent, attr.KindModel, from, to)
	span.SetKind(ptrace.SpanKindClient)
	span.SetName(attr.Chat)
	span.SetSpanID(ids.Span(r.session, to.line, attr.KindModel))
	span.Attributes().PutStr(attr.Operation, attr.Chat)
	return span
}

// charge makes the span that carries what a response spent.
func (r *Reader) charge(a *agent, resp *response, spent run.Tokens) {
	span := r.modelSpan(a, resp.turn, resp.from, resp.to)
	m := span.Attributes()
	if resp.model != "" {
		span.SetName(attr.Chat + " " + resp.model)
		m.PutStr(attr.Model, resp.model)
	}
	spans.PutStr(m, attr.ResponseID, resp.id)
	spent.Put(m)
	resp.turn.tokens += spent.Total()
}

var (
	ruleAPIError = finding.Define(finding.Rule{
		ID:       "call.api_error",
		Severity: finding.Warn,
		Doc:      "A request to the model failed.",
	})
	ruleAPIRetry = finding.Define(finding.Rule{
		ID:       "call.api_retry",
		Severity: finding.Info,
		Doc:      "A request to the model failed and was retried.",
	})
)

// apiError tells of a request to the model that failed, for good or until its retry.
func (r *Reader) apiError(a *agent, retried bool, said string) {
	rule, errorType, message := ruleAPIError, attr.APIError, "a request to the model failed"
	if retried {
		rule, errorType, message = ruleAPIRetry, attr.APIRetry, "a request to the model failed and was retried"
	}
	span := r.modelSpan(a, r.current(a), r.now, r.now)
	span.SetSpanID(ids.Span(r.session, r.now.line, errorType))
	span.Attributes().PutStr(attr.Outcome, attr.Error)
	spans.Fail(span, errorType, text.Excerpt(said))
	r.tally.Say(rule, "", "", r.now.lines(), said, func() string { return message }).Attach(span)
}
