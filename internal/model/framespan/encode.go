package framespan

import (
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// traceIDOf is the same for all sessions of one client, so that routing by trace keeps them together.
func traceIDOf(s *recording.Session) [16]byte {
	return ids.Trace(Name, run.OfSession(s.ID, s.Start.Header).ID)
}

// RoutingKey is the trace id of a session's frame spans, in hex.
func RoutingKey(s *recording.Session) string { return pcommon.TraceID(traceIDOf(s)).String() }

// spanIDOf is the id of an entry's span.
func spanIDOf(e *recording.Entry) [8]byte {
	switch {
	case e.IsFrame():
		return ids.Span(e.Session.ID, e.Frame.Seq, Name)
	case e.Abandoned:
		return ids.Span(e.Session.ID, e.Number, attr.FrameAbandoned)
	default:
		return ids.Span(e.Session.ID, e.Number, attr.FrameUnreadable)
	}
}

// timeOf is the start and end of an entry's span. An entry that is no frame has no time, and takes its session's.
func timeOf(e *recording.Entry) time.Time {
	switch {
	case e.IsFrame():
		return e.Frame.Time
	case e.Session.StartLine != "":
		return e.Session.Start.Time
	default:
		return time.Unix(0, 0)
	}
}

// Encode makes a span for each entry.
func Encode(entries []recording.Entry) ptrace.Traces {
	td := ptrace.NewTraces()
	var (
		session *recording.Session
		traceID pcommon.TraceID
		out     ptrace.SpanSlice
	)
	for i := range entries {
		e := &entries[i]
		if e.Session != session {
			session = e.Session
			traceID = traceIDOf(session)
			out = appendResource(td, session)
		}
		fillSpan(out.AppendEmpty(), traceID, e)
	}
	return td
}

// appendResource adds a resource for a session, and returns the place for its spans.
func appendResource(td ptrace.Traces, session *recording.Session) ptrace.SpanSlice {
	rs := td.ResourceSpans().AppendEmpty()
	resource := rs.Resource().Attributes()
	resource.EnsureCapacity(4)
	resource.PutStr(attr.ServiceName, text.Name(session.Start.Header.Label))
	resource.PutStr(attr.Session, session.ID)
	resource.PutStr(attr.SessionStart, session.StartLine)
	resource.PutStr(attr.File, strings.ToValidUTF8(session.File, "\ufffd"))

	ss := rs.ScopeSpans().AppendEmpty()
	ss.Scope().SetName(attr.Scope)
	return ss.Spans()
}

func fillSpan(span ptrace.Span, traceID pcommon.TraceID, e *recording.Entry) {
	span.SetName(Name)
	span.SetKind(ptrace.SpanKindInternal)
	span.SetTraceID(traceID)
	span.SetSpanID(spanIDOf(e))

	at := pcommon.NewTimestampFromTime(timeOf(e))
	span.SetStartTimestamp(at)
	span.SetEndTimestamp(at)

	attributes := span.Attributes()
	attributes.EnsureCapacity(2)
	switch {
	case e.Abandoned:
		attributes.PutBool(attr.FrameAbandoned, true)
	case e.IsFrame():
		attributes.PutStr(attr.FrameLine, e.Line)
	default:
		attributes.PutStr(attr.FrameUnreadable, e.Unreadable)
	}
	attributes.PutInt(attr.FirstLine, e.Number)
}
