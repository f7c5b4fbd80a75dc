package mcplintprocessor

import (
	"context"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// remembered bounds each of a client's memories.
const remembered = 256

// linter keeps the table of sessions. It holds no span back, and sees each call when that ends.
type linter struct {
	config   *Config
	meter    *telemetry.Meter
	baseline toolset.Baseline

	mu       sync.Mutex
	sessions *simplelru.LRU[string, *session]
	tools    *shelf
	offers   *simplelru.LRU[offerKey, *offer]
}

// session is the clients of one shim.
type session struct {
	*linter
	source spans.Source
	// command is the server's command line or URL, and "" if the session's start was not seen.
	command string
	tally   finding.Tally
	clients *simplelru.LRU[int64, *client]
	// listed says that some client was given a list of tools, and called that one used a tool.
	listed, called bool
}

// client is what one client's later messages are judged by.
type client struct {
	*session
	lifecycle
	revisions
	history
	streams
	questions
	tasks
	transport
	listing
}

func newLinter(cfg *Config, own *telemetry.Meter) (l *linter, err error) {
	l = &linter{config: cfg, meter: own, tools: newShelf(cfg.MaxHeldBytes, own)}
	if cfg.Baseline != "" {
		if l.baseline, err = toolset.Load(cfg.Baseline); err != nil {
			return nil, err
		}
	}
	l.sessions, l.offers = newLRU[string, *session](cfg.MaxSessions), newLRU[offerKey, *offer](cfg.MaxSessions)
	return l, nil
}

func newLRU[K comparable, V any](size int) *simplelru.LRU[K, V] {
	lru, _ := simplelru.NewLRU[K, V](max(size, 1), nil) // fails only for a size below 1
	return lru
}

// remember adds to a map that starts afresh when it is full.
func remember[K comparable, V any](m *map[K]V, key K, value V) {
	if _, known := (*m)[key]; *m == nil || !known && len(*m) >= remembered {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func (l *linter) lint(_ context.Context, td ptrace.Traces) (ptrace.Traces, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for resource, span := range spans.All(td) {
		switch kind := spans.Str(span.Attributes(), attr.Kind); kind {
		case attr.KindStart, attr.KindEnd, attr.KindCall, attr.KindRound, attr.KindPoll, attr.KindIdlePoll, attr.KindLate,
			attr.KindNotification, attr.KindProgress, attr.KindHTTP, attr.KindExchange:
			if source := spans.SourceOf(resource); source.Session != "" && spans.Str(span.Attributes(), attr.Transcript) == "" {
				l.session(source).take(span, kind)
			}
		}
	}
	l.meter.Held(telemetry.Sessions, l.sessions.Len())
	l.meter.Held(telemetry.Bytes, l.tools.held)
	return td, nil
}

func (l *linter) session(source spans.Source) *session {
	s, known := l.sessions.Get(source.Session)
	if !known {
		source = spans.Source{Service: strings.Clone(source.Service), Session: strings.Clone(source.Session)}
		s = &session{linter: l, source: source, tally: finding.Tally{Scope: source.Session + "lint"}, clients: newLRU[int64, *client](l.config.MaxClients)}
		l.meter.Evicted(telemetry.Sessions, l.sessions.Add(source.Session, s))
	}
	return s
}

func (s *session) take(span ptrace.Span, kind string) {
	switch kind {
	case attr.KindStart:
		s.command = spans.Str(span.Attributes(), attr.Line)
	case attr.KindEnd:
		s.close(span)
	default:
		number := spans.Int(span.Attributes(), attr.Peer)
		cl, known := s.clients.Get(number)
		if !known {
			cl = &client{session: s}
			s.meter.Evicted(telemetry.Clients, s.clients.Add(number, cl))
		}
		cl.check(cl.read(span, kind))
	}
}

func (cl *client) check(c *call) {
	if c.status/100 == 3 { // the client sends it again
		return
	}
	if c.checkTokens(); mcp.IsRefusal(c.status) {
		c.noteCall()
		return
	}
	c.checkEnvelope()
	c.checkTransport()
	if c.method == "" {
		return
	}
	c.checkLifecycle()
	c.checkModern()
	c.checkStreams()
	c.checkHistory()
	c.checkQuestions()
	c.checkTasks()
	c.checkTools()
}

// close judges what can only be missed once the session is over.
func (s *session) close(span ptrace.Span) {
	ending := spans.Str(span.Attributes(), attr.Ending)
	for _, cl := range s.clients.Values() {
		end := cl.read(span, attr.KindEnd)
		if end.closeListing(); ending == attr.Exited || ending == attr.Abandoned {
			end.closeLifecycle()
			end.closeQuestions()
		}
	}
	(&client{session: s}).read(span, attr.KindEnd).closeDrift()
	s.sessions.Remove(s.source.Session)
}
