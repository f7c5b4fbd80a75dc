package mcpcallprocessor

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const (
	// Replies whose requests may still come by another route are kept, up to these limits.
	maxStrays    = 256
	maxStraySize = 64 << 10

	// A shorter task id is no secret, and could match other text.
	minSecretID = 8
)

func (s *session) takeReply(m *message) {
	c := s.exchange.callAnsweredBy(m)
	if c == nil && m.ID != "" {
		c = s.client.calls.find(m.dir.Reverse(), m.ID, m.at.seq)
	} else if only := s.client.calls.onlyWorking(); c == nil && only != nil && only.corrupt && only.dir != m.dir && m.Error.Exists() {
		c = only // a parse error cannot name the request that caused it
	}
	if c == nil {
		s.takeOrphan(m)
		return
	}
	s.answer(c, m)
}

func (s *session) answer(c *callState, m *message) {
	lines := finding.Lines{First: c.at.line, Last: m.at.line}
	s.client.calls.forget(c)
	var span ptrace.Span
	if c.isOpen() {
		if c.method == mcp.Initialize && m.Result.Exists() {
			s.client.negotiatedVersion = text.Name(m.Result.Get("protocolVersion").Str)
			c.version = s.client.negotiatedVersion
		}
		outcome := outcomeOf(c, m)
		if span = s.finish(c, m.at, outcome); outcome == attr.Error {
			s.reportError(c, m, span, lines)
		} else if c.method == mcp.CallTool && m.whole() && m.Result.Exists() {
			span.Attributes().PutStr(attr.ToolResult, m.Result.Raw)
		}
		s.withdrawHung(c, span, m.at, "was answered after "+c.elapsed(m.at))
	} else {
		span = s.lateResult(c, m, lines)
	}

	putResponse(span, m)
	if x := s.exchange; x != nil && x.request.Method == http.MethodGet {
		spans.PutTrue(span.Attributes(), attr.ReplyAstray, !x.resumes() && !x.isSSESession)
	}
	if f := s.flawFinding(m, c); f != nil {
		f.Attach(span)
	}
	if m.ID != c.id && m.ID != "" {
		s.tally.Say(ruleIDType, string(m.dir), "", lines, "", func() string {
			change := fmt.Sprintf("changed type from %s to %s", c.id.Type(), m.ID.Type())
			if c.id.Type() == m.ID.Type() {
				change = "changed its digits"
			}
			return fmt.Sprintf("%s was answered with id %s: the id %s, so a strict %s waits for ever; echo the id as it came",
				c.subjectWithID(), text.Clip(string(m.ID), 64), change, c.dir.Sender())
		}).Attach(span)
	}
}

func outcomeOf(c *callState, m *message) string {
	switch {
	case m.Error.Exists(), c.method == mcp.CallTool && mcp.IsToolError(m.Result):
		return attr.Error
	case m.Broken || !m.Result.Exists():
		return attr.Unknown
	default:
		return attr.OK
	}
}

func putResponse(span ptrace.Span, m *message) {
	span.Attributes().PutInt(attr.ResponseSize, m.size)
	if span.Attributes().PutInt(attr.ReplyFrame, m.at.seq); m.exchange != 0 {
		span.Attributes().PutInt(attr.ReplyExchange, m.exchange)
	}
	if m.whole() {
		span.Attributes().PutStr(attr.Response, m.Raw)
	}
}

func (s *session) reportError(c *callState, m *message, span ptrace.Span, lines finding.Lines) {
	failed := finding.FailedCall{Tally: &s.tally, Span: span, Lines: lines}
	if !m.Error.Exists() {
		finding.SetToolError(span)
		failed.ReportToolError(m.Result)
		return
	}
	rpcError := m.Error
	if len(c.taskID) >= minSecretID { // servers repeat it in "task not found"
		rpcError = gjson.Parse(strings.ReplaceAll(rpcError.Raw, c.taskID, secret.Mask))
	}
	code, phrase := finding.SetRPCError(span, rpcError)
	// These refusals are how the two sides find a common revision, or ask the user to open a link.
	if c.method != mcp.Discover && code != mcp.CodeUnsupportedVersion && code != mcp.CodeElicitationRequired {
		failed.Report("with", phrase)
	}
}

