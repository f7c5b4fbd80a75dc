package mcpcallprocessor

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// closeExchange ends the calls that an exchange leaves without a reply, unless one may come by another way.
func (s *session) closeExchange(x *exchange, end *frame.HTTP, at moment) {
	x.endHandshake()
	for _, c := range x.openCalls() {
		s.endByExchange(c, x, end, at)
	}
	if len(x.calls) == 0 {
		s.exchangeSpan(x, end, at)
	}
	if x.isSSESession || x.request.Method == http.MethodDelete && x.status()/100 == 2 && x.request.MCPSession != "" {
		for c := front(&s.client.calls.open); c != nil; c = front(&s.client.calls.open) {
			s.giveUpOn(c, at, "was never answered; the MCP session ended "+c.elapsed(at)+" after the request")
			s.client.calls.forget(c)
		}
	}
}

func (s *session) endByExchange(c *callState, x *exchange, end *frame.HTTP, at moment) {
	lines := finding.Lines{First: c.at.line, Last: at.line}
	switch status := x.status(); {
	case end.By == frame.ByProxy:
		s.unreachable(s.finish(c, at, attr.Error), x, end, lines)
	case status >= 400:
		s.refuse(c, x, at)
	case status >= 300:
		// The client sends it again, and that is the call.
		span := s.finish(c, at, attr.Redirected)
		span.Attributes().PutStr(attr.Kind, attr.KindHTTP)
		span.Attributes().Remove(attr.Operation)
		s.noteRedirect(span, x, lines)
	case end.Undecoded != "":
		s.tally.Say(ruleUndecoded, end.Undecoded, c.tool(), lines, "", func() string {
			return fmt.Sprintf("the reply to %s was forwarded, but not decoded: its Content-Encoding is %s", c.subjectWithID(), text.Name(end.Undecoded))
		}).Attach(s.finish(c, at, attr.Unknown))
	case status == http.StatusAccepted && s.client.mcpSession != "", x.resumable && s.client.mcpSession != "" && c.method != mcp.Listen:
		return
	case c.method == mcp.Listen && end.Error == "":
		s.finish(c, at, attr.OK)
	case end.By == frame.ByClient:
		s.cancelCall(c, at, "the client closed the connection")
		return
	case end.Error != "":
		span := s.finish(c, at, attr.Error)
		spans.Fail(span, attr.ConnectionLost, text.Excerpt(end.Error))
		finding.FailedCall{Tally: &s.tally, Span: span, Lines: lines}.Report("because", "the connection to the server broke: "+text.Excerpt(end.Error))
	default:
		s.giveUpOn(c, at, fmt.Sprintf("got %s%s, but no reply in it", statusPhrase(status), x.contentPhrase()))
	}
	s.client.calls.forget(c)
}

func statusPhrase(status int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
}

func (x *exchange) contentPhrase() string {
	if x.response == nil || x.response.Headers.Get("Content-Type") == "" {
		return ""
	}
	mediaType, _, _ := strings.Cut(x.response.Headers.Get("Content-Type"), ";")
	return " with " + text.Name(mediaType)
}

// giveUpOn ends a call that will get no reply.
func (s *session) giveUpOn(c *callState, at moment, story string) {
	switch {
	case !s.sawAllSince(c):
		s.finish(c, at, attr.Unknown)
	case c.method == mcp.Listen:
		s.finish(c, at, attr.OK)
	default:
		span := s.finish(c, at, attr.Unanswered)
		f := waitFinding(finding.Unanswered, c, at, story)
		spans.Fail(span, attr.Unanswered, f.Message)
		f.Attach(span)
	}
}

func (s *session) unreachable(span ptrace.Span, x *exchange, end *frame.HTTP, lines finding.Lines) {
	spans.Fail(span, attr.Unreachable, text.Excerpt(end.Error))
	s.tally.Say(ruleUnreachable, s.client.run.ID, "", lines, "", func() string {
		return fmt.Sprintf("%s gave no response, so the client got a 502: %s", text.Name(x.url.Host), text.Excerpt(end.Error))
	}).Attach(span)
}

func (s *session) noteRedirect(span ptrace.Span, x *exchange, lines finding.Lines) {
	if x.response.Leaves {
		s.bypassFinding(lines, x.response.Headers.Get("Location")).Attach(span)
	}
}

