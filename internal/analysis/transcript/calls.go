package transcript

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var (
	ruleRunning = finding.Define(finding.Rule{
		ID:       "call.unanswered",
		Severity: finding.Info,
		Doc:      "A transcript ends with the call open, so it may be running or awaiting approval.",
	})
	ruleOrphan = finding.Define(finding.Rule{
		ID:       "call.orphan",
		Severity: finding.Info,
		Doc:      "A result in a transcript names no call, which is common there.",
	})
)

// toolCall is a tool call that the model made.
type toolCall struct {
	key key
	id  string
	// server is set for an MCP tool.
	server, tool, arguments string

	agent       *agent
	response    *response
	at          moment
	moves       int
	compactions int64
	interrupted bool
	// failure is what a line other than the result said went wrong.
	failure string
}

// result is what a call got back.
type result struct {
	at   moment
	text string
	// errorType is set if the call failed.
	errorType string
	// subagent is the id of the one that the call started.
	subagent string
}

// splitName takes a name such as mcp__server__tool apart. Either part may hold single underscores.
func splitName(name string) (server, tool string) {
	if server, tool, ok := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__"); ok && server != "" && tool != "" {
		return text.Name(server), text.Name(tool)
	}
	return "", text.Name(cmp.Or(name, "unknown"))
}

// openCall adds a call that is new to the history.
func (r *Reader) openCall(a *agent, resp *response, k key, id, name, arguments string) {
	c := &toolCall{key: k, id: text.Name(id), arguments: strings.Clone(strings.ToValidUTF8(arguments, "\ufffd")),
		agent: a, response: resp, at: r.now, moves: a.moves, compactions: a.compactions}
	c.server, c.tool = splitName(name)
	r.open[k], a.active = c, r.now
}

// answer returns the call that res ends, if that is open. The caller finishes it.
func (r *Reader) answer(k key, res *result) *toolCall {
	c := r.open[k]
	if _, known := r.history.seen[k]; !known {
		r.early[k] = res
	}
	if delete(r.open, k); c != nil && r.now.time.After(c.agent.active.time) {
		c.agent.active = r.now
	}
	return c
}

// answerEarly pairs a call that was just opened with a result that came before it.
func (r *Reader) answerEarly(k key) (*toolCall, *result) {
	res := r.early[k]
	if res == nil {
		return nil, nil
	}
	delete(r.early, k)
	return r.answer(k, res), res
}

func (c *toolCall) place(r *Reader) place {
	return place{c.response.turn.trace, ids.Span(r.session+c.id, 0, attr.KindCall)}
}

func (r *Reader) callSpan(c *toolCall, end moment, outcome string) ptrace.Span {
	span := r.spanIn(c.agent, c.response.turn, cmp.Or(c.server, r.id.Agent), attr.KindCall, c.at, end)
	span.SetName(attr.ExecuteTool + " " + c.tool)
	span.SetSpanID(c.place(r).span)
	m := span.Attributes()
	m.PutStr(attr.Operation, attr.ExecuteTool)
	m.PutStr(attr.Tool, c.tool)
	m.PutStr(attr.ToolCallID, c.id)
	m.PutStr(attr.Outcome, outcome)
	m.PutStr(attr.ToolArguments, c.arguments)
	m.PutInt(attr.RequestSize, int64(len(c.arguments)))
	spans.PutStr(m, attr.ResponseID, c.response.id)
	if c.server != "" {
		m.PutStr(attr.Method, mcp.CallTool)
	}
	if tokens := c.response.tokens.Total(); tokens > 0 {
		m.PutInt(attr.Tokens, tokens)
	}
	if c.compactions > 0 {
		m.PutInt(attr.Compactions, c.compactions)
	}
	return span
}

func (r *Reader) finish(c *toolCall, res *result) {
	if res.subagent != "" {
		r.history.launches[keyOf(res.subagent)] = c.place(r)
	}
	if res.errorType == "" && c.failure != "" {
		res.errorType, res.text = attr.ToolError, cmp.Or(res.text, c.failure)
	}
	outcome, payload := attr.OK, attr.ToolResult
	if res.errorType != "" {
		outcome, payload = attr.Error, attr.ErrorText
	}
	span := r.callSpan(c, res.at, outcome)
	span.Attributes().PutStr(payload, strings.ToValidUTF8(res.text, "\ufffd"))
	span.Attributes().PutInt(attr.ResponseSize, int64(len(res.text)))
	if res.errorType == "" {
		return
	}
	spans.Fail(span, res.errorType, "")
	failed := finding.FailedCall{Tally: &r.tally, Span: span, Lines: finding.LinesOf(span), Server: c.server}
	if cause, notItsFault := causes[res.errorType]; notItsFault {
		failed.ReportCause(cause, res.text)
	} else {
		failed.ReportText(res.text)
	}
}

// causes word the errors that are not the tool's.
var causes = map[string]string{
	attr.UserRefused:      "was refused by the user",
	attr.NotPermitted:     "was not permitted to run",
	attr.SiblingCancelled: "was cancelled because a call beside it failed",
}

func (r *Reader) interrupt(a *agent) {
	for _, c := range r.open {
		c.interrupted = c.interrupted || c.agent == a && c.moves == a.moves
	}
}

// closeCalls ends the calls that their agents went on without and, if all is set, those that may still be running.
func (r *Reader) closeCalls(all bool) {
	for _, c := range slices.SortedFunc(maps.Values(r.open), func(a, b *toolCall) int {
		return cmp.Or(cmp.Compare(a.at.line, b.at.line), strings.Compare(a.id, b.id))
	}) {
		rule, story := finding.Unanswered, "has no result in the transcript, though the conversation went on"
		switch {
		case c.interrupted:
			story = "had no result when the user interrupted it"
		case c.moves != c.agent.moves:
		case !all:
			continue
		default:
			rule, story = ruleRunning, "has no result yet; the transcript ends there, so it may be running or awaiting approval"
		}
		delete(r.open, c.key)
		span := r.callSpan(c, c.at, attr.Unanswered)
		f := rule.Once(r.session+c.id, c.tool, c.at.lines(), c.tool+" "+story)
		if f.Attach(span); rule == finding.Unanswered {
			spans.Fail(span, attr.Unanswered, f.Message)
		}
	}
}

func (r *Reader) closeOrphans() {
	for _, res := range slices.SortedFunc(maps.Values(r.early), func(a, b *result) int { return cmp.Compare(a.at.line, b.at.line) }) {
		f := r.tally.Add(ruleOrphan, "", "", res.at.lines(), res.text)
		f.Message = fmt.Sprintf("the transcript has %s without a call", text.Count(f.Count, "result"))
		f.Attach(r.note(attr.KindOrphan, "result without a call", res.at))
	}
	clear(r.early)
}
