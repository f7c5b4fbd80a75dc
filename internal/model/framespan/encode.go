package framespan

import (
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel/attribute"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Resource is the attributes of the resource of a session's frame spans.
func Resource(s *recording.Session) []attribute.KeyValue {
	return []attribute.KeyValue{
		attribute.String(attr.ServiceName, text.Name(s.Start.Header.Label)),
		attribute.String(attr.Session, s.ID),
		attribute.String(attr.SessionStart, s.StartLine),
		attribute.String(attr.File, strings.ToValidUTF8(s.File, "\ufffd")),
	}
}

// Attributes are those of an entry's span: its content and its line number. An array needs no allocation.
func Attributes(e *recording.Entry) [2]attribute.KeyValue {
	var content attribute.KeyValue
	switch {
	case e.Abandoned:
		content = attribute.Bool(attr.FrameAbandoned, true)
	case e.IsFrame():
		content = attribute.String(attr.FrameLine, e.Line)
	default:
		content = attribute.String(attr.FrameUnreadable, e.Unreadable)
	}
	return [2]attribute.KeyValue{content, attribute.Int64(attr.FirstLine, e.Number)}
}

// TraceID is the same for all sessions of one client, so that routing by trace keeps them together.
func TraceID(s *recording.Session) [16]byte {
	return ids.Trace(Name, run.OfSession(s.ID, s.Start.Header).ID)
}

// RoutingKey is the TraceID in hex.
func RoutingKey(s *recording.Session) string { return pcommon.TraceID(TraceID(s)).String() }

// SpanID is the id of an entry's span.
func SpanID(e *recording.Entry) [8]byte {
	switch {
	case e.IsFrame():
		return ids.Span(e.Session.ID, e.Frame.Seq, Name)
	case e.Abandoned:
		return ids.Span(e.Session.ID, e.Number, attr.FrameAbandoned)
	default:
		return ids.Span(e.Session.ID, e.Number, attr.FrameUnreadable)
	}
}

// Time is the start and end of an entry's span. An entry that is no frame has no time, and takes its session's.
func Time(e *recording.Entry) time.Time {
	switch {
	case e.IsFrame():
		return e.Frame.Time
	case e.Session.StartLine != "":
		return e.Session.Start.Time
	default:
		return time.Unix(0, 0)
	}
}

// Encode makes the spans that a shipper would send for entries.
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
			traceID = TraceID(session)
			out = appendResource(td, session)
		}
		fillSpan(out.AppendEmpty(), traceID, e)
	}
	return td
}

// appendResource adds a resource for a session, and returns the place for its spans.
func appendResource(td ptrace.Traces, session *recording.Session) ptrace.SpanSlice {
	rs := td.ResourceSpans().AppendEmpty()
	put(rs.Resource().Attributes(), Resource(session))

	ss := rs.ScopeSpans().AppendEmpty()
	ss.Scope().SetName(attr.Scope)
	return ss.Spans()
}

func fillSpan(span ptrace.Span, traceID pcommon.TraceID, e *recording.Entry) {
	span.SetName(Name)
	span.SetKind(ptrace.SpanKindInternal)
	span.SetTraceID(traceID)
	span.SetSpanID(SpanID(e))

	at := pcommon.NewTimestampFromTime(Time(e))
	span.SetStartTimestamp(at)
	span.SetEndTimestamp(at)

	attributes := Attributes(e)
	put(span.Attributes(), attributes[:])
}

// put copies attributes of the SDK into pdata.
func put(m pcommon.Map, attributes []attribute.KeyValue) {
	m.EnsureCapacity(len(attributes))
	for _, kv := range attributes {
		key := string(kv.Key)
		switch kv.Value.Type() {
		case attribute.INT64:
			m.PutInt(key, kv.Value.AsInt64())
		case attribute.BOOL:
			m.PutBool(key, kv.Value.AsBool())
		default:
			m.PutStr(key, kv.Value.AsString())
		}
	}
}