// refuse ends a call by the status of its exchange, or by the JSON-RPC error that came with that.
func (s *session) refuse(c *callState, x *exchange, at moment) {
	if x.body != nil && !mcp.IsRefusal(x.status()) && !s.lostSession(x) && !x.isRebuff(c) {
		line := jsonrpc.Read(x.body, s.config.MaxDepth)
		if messages := credibleMessages(&line, x.body, x.bodyAt); len(messages) == 1 && line.Flaw == jsonrpc.Sound && messages[0].Version.Exists() && messages[0].Error.IsObject() {
			messages[0].ID = c.id
			s.answer(c, &messages[0])
			return
		}
	}
	span := s.finish(c, at, attr.Error)
	s.failByStatus(span, x, finding.Lines{First: c.at.line, Last: at.line}, c.method != mcp.Discover)
	for f := range finding.On(span.Attributes(), span) {
		if x.isRebuff(c) && f.Rule == finding.CallError.ID {
			s.client.refusedInitialize = &f
		}
	}
	s.withdrawHung(c, span, at, "was refused after "+c.elapsed(at))
}

// isRebuff reports whether a client might go on to try HTTP+SSE.
func (x *exchange) isRebuff(c *callState) bool {
	return c.method == mcp.Initialize && (x.status() == http.StatusNotFound || x.status() == http.StatusMethodNotAllowed ||
		x.status() == http.StatusBadRequest && (x.body == nil || !strings.Contains(x.body.Body, `"jsonrpc"`)))
}

func (s *session) lostSession(x *exchange) bool {
	return x.status() == http.StatusNotFound && x.request.MCPSession != ""
}

// failByStatus leaves the finding for a 401 or 403 to mcp_auth.
func (s *session) failByStatus(span ptrace.Span, x *exchange, lines finding.Lines, report bool) {
	phrase, said := statusPhrase(x.status()), ""
	spans.Fail(span, strconv.Itoa(x.status()), phrase)
	if x.body != nil {
		said = strings.ToValidUTF8(x.body.Body, "\ufffd")
	}
	if span.Attributes().PutStr(attr.ErrorText, strings.TrimSpace(phrase+"\n"+said)); !report || mcp.IsRefusal(x.status()) {
		return
	}
	if s.lostSession(x) {
		phrase += ": the server no longer knows the MCP session, and the client must initialize again"
	}
	finding.FailedCall{Tally: &s.tally, Span: span, Lines: lines}.ReportWithSample("with", phrase, said)
}

// exchangeSpan tells of an exchange that held no request.
func (s *session) exchangeSpan(x *exchange, end *frame.HTTP, at moment) {
	kind := attr.KindHTTP
	if x.hasClientMessage && x.status()/100 == 2 { // the span of its message says all
		kind = attr.KindExchange
	}
	p := s.placeInRun(noHostIDs, x.at.time)
	if s.client.latestPlace.fromCaller {
		p = s.client.latestPlace.under(s.client.latestPlace.parent)
	}
	span := s.newSpan(kind, p, x.at, at)
	span.SetName(text.Name(cmp.Or(strings.TrimSpace(x.request.Method+" "+x.url.Path), "HTTP")))
	span.SetSpanID(s.spanID(x.at, attr.KindHTTP))
	span.SetKind(ptrace.SpanKindClient)
	m, lines := span.Attributes(), finding.Lines{First: x.at.line, Last: at.line}
	x.putTransport(m)
	x.putRequestAndStatus(m)
	m.PutStr(attr.Direction, string(frame.ToServer))
	m.PutStr(attr.Outcome, attr.OK)
	switch status := x.status(); {
	case end.By == frame.ByProxy:
		m.PutStr(attr.Outcome, attr.Error)
		s.unreachable(span, x, end, lines)
	case status == 0:
		m.PutStr(attr.Outcome, attr.Cancelled)
	case status >= 400 && (x.hasClientMessage || status >= 500 || mcp.IsRefusal(status)):
		m.PutStr(attr.Outcome, attr.Error)
		s.failByStatus(span, x, lines, true)
	case status >= 400:
		m.PutStr(attr.Outcome, attr.Declined) // as is usual for a stream, a DELETE or metadata
	case status >= 300:
		if m.PutStr(attr.Outcome, attr.Redirected); x.hasClientMessage {
			s.noteRedirect(span, x, lines)
		}
	case x.isMetadata() && x.body != nil && !x.body.Cut:
		m.PutStr(attr.Target, s.header.Target)
		m.PutStr(attr.Metadata, strings.ToValidUTF8(x.body.Body, "\ufffd"))
	}
}
