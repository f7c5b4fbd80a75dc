package timeline

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// addSpan makes a row of a span, or hands what it found up to the operation that it is part of.
func (t *Timeline) addSpan(s *session, resource pcommon.Map, span ptrace.Span) {
	m := span.Attributes()
	kind, below := spans.Str(m, attr.Kind), cmp.Or(s.below[span.SpanID()], new(parts))
	delete(s.below, span.SpanID())
	findings := slices.AppendSeq(below.findings, finding.On(resource, span))
	above := func() *parts {
		if s.below[span.ParentSpanID()] == nil {
			s.below[span.ParentSpanID()] = new(parts)
		}
		return s.below[span.ParentSpanID()]
	}

	isElicitation := spans.Str(m, attr.ElicitationMode) != "" && kind != attr.KindRound
	isPart := slices.Contains([]string{attr.KindRound, attr.KindQuestion, attr.KindPoll, attr.KindIdlePoll, attr.KindHung}, kind)
	isNews := kind == attr.KindHung || kind == attr.KindRound && spans.Str(m, attr.Outcome) == attr.InputRequired || spans.Str(m, attr.Outcome) == attr.TaskCreated
	request, response := spans.Str(m, attr.Request), spans.Str(m, attr.Response)
	exchange := Exchange{t.payload(request), t.payload(response)}
	transcribed := isTranscribed(m)
	if response == "" && spans.Int(m, attr.HTTPStatus) != 0 {
		exchange.Response = t.textPayload(spans.Str(m, attr.ErrorText) + spans.Str(m, attr.Metadata))
	}
	if transcribed {
		exchange = Exchange{t.textPayload(spans.Str(m, attr.ToolArguments)), t.textPayload(spans.Str(m, attr.ToolResult) + spans.Str(m, attr.ErrorText))}
	}
	switch {
	case transcribed && len(findings) == 0 && (kind == attr.KindModel || kind == attr.KindEnd):
		return
	case t.options.View == Elicitations && !isElicitation, kind == attr.KindTick, (kind == attr.KindProgress || kind == attr.KindExchange) && len(findings) == 0:
		return
	case t.options.View == Operations && isPart && (!t.options.Live || !isNews):
		if len(findings) > 0 {
			above().findings = append(above().findings, findings...)
		}
		if exchange.Request != nil && kind != attr.KindIdlePoll {
			above().exchanges = append(above().exchanges, exchange)
		}
		if t.options.Steps {
			above().steps = append(append(above().steps, below.steps...), t.step(resource, span))
		}
		return
	}

	row := spanRow(resource, span)
	if row.transcribed = transcribed; transcribed && kind == attr.KindCall {
		row.Name = spans.Str(m, attr.Tool)
	} else if kind == attr.KindTurn {
		row.Name, row.Tokens, row.Duration = "turn", spans.Int(m, attr.Tokens), new(spans.Millis(spans.Duration(span)))
	} else if kind == attr.KindRound {
		row.Name = callName(m) + " (" + span.Name() + ")"
	}
	if isElicitation {
		row.Elicitation = t.readElicitation(m)
	}
	if t.options.View == Operations {
		row.Declared = slices.Concat(declaredIn(request, row.method), declaredIn(response, row.method))
	}
	row.Exchange, row.Parts, row.Steps = exchange, below.exchanges, below.steps
	t.give(row, findings)
	t.rows = append(t.rows, row)
}

func (t *Timeline) step(resource pcommon.Map, span ptrace.Span) *Row {
	row := spanRow(resource, span)
	if row.Duration = new(spans.Millis(spans.Duration(span))); row.Kind == attr.KindQuestion && spans.Str(span.Attributes(), attr.ElicitationMode) != "" {
		row.Elicitation = t.readElicitation(span.Attributes())
	}
	return row
}

func callName(m pcommon.Map) string {
	return strings.TrimSpace(spans.Str(m, attr.Method) + " " + spans.Str(m, attr.Tool) + spans.Str(m, attr.Prompt))
}

func spanRow(resource pcommon.Map, span ptrace.Span) *Row {
	m, source := span.Attributes(), spans.SourceOf(resource)
	row := &Row{
		Span: span.SpanID(), Time: span.StartTimestamp().AsTime(), Server: source.Service, Session: source.Session, File: source.File, Lines: finding.LinesOf(span),
		Client: spans.Int(m, attr.Peer), Run: spans.Str(m, attr.RunID), Trace: span.TraceID().String(), Kind: spans.Str(m, attr.Kind),
		Direction: spans.Str(m, attr.Direction), ID: spans.Str(m, attr.RequestID), Name: span.Name(), method: spans.Str(m, attr.Method),
		Text: text.Excerpt(spans.Str(m, attr.Line)), Rounds: spans.Int(m, attr.Rounds), Confidence: spans.Str(m, attr.Confidence),
		TaskStatus: spans.Str(m, attr.TaskStatus), Polls: spans.Int(m, attr.TaskPolls), Agent: cmp.Or(spans.Str(m, attr.AgentName), spans.Str(m, attr.AgentID)),
	}
	row.setOutcome(span)
	if _, split := m.Get(attr.ServerTime); split {
		row.Split = &Split{spans.Float(m, attr.ServerTime), spans.Float(m, attr.UserTime), spans.Float(m, attr.ClientTime)}
	}
	return row
}

func (r *Row) setOutcome(span ptrace.Span) {
	m := span.Attributes()
	r.HTTPStatus = spans.Int(m, attr.HTTPStatus)
	if r.Status = spans.Str(m, attr.Outcome); r.Status == attr.Error {
		r.ErrorType = spans.Str(m, attr.ErrorType)
	}
	if kind := spans.Str(m, attr.Kind); r.Status != "" && kind != attr.KindLate || kind == attr.KindHung {
		r.Duration = new(spans.Millis(spans.Duration(span)))
	}
}

func (t *Timeline) readElicitation(m pcommon.Map) *Elicitation {
	e := &Elicitation{
		For: spans.Str(m, attr.QuestionFor), Carrier: spans.Str(m, attr.QuestionCarrier), Mode: spans.Str(m, attr.ElicitationMode), Message: spans.Str(m, attr.ElicitationMessage),
		URL: spans.Str(m, attr.ElicitationURL), Host: spans.Str(m, attr.ElicitationHost), Action: spans.Str(m, attr.ElicitationAction),
	}
	types, required, filled := spans.Strings(m, attr.ElicitationTypes), spans.Strings(m, attr.ElicitationRequired), spans.Strings(m, attr.ElicitationFilled)
	for i, name := range spans.Strings(m, attr.ElicitationFields) {
		e.Fields = append(e.Fields, Field{name, types[i], slices.Contains(required, name), slices.Contains(filled, name)})
	}
	if answer := spans.Str(m, attr.Answer); answer != "" && t.options.Answers {
		e.Answer = json.RawMessage(answer)
	}
	return e
}
