package mock

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
)

// readAhead is how many lines are taken from a client that is not yet reading its answers.
const readAhead = 1 << 16

// parse returns the messages of a line or a body, or else the error to answer it with.
func parse(body string) (messages []jsonrpc.Message, batch bool, refusal string) {
	if !gjson.Valid(body) {
		return nil, false, errorReply("null", -32700, "Parse error")
	}
	line := jsonrpc.ReadJSON(strings.TrimSpace(body))
	if len(line.Messages) == 0 {
		return nil, false, errorReply("null", -32600, "Invalid Request")
	}
	return line.Messages, line.Batch, ""
}

// Stdio serves one client until its input or ctx ends, and returns an exit status.
func (m *Mock) Stdio(ctx context.Context, in io.Reader, out io.Writer) int {
	var writing sync.Mutex
	write := func(raw string) {
		writing.Lock()
		defer writing.Unlock()
		_, _ = io.WriteString(out, jsonrpc.OneLine(raw)+"\n") // a client that has gone closes the input too
	}
	reader := make(chan string, readAhead)
	go func() {
		defer close(reader)
		for r := bufio.NewReader(in); ; {
			line, err := r.ReadString('\n')
			if line = lines.Trim(line); line != "" {
				reader <- line
			}
			if err != nil {
				return
			}
		}
	}()
	c, done := m.newClient(write, false), make(chan struct{})
	go func() {
		defer close(done)
		c.serveLines(ctx, reader, write)
	}()
	var exit *crash
	select {
	case exit = <-m.crashed:
	case <-ctx.Done():
	case <-done:
		select {
		case exit = <-m.crashed:
		default:
		}
	}
	return m.status(exit)
}

// serveLines answers in the order of the requests, except where one has to wait.
func (c *session) serveLines(ctx context.Context, reader <-chan string, write func(string)) {
	ctx, gone := context.WithCancel(ctx)
	defer gone()
	var busy, timed counter
	for line := range reader {
		messages, isBatch, refusal := parse(line)
		if refusal != "" {
			write(refusal)
		}
		b := &batch{write: write, holding: isBatch}
		for i := range messages {
			if c.dead.Load() {
				return
			}
			out := &stdioResponder{batch: b, mock: c.Mock, busy: &busy, timed: &timed}
			out.resume()
			go func() {
				defer out.pause(forever)
				c.handle(ctx, &messages[i], out)
			}()
			busy.wait()
		}
		b.flush()
	}
	timed.wait()
}

// batch gathers the answers to a batch that are ready at once. Those that come later go out alone.
type batch struct {
	write   func(string)
	mu      sync.Mutex
	holding bool
	held    []string
}

func (b *batch) reply(raw string, _ int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.holding {
		b.held = append(b.held, raw)
	} else {
		b.write(raw)
	}
}

func (b *batch) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.holding = false; len(b.held) > 0 {
		b.write("[" + strings.Join(b.held, ",") + "]")
	}
}

// counter is a WaitGroup that may rise again while it is waited for.
type counter struct {
	mu   sync.Mutex
	n    int
	zero *sync.Cond
}

func (c *counter) add(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.n += n; c.n == 0 && c.zero != nil {
		c.zero.Broadcast()
	}
}

func (c *counter) wait() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.zero == nil {
		c.zero = sync.NewCond(&c.mu)
	}
	for c.n > 0 {
		c.zero.Wait()
	}
}

// stdioResponder is the outlet of a request on stdio. The next line waits for the busy ones, and the end of the input also for the timed.
type stdioResponder struct {
	*batch
	mock        *Mock
	busy, timed *counter

	state           sync.Mutex
	isBusy, isTimed bool
}

func (s *stdioResponder) send(raw string)       { s.write(raw) }
func (s *stdioResponder) abort()                { s.mock.crash(&crash{Code: 1}) }
func (s *stdioResponder) pause(d time.Duration) { s.become(false, d != forever) }
func (s *stdioResponder) resume()               { s.become(true, true) }

func (s *stdioResponder) become(busy, timed bool) {
	s.state.Lock()
	defer s.state.Unlock()
	one := map[bool]int{true: 1}
	s.timed.add(one[timed] - one[s.isTimed])
	s.busy.add(one[busy] - one[s.isBusy])
	s.isBusy, s.isTimed = busy, timed
}

func (s *stdioResponder) refuse(id string, more *callDetails) { s.reply(refusalReply(id, more), 0) }

// refusalReply is a recorded HTTP error where no status can be sent.
func refusalReply(id string, more *callDetails) string {
	said := fmt.Sprintf("HTTP %d %s %s", more.Status, http.StatusText(more.Status), strings.Join(more.Headers.Values("Www-Authenticate"), ", "))
	return errorReply(id, -32603, strings.TrimSpace(said))
}
