// Package framespan carries the entries of a recording as spans.
package framespan

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel/attribute"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

const (
	// Name is the name of every frame span.
	Name = "mcpotel.frame"
	// Path is where a receiver takes frame spans. A stock OTLP endpoint refuses it.
	Path = "/mcpotel/v1/frames"
	// RoutingHeader holds the RoutingKey of all the frames in a request, for a load balancer to hash.
	RoutingHeader = "Mcpotel-Routing-Key"
)

// Resource describes a session, so that a collector can join it at any frame.
func Resource(s *recording.Session) []attribute.KeyValue {
	return []attribute.KeyValue{
		attribute.String(attr.ServiceName, text.Name(s.Start.Header.Label)),
		attribute.String(attr.Session, s.ID),
		attribute.String(attr.SessionStart, s.StartLine),
		attribute.String(attr.File, strings.ToValidUTF8(s.File, "\ufffd")),
	}
}

// Attributes describes an entry.
func Attributes(e *recording.Entry) [2]attribute.KeyValue {
	what := attribute.String(attr.FrameLine, e.Line)
	if e.Abandoned {
		what = attribute.Bool(attr.FrameAbandoned, true)
	} else if !e.IsFrame() {
		what = attribute.String(attr.FrameUnreadable, e.Unreadable)
	}
	return [2]attribute.KeyValue{what, attribute.Int64(attr.FirstLine, e.Number)}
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

// Time is the start and end of an entry's span.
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
			session, traceID = e.Session, TraceID(e.Session)
			rs := td.ResourceSpans().AppendEmpty()
			put(rs.Resource().Attributes(), Resource(session))
			ss := rs.ScopeSpans().AppendEmpty()
			ss.Scope().SetName(attr.Scope)
			out = ss.Spans()
		}
		span := out.AppendEmpty()
		span.SetName(Name)
		span.SetKind(ptrace.SpanKindInternal)
		span.SetTraceID(traceID)
		span.SetSpanID(SpanID(e))
		span.SetStartTimestamp(pcommon.NewTimestampFromTime(Time(e)))
		span.SetEndTimestamp(span.StartTimestamp())
		attributes := Attributes(e)
		put(span.Attributes(), attributes[:])
	}
	return td
}

func put(m pcommon.Map, attributes []attribute.KeyValue) {
	m.EnsureCapacity(len(attributes))
	for _, kv := range attributes {
		switch key := string(kv.Key); kv.Value.Type() {
		case attribute.INT64:
			m.PutInt(key, kv.Value.AsInt64())
		case attribute.BOOL:
			m.PutBool(key, kv.Value.AsBool())
		default:
			m.PutStr(key, kv.Value.AsString())
		}
	}
}

// Is reports whether span is a frame span.
func Is(span ptrace.Span) bool { return span.Name() == Name }

// Count is how many frame spans td has, sound or not.
func Count(td ptrace.Traces) (n int) {
	for _, span := range spans.All(td) {
		if Is(span) {
			n++
		}
	}
	return n
}

type parsedKey struct{}

// WithParsed offers Decode the entries that some frame spans were made from, to spare it parsing their lines again.
func WithParsed(ctx context.Context, entries []recording.Entry) context.Context {
	return context.WithValue(ctx, parsedKey{}, entries)
}

// Decode hands each frame span's entry to use, which must not keep the pointer.
// It passes over other spans, and returns what was wrong with the first malformed one.
func Decode(ctx context.Context, td ptrace.Traces, use func(*recording.Entry)) error {
	var (
		first   error
		from    pcommon.Map
		session *recording.Session
		e       recording.Entry
	)
	parsed, _ := ctx.Value(parsedKey{}).([]recording.Entry)
	for resource, span := range spans.All(td) {
		if !Is(span) {
			continue
		}
		var err error
		if session == nil || resource != from {
			from = resource
			session, err = recording.NewSession(spans.Str(from, attr.Session), spans.Str(from, attr.File), spans.Str(from, attr.SessionStart))
		}
		if err == nil {
			err = decode(&e, session, span.Attributes(), parsed)
		}
		parsed = parsed[min(1, len(parsed)):]
		if err == nil {
			use(&e)
		} else if first == nil {
			first = fmt.Errorf("frame span %s: %w", span.SpanID(), err)
		}
	}
	return first
}

func decode(e *recording.Entry, session *recording.Session, m pcommon.Map, parsed []recording.Entry) (err error) {
	*e = recording.Entry{Session: session, Number: spans.Int(m, attr.FirstLine), Line: spans.Str(m, attr.FrameLine)}
	if !e.IsFrame() {
		e.Unreadable, e.Abandoned = spans.Str(m, attr.FrameUnreadable), spans.Bool(m, attr.FrameAbandoned)
		if e.Unreadable == "" && !e.Abandoned || e.Number < 1 {
			return fmt.Errorf("no %s attribute", attr.FrameLine)
		}
		return nil
	}
	// A processor on the way may have changed the line, or removed others.
	if len(parsed) > 0 && parsed[0].Line == e.Line {
		e.Frame = parsed[0].Frame
	} else {
		e.Frame, err = frame.Parse(e.Line)
	}
	if err == nil && e.Frame.Session != session.ID {
		return errors.New("the frame is not this session's")
	}
	return err
}

// Collect returns the entries of the frame spans in td. editStart changes each session's start, wherever that is told.
func Collect(td ptrace.Traces, editStart func(*frame.Frame)) (entries []recording.Entry) {
	var edited *recording.Session
	_ = Decode(context.Background(), td, func(e *recording.Entry) { // mcp_call and jsonl warn of a malformed one
		if s := e.Session; s != edited && s.StartLine != "" {
			editStart(&s.Start)
			edited, s.StartLine = s, string(frame.Append(nil, &s.Start))
		}
		if e.Frame.Kind == frame.Start && e.Session.StartLine != "" {
			e.Frame, e.Line = e.Session.Start, e.Session.StartLine
		}
		entries = append(entries, *e)
	})
	return entries
}
