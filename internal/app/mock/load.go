package mock

// Loading looks at the input on both sides of mcp_call. From the frames that go in, it learns where
// each line is on disk. From the spans that come out, it learns which frames make a call and how that
// ended. A span names its frames by their sequence numbers, and so claims their lines.

import (
	"fmt"
	"slices"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

const (
	// crashStderrLines is how many lines of stderr a crash brings with it.
	crashStderrLines = 20
	// stdioClient is the client number of a stdio session's only client.
	stdioClient = 0
)

// loader builds a recordedServer from frames and spans.
type loader struct {
	server recordedServer
	store  *store
	index  *index

	sessions map[string]*recordedSession
	// clients are those of all sessions, in the order that they first spoke.
	clients []*recordedClient
}

// recordedSession is what the loader knows of one session of the input.
type recordedSession struct {
	file *string
	// unclaimed holds the lines with a message that no span has claimed yet, by their frame.
	unclaimed map[int64]messageLine
	// clients are by their number in the session.
	clients map[int64]*recordedClient
	// cancelled holds the calls that may still get a late reply, by their request's frame.
	cancelled map[int64]*recordedCall
	// stderr is the server's last few lines.
	stderr []string
	exit   *frame.Exit
}

// load reads the sessions of one server into a store and an index.
// Without a label, the input must have only one server.
func load(in engine.Input, label string, s *store, ix *index) (*recordedServer, error) {
	l := &loader{store: s, index: ix, sessions: map[string]*recordedSession{}}
	picker := &Picker{Label: label}
	in.Frames = l.tap(in.Frames, picker)

	if err := engine.Calls(in, l.addSpans); err != nil {
		return nil, err
	}
	if err := picker.Check(); err != nil {
		return nil, err
	}
	if err := s.finish(); err != nil {
		return nil, err
	}

	server := l.server
	server.label = picker.Label
	server.calls = l.allCalls()
	if len(server.calls) == 0 {
		return nil, fmt.Errorf("the input has no request to %s, so there is nothing to serve", picker.Label)
	}
	ix.finish(server.calls)
	return &server, nil
}

// tap narrows a source to the picked server, and shows the loader each frame on its way.
func (l *loader) tap(frames engine.Source, picker *Picker) engine.Source {
	return func(use func([]recording.Entry) error) error {
		return frames(func(batch []recording.Entry) error {
			batch = picker.Keep(batch)
			for i := range batch {
				if err := l.addFrame(&batch[i]); err != nil {
					return err
				}
			}
			return use(batch)
		})
	}
}

func (l *loader) addFrame(e *recording.Entry) error {
	s := l.sessionOf(e)
	f := &e.Frame
	switch f.Kind {
	case frame.Message:
		ref, err := l.store.addLine(e)
		if err != nil {
			return err
		}
		single := f.Embedded && f.Body[0] != '['
		s.unclaimed[f.Seq] = messageLine{ref: ref, single: single, redacted: f.Redacted}
	case frame.Stderr:
		s.stderr = append(s.stderr, text.Clip(f.Body, text.ExcerptSource))
		if len(s.stderr) > crashStderrLines {
			s.stderr = s.stderr[1:]
		}
	case frame.End:
		s.exit = f.Exit
	}
	return nil
}

func (l *loader) sessionOf(e *recording.Entry) *recordedSession {
	s := l.sessions[e.Session.ID]
	if s == nil {
		file := e.Session.File
		s = &recordedSession{
			file:      &file,
			unclaimed: map[int64]messageLine{},
			clients:   map[int64]*recordedClient{},
			cancelled: map[int64]*recordedCall{},
		}
		l.sessions[e.Session.ID] = s
	}
	return s
}

func (l *loader) clientOf(s *recordedSession, c call.Span) *recordedClient {
	client := s.clients[c.ClientNumber()]
	if client == nil {
		client = new(recordedClient)
		s.clients[c.ClientNumber()] = client
		l.clients = append(l.clients, client)
	}
	return client
}

func (l *loader) addSpans(td ptrace.Traces) error {
	for c := range call.All(td) {
		s := l.sessions[c.Session()]
		if s == nil {
			continue
		}
		if err := l.addSpan(s, c); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) addSpan(s *recordedSession, c call.Span) error {
	switch c.Kind() {
	case attr.KindCall, attr.KindNotification, attr.KindProgress:
		if c.Direction() == frame.ToServer {
			return l.addCall(s, c)
		}
		return l.addServerMessage(s, c)
	case attr.KindLate:
		return l.addLateReply(s, c)
	case attr.KindEnd:
		s.end(c)
	case attr.KindNoise:
		delete(s.unclaimed, c.FirstFrame())
	case attr.KindOrphan:
		s.release(c.FirstFrame())
	}
	return nil
}

// claim returns where a message of a frame is. raw is its text, or "" if it was not recorded whole.
func (l *loader) claim(s *recordedSession, seq int64, raw string) (messageRef, error) {
	line, found := s.unclaimed[seq]
	s.release(seq)
	if raw == "" || !found {
		return messageRef{}, nil
	}
	return l.store.locate(line, raw)
}

// release forgets the line of a frame, unless that may hold more messages.
func (s *recordedSession) release(seq int64) {
	if s.unclaimed[seq].single {
		delete(s.unclaimed, seq)
	}
}

// end takes the span of the session's end.
func (s *recordedSession) end(c call.Span) {
	client := s.clients[stdioClient]
	if client != nil && c.ErrorType() == attr.ServerExit && !s.exit.InputClosed {
		client.crash = s.crash()
	}
	clear(s.unclaimed)
	clear(s.cancelled)
}

func (s *recordedSession) crash() *crash { return &crash{exitCode: s.exit.Code, stderr: s.stderr} }

// allCalls ends the loading, and returns the calls of all clients in order of time.
func (l *loader) allCalls() []*recordedCall {
	var calls []*recordedCall
	for _, client := range l.clients {
		client.attach()
		calls = append(calls, client.calls...)
	}
	slices.SortStableFunc(calls, func(a, b *recordedCall) int { return a.start.AsTime().Compare(b.start.AsTime()) })
	return calls
}
