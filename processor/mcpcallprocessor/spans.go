package mcpcallprocessor

import (
	"cmp"
	"strconv"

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

func (s *session) spanID(at moment, role string) pcommon.SpanID {
	return ids.Span(s.source.Session, at.seq, role+strconv.Itoa(at.index))
}

// newSpan has what all spans of a session have.
func (s *session) newSpan(kind string, p placement, from, to moment) ptrace.Span {
	span := s.out.Add(s.source)
	span.SetKind(ptrace.SpanKindInternal)
	span.SetTraceID(p.trace)
	span.SetParentSpanID(p.parent)
	span.TraceState().FromRaw(p.traceState)
	spans.SetTimes(span, from.time, to.time)
	m := span.Attributes()
	m.EnsureCapacity(28)
	m.PutStr(attr.Kind, kind)
	p.run.Put(m)
	spans.PutStr(m, attr.Client, s.client.name)
	m.PutInt(attr.FirstLine, from.line)
	m.PutInt(attr.LastLine, to.line)
	if kind != attr.KindEnd && kind != attr.KindTick && kind != attr.KindUnreadable {
		m.PutInt(attr.FirstFrame, from.seq)
	}
	if p.inCall {
		m.PutBool(attr.InCall, true)
		m.PutInt(attr.CallFrame, p.callFrame)
	}
	if excerpt := s.header.Excerpt; excerpt != nil && excerpt.Warnings == nil {
		m.PutBool(attr.Excerpt, true)
	} else if excerpt != nil {
		spans.PutStrings(m, attr.Excerpt, append([]string{""}, excerpt.Warnings...))
	}
	if s.client.number != 0 {
		m.PutInt(attr.Peer, s.client.number)
	}
	spans.PutTrue(m, attr.OnStream, s.client.usesSSE)
	spans.PutTrue(m, attr.EventReused, s.exchange != nil && s.exchange.eventReused)
	spans.PutTrue(m, attr.CallerTrace, p.fromCaller)
	spans.PutTrue(m, attr.Partial, s.partial())
	if !attr.Internal(kind) {
		s.extendRoot(p, from.time)
		s.extendRoot(p, to.time)
	}
	return span
}

// noteNames are what a backend shows for an internal span that carries a finding.
var noteNames = map[string]string{
	attr.KindStart:      "session start",
	attr.KindEnd:        "session end",
	attr.KindTick:       "tick",
	attr.KindStderr:     "stderr",
	attr.KindNoise:      "noise",
	attr.KindOrphan:     "reply without a request",
	attr.KindUnreadable: "unreadable line",
	attr.KindExchange:   "stream",
}

// internalSpan is an internal span for what belongs to no call.
func (s *session) internalSpan(kind string, at moment) ptrace.Span {
	span := s.newSpan(kind, s.placeInRun(noHostIDs, at.time), at, at)
	span.SetName(noteNames[kind])
	span.SetSpanID(s.spanID(at, kind))
	return span
}

// attachToInternal gives a note a finding. A backend will then see the note, so its trace needs a root.
func (s *session) attachToInternal(span ptrace.Span, at moment, f *finding.Finding) {
	f.Attach(span)
	s.extendRoot(s.placeInRun(noHostIDs, at.time), at.time)
}

// childSpan is a child of a call, for news that cannot wait for the call's own span or comes after it.
func (s *session) childSpan(c *callState, kind, prefix string, from, to moment) ptrace.Span {
	span := s.newSpan(kind, c.childPlacement(), from, to)
	span.SetName(prefix + c.name())
	span.SetSpanID(s.spanID(c.at, kind))
	m := span.Attributes()
	m.PutStr(attr.Direction, string(c.dir))
	m.PutStr(attr.RequestID, text.Name(c.id.Text()))
	spans.PutStr(m, attr.Tool, c.tool())
	return span
}

// finish closes a call and returns its span.
func (s *session) finish(c *callState, at moment, outcome string) ptrace.Span {
	s.client.calls.close(c, at.time)
	span := s.callSpan(c, attr.KindCall, at)
	s.unholdRoot(c, at.time)
	span.Attributes().PutStr(attr.Outcome, outcome)
	s.heldBytes -= len(c.request)
	c.request, c.arguments, c.events = "", "", nil
	return span
}

// callSpan follows the MCP conventions. The observer times the peer as a sender does, hence the client kind.
func (s *session) callSpan(c *callState, kind string, end moment) ptrace.Span {
	span := s.newSpan(kind, c.place, c.at, end)
	span.SetName(c.name())
	span.SetSpanID(c.spanID)
	span.SetKind(ptrace.SpanKindClient)

	m := span.Attributes()
	m.PutStr(attr.Method, c.method)
	m.PutStr(attr.Direction, string(c.dir))
	if c.id != "" {
		m.PutStr(attr.RequestID, text.Name(c.id.Text()))
	}
	if c.exchange != nil {
		c.exchange.describe(m, c.dir == frame.ToServer)
	} else if s.header.Transport == frame.Stdio {
		m.PutStr(attr.Transport, "pipe")
	}
	spans.PutStr(m, attr.ProtocolVersion, c.version)
	spans.PutStr(m, attr.JSONRPCVersion, c.jsonrpcVersion)
	spans.PutStr(m, attr.ResourceURI, c.uri)
	spans.PutStr(m, attr.Conversation, cmp.Or(c.place.host.Conversation, text.Name(s.header.Conversation)))
	spans.PutStr(m, attr.Turn, c.place.host.Turn)
	if c.method == mcp.GetPrompt {
		spans.PutStr(m, attr.Prompt, c.target)
	} else if c.method == mcp.CallTool && kind == attr.KindCall {
		m.PutStr(attr.Operation, attr.ExecuteTool)
		spans.PutStr(m, attr.Tool, c.target)
		spans.PutStr(m, attr.ToolCallID, c.place.host.ToolCall)
		spans.PutStr(m, attr.ToolArguments, c.arguments)
	}

	m.PutInt(attr.RequestSize, c.size)
	spans.PutStr(m, attr.Request, c.request)
	spans.PutStr(m, attr.RequestDigest, c.digest)
	spans.PutTrue(m, attr.Batch, c.batch)
	spans.PutTrue(m, attr.Hung, c.hung)
	spans.PutTrue(m, attr.Partial, c.backfilled)
	spans.PutStr(m, attr.Confidence, c.place.confidence)
	if mcp.IsQuestion(c.method) {
		spans.PutStr(m, attr.QuestionFor, c.place.during)
	}
	if !c.askedUserAt.IsZero() {
		m.PutInt(attr.QuestionOpenSince, c.askedUserAt.UnixNano())
	}
	if c.progressCount > 0 {
		m.PutInt(attr.ProgressCount, c.progressCount)
	}
	for _, e := range c.events {
		putEvent(span, e)
	}
	if ambient := c.httpContext(); ambient.IsValid() && pcommon.SpanID(ambient.SpanID()) != c.place.parent {
		link := span.Links().AppendEmpty()
		link.SetTraceID(pcommon.TraceID(ambient.TraceID()))
		link.SetSpanID(pcommon.SpanID(ambient.SpanID()))
	}
	if c.flaw != nil {
		c.flaw.Attach(span)
	}
	return span
}

func putEvent(span ptrace.Span, e event) {
	out := span.Events().AppendEmpty()
	out.SetName(e.name)
	out.SetTimestamp(pcommon.NewTimestampFromTime(e.time))
	spans.PutStr(out.Attributes(), attr.Text, e.text)
	if e.name == attr.ProgressEvent {
		out.Attributes().PutDouble(attr.Progress, e.value)
	}
	if e.total != 0 {
		out.Attributes().PutDouble(attr.ProgressTotal, e.total)
	}
}