func (s *session) lateResult(c *callState, m *message, lines finding.Lines) ptrace.Span {
	span := s.childSpan(c, attr.KindLate, "late result: ", m.at, m.at)
	span.Attributes().PutStr(attr.Outcome, outcomeOf(c, m))
	// An error after a cancellation is how some SDKs acknowledge it.
	if c.method != mcp.Listen && c.method != mcp.Discover && outcomeOf(c, m) != attr.Error {
		s.tally.Say(ruleLate, c.place.run.ID+c.name(), c.tool(), lines, "", func() string {
			return fmt.Sprintf("%s was answered %s after it was cancelled, so its work was done and its result not used",
				c.subjectWithID(), text.Duration(m.at.time.Sub(c.cancelledAt)))
		}).Attach(span)
	}
	return span
}

func (s *session) takeOrphan(m *message) {
	span := s.internalSpan(attr.KindOrphan, m.at)
	span.Attributes().PutStr(attr.Direction, string(m.dir))
	putResponse(span, m)
	sender := m.dir.Sender()
	var f *finding.Finding
	switch {
	case m.ID == "" && m.Error.Exists():
		_, phrase := finding.SetRPCError(span, m.Error)
		f = s.tally.Say(finding.CallError, sender, "", m.at.lines(), phrase, func() string {
			return fmt.Sprintf("the %s refused a message that it could not identify, with %s", sender, phrase)
		})
	case m.line.Flaw != jsonrpc.Sound:
		f = s.flawFinding(m, nil)
	case !s.partial() && s.evicted == 0:
		f = s.tally.Say(ruleOrphan, sender, "", m.at.lines(), "", func() string {
			return fmt.Sprintf("the %s answered id %s, which no open request has", sender, cmp.Or(text.Clip(string(m.ID), 64), "null"))
		})
	case s.seen.Missing() > 0 && len(s.earlyReplies) < maxStrays && m.size <= maxStraySize:
		s.earlyReplies = append(s.earlyReplies, m)
	}
	if f != nil {
		s.attachToInternal(span, m.at, f)
	}
}

// claimEarlyReply pairs a request with a reply that overtook it on the way here.
func (s *session) claimEarlyReply(c *callState) {
	i := slices.IndexFunc(s.earlyReplies, func(m *message) bool { return m.ID == c.id && m.dir != c.dir && m.at.seq > c.at.seq })
	if i >= 0 {
		m := s.earlyReplies[i]
		s.earlyReplies = slices.Delete(s.earlyReplies, i, i+1)
		s.answer(c, m)
	}
}

// reportEarlyReplies gives up on the requests that went to an earlier collector. The reply is all that a backend may see of such a call.
func (s *session) reportEarlyReplies() {
	if !s.joinedLate() {
		return
	}
	for _, m := range s.earlyReplies {
		span := s.internalSpan(attr.KindOrphan, m.at)
		span.Attributes().PutStr(attr.RequestID, text.Name(m.ID.Text()))
		span.Attributes().PutStr(attr.Direction, string(m.dir))
		if m.Error.Exists() {
			finding.SetRPCError(span, m.Error)
		} else if mcp.IsToolError(m.Result) {
			finding.SetToolError(span)
		}
		s.attachToInternal(span, m.at, s.tally.Say(finding.Partial, m.dir.Sender(), "", m.at.lines(), "", func() string {
			return fmt.Sprintf("the %s answered a request that was sent before the analysis began", m.dir.Sender())
		}))
	}
	s.earlyReplies = nil
}
