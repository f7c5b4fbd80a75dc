package mock

import (
	"sync"
	"sync/atomic"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// Options say what is served, and how.
type Options struct {
	// Server is the label to serve. It may be empty if the input has only one.
	Server string
	// Ignored are the arguments that are not compared.
	Ignored []jsonvalue.Path
	// Nearest answers a miss as the nearest request with the same method and name was answered.
	Nearest bool
	// Realtime takes as long over each message as the server did.
	Realtime bool
	// Note gets the messages for the user, which must not mix with the protocol. Any goroutine may call it.
	Note func(format string, args ...any)
}

// Mock is a recording that is ready to be served.
type Mock struct {
	// Label is the recorded server's.
	Label string
	// Calls are the recorded requests and notifications of its clients, in order of time.
	Calls []*recordedCall

	opts  Options
	store *store
	index *index

	// misses counts the requests that the recording had no answer to.
	misses atomic.Int64
	// crashed gets the first crash that is replayed, and dead is set from then on.
	crashed chan *crash
	dead    atomic.Bool

	scrubberMu sync.Mutex
	scrubber   *redact.Scrubber
}

// Open reads the input once, and keeps only where its messages are.
func Open(in engine.Input, opts Options) (*Mock, error) {
	scrubber, err := redact.New(redact.Rules{})
	if err != nil {
		return nil, err
	}

	m := &Mock{opts: opts, store: newStore(), crashed: make(chan *crash, 1), scrubber: scrubber}
	m.index = newIndex(m.store, opts.Ignored)
	server, err := load(in, opts.Server, m.store, m.index)
	if err != nil {
		m.Close()
		return nil, err
	}
	m.Label = server.label
	m.Calls = server.calls

	if server.scrubbedAnswers > 0 {
		opts.Note("the recording has %s in which something was scrubbed, which will be served with its masks",
			text.Count(server.scrubbedAnswers, "answer"))
	}
	if server.damagedAnswers > 0 {
		opts.Note("the recording has %s cut short or damaged, for which an error will be served",
			text.Count(server.damagedAnswers, "answer"))
	}
	return m, nil
}

// Close removes the temporary copy of the recording, if one was made.
func (m *Mock) Close() { m.store.close() }

// die makes Stdio or HTTP return, as if the server had crashed. Only the first crash counts.
func (m *Mock) die(c *crash) {
	wasDead := m.dead.Swap(true)
	if !wasDead {
		m.crashed <- c
	}
}

// finish tells the user how the serving ended, and returns the exit status. c is nil without a crash.
func (m *Mock) finish(c *crash) int {
	if c != nil {
		m.opts.Note("the recorded server ended here, with status %d", c.exitCode)
		for _, line := range c.stderr {
			m.opts.Note("it had said: %s", m.scrub(nil, line))
		}
	}
	misses := m.misses.Load()
	if misses > 0 {
		m.opts.Note("the recording had no answer to %s", text.Count(misses, "request"))
	}

	switch {
	case c != nil && c.exitCode != 0:
		return c.exitCode
	case misses > 0:
		return 1
	default:
		return 0
	}
}

// scrub masks the secrets in a text that is shown to the user. path is where the text is in a message.
func (m *Mock) scrub(path []string, raw string) string {
	m.scrubberMu.Lock()
	defer m.scrubberMu.Unlock()
	return m.scrubber.Within(path, raw)
}

func (m *Mock) scrubParams(params string) string { return m.scrub([]string{"params"}, params) }
