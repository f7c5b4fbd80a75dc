package mock

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// lastWords is how many lines of stderr a crash brings with it.
const lastWords = 20

// indexer hears of each take as it is found, with its request, and may give it a Key.
type indexer func(take *recordedCall, request *jsonrpc.Message)

// loader has mcp_call pair the frames, and keeps where they are.
type loader struct {
	*recordedServer
	index    indexer
	sessions map[string]*recordedSession
	channels int
	exits    map[int]*crash
}

type recordedSession struct {
	file int
	// lines holds the messages that no span has claimed yet, by their frame.
	lines    map[int64]messageLine
	channels map[int64]int
	// cancelled holds the takes that may still get a late answer.
	cancelled map[int64]*recordedCall
	stderr    []string
	exit      *frame.Exit
}

// load indexes the sessions of one server. Without a label, the input must have only one.
func load(in engine.Input, label string, index indexer) (*recordedServer, error) {
	l := &loader{recordedServer: &recordedServer{store: newStore()}, index: index, sessions: map[string]*recordedSession{}, exits: map[int]*crash{}}
	picker, frames := &Picker{Label: label}, in.Frames
	in.Frames = func(use func([]recording.Entry) error) error {
		return frames(func(batch []recording.Entry) error {
			batch = picker.Keep(batch)
			for i := range batch {
				if err := l.note(&batch[i]); err != nil {
					return err
				}
			}
			return use(batch)
		})
	}
	err := engine.Calls(in, l.add)
	for _, next := range []func() error{picker.Check, l.finish} {
		if err == nil {
			err = next()
		}
	}
	if l.label = picker.Label; err == nil && len(l.calls) == 0 {
		err = fmt.Errorf("the input has no request to %s, so there is nothing to serve", l.label)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	l.settle(l.exits)
	return l.recordedServer, nil
}

func (l *loader) note(e *recording.Entry) error {
	s := l.sessions[e.Session.ID]
	if s == nil {
		s = &recordedSession{file: len(l.files), lines: map[int64]messageLine{}, channels: map[int64]int{}, cancelled: map[int64]*recordedCall{}}
		l.sessions[e.Session.ID], l.files = s, append(l.files, e.Session.File)
	}
	switch f := &e.Frame; f.Kind {
	case frame.Message:
		ref, err := l.addLine(e)
		s.lines[f.Seq] = messageLine{ref: ref, single: f.Embedded && f.Body[0] != '[', redacted: f.Redacted}
		return err
	case frame.Stderr:
		s.stderr = append(s.stderr[max(0, len(s.stderr)+1-lastWords):], text.Clip(f.Body, text.ExcerptSource))
	case frame.End:
		s.exit = f.Exit
	}
	return nil
}

// claim returns where a message of a frame is.
func (l *loader) claim(s *recordedSession, seq int64, raw string) (messageRef, error) {
	line, found := s.lines[seq]
	if line.single {
		delete(s.lines, seq)
	}
	if raw == "" || !found {
		return messageRef{}, nil
	}
	return l.locate(line, raw)
}

func (l *loader) add(td ptrace.Traces) error {
	for resource, span := range spans.All(td) {
		s, m := l.sessions[spans.Str(resource, attr.Session)], span.Attributes()
		if s == nil {
			continue
		}
		var err error
		switch kind := spans.Str(m, attr.Kind); {
		case kind == attr.KindEnd:
			l.end(s, m)
		case kind == attr.KindLate:
			if take := s.cancelled[spans.Int(m, attr.CallFrame)]; take != nil {
				take.ending, take.duration = endLate, span.EndTimestamp().AsTime().Sub(pcommon.Timestamp(take.at).AsTime())
				err = l.answer(s, take, m)
			}
		case kind != attr.KindCall && kind != attr.KindNotification && kind != attr.KindProgress:
			delete(s.lines, spans.Int(m, attr.FirstFrame))
		case spans.Str(m, attr.Direction) == string(frame.ToServer):
			err = l.addTake(s, span, kind == attr.KindCall)
		default:
			err = l.addEvent(s, span, kind == attr.KindCall)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) channel(s *recordedSession, m pcommon.Map) int {
	client := spans.Int(m, attr.Peer)
	if s.channels[client] == 0 {
		l.channels++
		s.channels[client] = l.channels
	}
	return s.channels[client]
}

func (l *loader) addTake(s *recordedSession, span ptrace.Span, isRequest bool) (err error) {
	m := span.Attributes()
	request, first, outcome := jsonrpc.Parse(spans.Str(m, attr.Request)), spans.Int(m, attr.FirstFrame), spans.Str(m, attr.Outcome)
	take := &recordedCall{
		duration: spans.Duration(span), line: spans.Int(m, attr.FirstLine), modern: spans.Str(m, attr.ProtocolVersion) >= mcp.Modern, ending: endHung,
		at: int64(span.StartTimestamp()), first: first, channel: l.channel(s, m), file: s.file,
	}
	take.request, err = l.claim(s, first, request.Raw)
	_, answered := m.Get(attr.ReplyFrame)
	switch cause := spans.Str(m, attr.ErrorType); {
	case err != nil || !take.request.exists() || request.Method == mcp.Cancelled || request.Method == mcp.Progress:
		return err
	case !isRequest:
		take.ending = endNotified
	case answered:
		take.ending, err = endAnswered, l.answer(s, take, m)
		if !take.reply.exists() {
			take.ending = endDamaged
		}
	case outcome == attr.Unknown || outcome == attr.Evicted: // the answer is lost, which is no hang
		return nil
	case cause == attr.ServerExit:
		take.ending = endCrashed
		l.exits[take.channel] = &crash{s.exit.Code, s.stderr, false}
	case cause == attr.ConnectionLost:
		take.ending = endDisconnected
	case cause == attr.Unreachable:
		take.ending, take.more().Status = endHTTPError, http.StatusBadGateway
	case spans.Int(m, attr.HTTPStatus) >= http.StatusBadRequest:
		take.ending = endHTTPError
	case outcome == attr.Unanswered && spans.Int(m, attr.HTTPStatus) == http.StatusOK && !strings.Contains(spans.Str(m, attr.HTTPResponse), "text/event-stream"):
		take.ending = endDamaged // such as a login page
		l.cut++
	case outcome == attr.Cancelled:
		s.cancelled[first] = take
	}
	if status := spans.Int(m, attr.HTTPStatus); status >= http.StatusBadRequest && isRequest {
		take.refuse(int(status), m)
	}
	l.index(take, &request)
	l.calls = append(l.calls, take)
	return err
}

func (l *loader) answer(s *recordedSession, take *recordedCall, m pcommon.Map) (err error) {
	last := spans.Int(m, attr.ReplyFrame)
	if s.lines[last].redacted {
		l.redacted++
	}
	take.last = last
	if take.reply, err = l.claim(s, last, spans.Str(m, attr.Response)); !take.reply.exists() {
		l.cut++
	}
	return err
}

func (t *recordedCall) refuse(status int, m pcommon.Map) {
	more := t.more()
	_, body, _ := strings.Cut(spans.Str(m, attr.ErrorText), "\n")
	more.Status, more.Body, more.Headers = status, strings.Clone(body), http.Header{}
	if f, err := frame.Parse(spans.Str(m, attr.HTTPResponse)); err == nil && f.HTTP != nil {
		for _, name := range []string{"Www-Authenticate", "Retry-After", "Content-Type"} {
			more.Headers[name] = f.HTTP.Headers[name]
		}
	}
}

func (l *loader) addEvent(s *recordedSession, span ptrace.Span, isRequest bool) (err error) {
	m := span.Attributes()
	raw, first := spans.Str(m, attr.Request), spans.Int(m, attr.FirstFrame)
	e := &serverMessage{at: int64(span.StartTimestamp()), channel: l.channel(s, m), frame: first, asks: isRequest}
	switch method := spans.Str(m, attr.Method); {
	case spans.Str(m, attr.AboutMethod) == mcp.Listen:
		e.owner, e.subscribed = spans.Int(m, attr.AboutFrame), method != mcp.Subscribed
	case method != mcp.Cancelled && spans.Str(m, attr.AboutMethod) != "" && !mcp.IsQuestion(spans.Str(m, attr.AboutMethod)):
		e.owner = spans.Int(m, attr.AboutFrame)
	default:
		e.owner = spans.Int(m, attr.CallFrame)
	}
	if e.Message, err = l.claim(s, first, raw); err != nil || !e.Message.exists() || !gjson.Valid(raw) {
		return err
	}
	e.Answer, err = l.claim(s, spans.Int(m, attr.ReplyFrame), spans.Str(m, attr.Response))
	l.serverMessages = append(l.serverMessages, e)
	return err
}

func (l *loader) end(s *recordedSession, m pcommon.Map) {
	if spans.Str(m, attr.ErrorType) == attr.ServerExit && s.channels[0] != 0 && !s.exit.InputClosed {
		l.exits[s.channels[0]] = &crash{s.exit.Code, s.stderr, false}
	}
	clear(s.lines)
	clear(s.cancelled)
}

// Picker keeps the frames of one server.
type Picker struct {
	// Label is the one that was asked for, or else the first that comes.
	Label  string
	given  bool
	labels []string
}

// Keep drops the entries of other servers.
func (p *Picker) Keep(batch []recording.Entry) []recording.Entry {
	return slices.DeleteFunc(slices.Clone(batch), func(e recording.Entry) bool {
		label := e.Session.Start.Header.Label
		if p.labels == nil {
			if p.given = p.Label != ""; !p.given {
				p.Label = label
			}
		}
		if !slices.Contains(p.labels, label) {
			p.labels = append(p.labels, label)
		}
		return label != p.Label
	})
}

// Check fails unless it was plain which server was meant.
func (p *Picker) Check() error {
	all := text.Clip(strings.Join(slices.Sorted(slices.Values(p.labels)), ", "), 400)
	switch {
	case !p.given && len(p.labels) > 1:
		return fmt.Errorf("the input has %d servers; pick one with --server: %s", len(p.labels), all)
	case !slices.Contains(p.labels, p.Label):
		return fmt.Errorf("the input has no server %q; it has %s", p.Label, all)
	}
	return nil
}
