package mock

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// responder is how a transport sends the messages about one live request.
type responder interface {
	// send sends a message ahead of the reply.
	send(raw string)
	// reply sends the reply. status is the HTTP status that suits it.
	reply(raw string, status int)
	// replyHTTPError ends the request with a recorded HTTP error. id is the request's, as JSON.
	replyHTTPError(id string, e httpError)
	// disconnect ends the request by breaking its connection.
	disconnect()

	// pause says that the replay is about to wait for up to d, so that later requests can go ahead.
	pause(d time.Duration)
	// resume says that a message of the client's has ended that wait.
	resume()
}

// session is one live client's position in the recording, and its open requests.
type session struct {
	mock *Mock
	// notify sends a message that belongs to no open request.
	notify   func(raw string)
	overHTTP bool

	mu sync.Mutex
	// positions says which of some equal calls is next. They go by the first of them.
	positions map[*recordedCall]int
	// capabilities are those that the client declared in initialize.
	capabilities gjson.Result
	// progressTokens has the live token, as JSON, for a recorded one.
	progressTokens map[jsonrpc.ID]string
	// open has the requests that the client can cancel, by their live id.
	open map[jsonrpc.ID]*replay
	// subscriptions has the live subscription for a recorded one.
	subscriptions map[*recordedCall]*replay
	// asked has each id that a request to the client has used, with the replay that waits for its answer, or nil.
	asked map[jsonrpc.ID]*replay
}

func (m *Mock) newSession(notify func(raw string)) *session {
	return &session{
		mock:           m,
		notify:         notify,
		positions:      map[*recordedCall]int{},
		progressTokens: map[jsonrpc.ID]string{},
		open:           map[jsonrpc.ID]*replay{},
		subscriptions:  map[*recordedCall]*replay{},
		asked:          map[jsonrpc.ID]*replay{},
	}
}

// handle takes one message of the client's, and returns when all that it causes has been sent.
// It ends early if ctx does.
func (s *session) handle(ctx context.Context, m *jsonrpc.Message, out responder) {
	switch {
	case m.Kind == jsonrpc.Response:
		s.deliverAnswer(m)
	case m.Method == mcp.Cancelled:
		s.cancel(jsonrpc.IDOf(m.Params.Get("requestId")))
	default:
		s.serve(ctx, m, out)
	}
}

func (s *session) serve(ctx context.Context, m *jsonrpc.Message, out responder) {
	if m.Method == mcp.Initialize {
		s.declare(m.Params.Get("capabilities"))
	}

	r := newReplay(ctx, s, m, out)
	matches := s.mock.index.match(m)
	if m.Kind == jsonrpc.Notification {
		// The replay of a request would send a reply, which has no id to go to.
		matches = slices.DeleteFunc(slices.Clone(matches), func(c *recordedCall) bool { return c.ending != endNotified })
	}
	if len(matches) > 0 {
		r.run(s.next(matches, r))
		return
	}
	if m.Kind != jsonrpc.Request {
		return
	}
	if answered := r.answerByDefault(); !answered {
		r.miss()
	}
}

// next returns the session's next one of some equal calls. After the last, it is the last again.
func (s *session) next(calls []*recordedCall, r *replay) *recordedCall {
	calls = prefer(calls, func(c *recordedCall) bool { return c.modern == r.isModern() })
	if !s.overHTTP {
		calls = prefer(calls, func(c *recordedCall) bool { return c.ending != endHTTPError })
	}
	if r.live.Method == mcp.Initialize {
		calls = prefer(calls, r.asksSameVersion)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(calls) - 1
	position := s.positions[calls[0]]
	if position < last {
		s.positions[calls[0]]++
	}
	return calls[min(position, last)]
}

// prefer returns the calls that fit or, if none does, all of them.
func prefer(calls []*recordedCall, fits func(*recordedCall) bool) []*recordedCall {
	unfit := func(c *recordedCall) bool { return !fits(c) }
	isMixed := slices.ContainsFunc(calls, unfit) && slices.ContainsFunc(calls, fits)
	if !isMixed {
		return calls
	}
	return slices.DeleteFunc(slices.Clone(calls), unfit)
}

func (s *session) declare(capabilities gjson.Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.capabilities = capabilities
}

func (s *session) hasCapability(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.capabilities.Get(name).Exists()
}

func (s *session) addOpen(r *replay) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[r.live.ID] = r
}

func (s *session) removeOpen(r *replay) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[r.live.ID] == r { // a later request may have used the id again
		delete(s.open, r.live.ID)
	}
}

// cancel stops the replay of an open request.
func (s *session) cancel(id jsonrpc.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.open[id]
	if id == "" || r == nil {
		return
	}
	r.out.resume()
	r.cancel()
	delete(s.open, id)
}

func (s *session) setProgressToken(recorded jsonrpc.ID, live string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progressTokens[recorded] = live
}

func (s *session) progressToken(recorded jsonrpc.ID) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.progressTokens[recorded]
}

func (s *session) addSubscription(recorded *recordedCall, r *replay) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subscriptions[recorded] = r
}

func (s *session) removeSubscription(recorded *recordedCall, r *replay) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.subscriptions[recorded] == r { // a later subscription may have matched the same call
		delete(s.subscriptions, recorded)
	}
}

func (s *session) subscription(recorded *recordedCall) *replay {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.subscriptions[recorded]
}

// reserveID returns the id for a request to the client: the recorded one, unless that has been used.
func (s *session) reserveID(recorded jsonrpc.ID) jsonrpc.ID {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := recorded
	if _, used := s.asked[id]; used {
		id = jsonrpc.ID(`"mock-` + strconv.Itoa(len(s.asked)) + `"`)
	}
	s.asked[id] = nil
	return id
}

// setWaiter says which replay gets the client's answer to a request. With nil, none does.
func (s *session) setWaiter(id jsonrpc.ID, r *replay) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked[id] = r
}

// deliverAnswer hands the client's answer to the replay that waits for it.
func (s *session) deliverAnswer(m *jsonrpc.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.asked[m.ID]
	if r == nil {
		return
	}
	r.out.resume()
	r.answers <- m.Raw
	s.asked[m.ID] = nil
}
