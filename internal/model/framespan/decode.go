package framespan

import (
	"context"
	"errors"
	"fmt"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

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
