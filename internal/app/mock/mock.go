// Package mock serves a recording back as a server.
package mock

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// Options say what is served, and how.
type Options struct {
	// Server is the label to serve. It may be empty if the input has only one.
	Server string
	// Ignored are the arguments that are not compared.
	Ignored []jsonvalue.Path
	// Nearest answers a miss as the nearest request with the same method and name was answered.
	Nearest  bool
	Realtime bool
	// Note hears of all that is no protocol.
	Note func(format string, args ...any)
}

// Mock is a recording that is ready to be served.
type Mock struct {
	// Label is the recorded server's.
	Label string
	// Takes are the recorded requests and notifications of its clients.
	Takes []*recordedCall

	index
	opts   Options
	misses atomic.Int64

	// crashed gets the server's recorded end, when that is played.
	crashed   chan *crash
	dead      atomic.Bool
	scrubbing sync.Mutex
	scrubber  *redact.Scrubber
}

// Open reads the input once, and keeps only where its messages are.
func Open(in engine.Input, opts Options) (m *Mock, err error) {
	m = &Mock{opts: opts, crashed: make(chan *crash, 1)}
	m.ignored, m.scrubbed, m.samples = opts.Ignored, map[subject][]*recordedCall{}, map[subject][]*recordedCall{}
	if m.scrubber, err = redact.New(redact.Rules{}); err != nil {
		return nil, err
	}
	if m.recordedServer, err = load(in, opts.Server, m.add); err != nil {
		return nil, err
	}
	m.Label = m.label
	m.Takes = m.calls
	m.sort()
	if m.redacted > 0 {
		opts.Note("the recording has %s in which something was scrubbed, which will be served with its masks", text.Count(m.redacted, "answer"))
	}
	if m.cut > 0 {
		opts.Note("the recording has %s cut short or damaged, for which an error will be served", text.Count(m.cut, "answer"))
	}
	return m, nil
}

func (m *Mock) crash(exit *crash) {
	if !m.dead.Swap(true) {
		m.crashed <- exit
	}
}

// status is what the process should exit with, after a crash or without one.
func (m *Mock) status(exit *crash) int {
	if exit != nil {
		m.opts.Note("the recorded server ended here, with status %d", exit.Code)
		for _, line := range exit.Stderr {
			m.opts.Note("it had said: %s", m.scrub(nil, line))
		}
	}
	misses := m.misses.Load()
	if misses > 0 {
		m.opts.Note("the recording had no answer to %s", text.Count(misses, "request"))
	}
	if exit != nil && exit.Code != 0 {
		return exit.Code
	}
	return int(min(misses, 1))
}

func (m *Mock) scrub(path []string, raw string) string {
	m.scrubbing.Lock()
	defer m.scrubbing.Unlock()
	return m.scrubber.Within(path, raw)
}

// responder is where the messages about one request go.
type responder interface {
	// send takes what comes ahead of the answer, and reply the answer, with the HTTP status that suits it.
	send(raw string)
	reply(raw string, status int)
	// refuse ends the request with a recorded HTTP error, and abort by breaking its connection.
	refuse(id string, more *callDetails)
	abort()
	// pause says how long the play is about to wait, so that other requests need not.
	pause(time.Duration)
	// resume says that a message of the client's has ended that wait.
	resume()
}

// session is one client's place in the recording.
type session struct {
	*Mock
	// aside takes what belongs to no open request.
	aside    func(raw string)
	overHTTP bool

	mu        sync.Mutex
	positions map[*recordedCall]int // by the first of equal takes
	declared  gjson.Result
	// tokens gives the live progress token for a recorded one, as JSON.
	tokens  map[jsonrpc.ID]string
	open    map[jsonrpc.ID]*replay
	listens map[*recordedCall]*replay
	// asked holds the server's requests, by the id that they went out with. The play is nil unless it waits for the answer.
	asked map[jsonrpc.ID]*replay
}

func (m *Mock) newClient(aside func(string), overHTTP bool) *session {
	return &session{
		Mock: m, aside: aside, overHTTP: overHTTP, positions: map[*recordedCall]int{}, tokens: map[jsonrpc.ID]string{},
		open: map[jsonrpc.ID]*replay{}, listens: map[*recordedCall]*replay{}, asked: map[jsonrpc.ID]*replay{},
	}
}

// handle takes one message, and returns when all that it causes has been sent. It ends early if ctx does.
func (c *session) handle(ctx context.Context, m *jsonrpc.Message, out responder) {
	p := &replay{session: c, ctx: ctx, live: m, out: out, meta: m.Params.Get("_meta")}
	switch {
	case m.Kind == jsonrpc.Response:
		c.mu.Lock()
		defer c.mu.Unlock()
		if asker := c.asked[m.ID]; asker != nil {
			asker.out.resume()
			asker.answers <- m.Raw
			c.asked[m.ID] = nil
		}
	case m.Method == mcp.Cancelled:
		c.mu.Lock()
		defer c.mu.Unlock()
		if id := jsonrpc.IDOf(m.Params.Get("requestId")); id != "" && c.open[id] != nil {
			c.open[id].out.resume()
			c.open[id].cancel()
			delete(c.open, id)
		}
	default:
		if m.Method == mcp.Initialize {
			c.mu.Lock()
			c.declared = m.Params.Get("capabilities")
			c.mu.Unlock()
		}
		if takes := c.match(m); len(takes) > 0 {
			p.run(c.next(takes, p))
		} else if m.Kind == jsonrpc.Request && !p.standIn() {
			p.miss()
		}
	}
}

// next moves the client on among equal takes, and stays at the last.
func (c *session) next(takes []*recordedCall, p *replay) *recordedCall {
	// Each of these is passed over if there is any other.
	for _, unfit := range []func(*recordedCall) bool{
		func(t *recordedCall) bool { return t.modern != p.isModern() },
		func(t *recordedCall) bool { return t.ending == endHTTPError && !c.overHTTP },
		func(t *recordedCall) bool { return p.live.Method == mcp.Initialize && c.asksOtherVersion(t, p.live) },
	} {
		if slices.ContainsFunc(takes, unfit) && slices.ContainsFunc(takes, func(t *recordedCall) bool { return !unfit(t) }) {
			takes = slices.DeleteFunc(slices.Clone(takes), unfit)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	at := c.positions[takes[0]]
	if at+1 < len(takes) {
		c.positions[takes[0]]++
	}
	return takes[min(at, len(takes)-1)]
}

func (c *session) asksOtherVersion(t *recordedCall, live *jsonrpc.Message) bool {
	recorded, _ := c.read(t.request) // playing it reports that
	return recorded.Params.Get("protocolVersion").Str != live.Params.Get("protocolVersion").Str
}

func (p *replay) miss() {
	s, near := subjectOf(p.live), p.nearest(p.live)
	answers := p.opts.Nearest && near != nil && near.subject == s
	lines := []string{fmt.Sprintf("miss: %s %s was not recorded", s, text.Clip(p.scrub([]string{"params"}, p.essence(p.live)), 300))}
	if near != nil {
		verb := map[bool]string{false: "the nearest is", true: "answering as for the nearest,"}[answers]
		lines = append(lines, fmt.Sprintf("%s %s at %s:%d", verb, near.subject, p.File(near.take), near.take.line))
	}
	if near != nil && near.subject.method == s.method {
		lines = append(lines, p.differences(near)...)
	}
	if p.opts.Note("%s", strings.Join(lines, "\n")); answers {
		p.run(p.next(p.withKey(near.take.key), p))
		return
	}
	p.misses.Add(1)
	if p.knows(s.method) {
		p.fail(-32602, "mcpotel mock: the recording has no "+s.String()+" with these params")
	} else {
		p.fail(-32601, "mcpotel mock: the recording has no "+s.String())
	}
}

func (p *replay) differences(near *candidate) (lines []string) {
	scrubbed := func(essence string) any { return jsonvalue.Decode(p.scrub([]string{"params"}, essence)) }
	shown := jsonvalue.Comparison{Same: jsonvalue.Masked}
	shown.Compare(scrubbed(near.recorded), scrubbed(p.essence(p.live)))
	for _, d := range near.Shown(&shown) {
		if d.Before == d.After {
			lines = append(lines, "- "+d.Path+" differs")
		} else {
			lines = append(lines, fmt.Sprintf("- %s was %s, and is now %s", d.Path, d.Before, d.After))
		}
	}
	if more := near.Count - len(near.First); more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return lines
}

func errorReply(id string, code int, message string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, jsonvalue.Spell(message))
}

func (p *replay) fail(code int, message string) {
	status := http.StatusOK
	if code == -32601 && p.isModern() {
		status = http.StatusNotFound
	}
	p.out.reply(errorReply(p.id(), code, message), status)
}
