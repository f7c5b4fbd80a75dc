package mock

// On stdio the output should not depend on scheduling, but a request that waits must not block those
// after it. So each message is handled in a goroutine of its own, and the next is taken up only when
// none is running: all have ended, or are waiting. Given
//
//	1 tools/call (hung in the recording)
//	2 ping
//
// the ping is taken up as soon as the first replay begins to wait. At the end of the input the mock
// stays for the replays that wait for a time, but not for those that wait for the client.

import (
	"bufio"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
)

// readAhead is how many lines are taken from a client that is not yet reading its answers.
const readAhead = 1 << 16

// Stdio serves one client until its input or ctx ends, or a crash is replayed. It returns an exit status.
func (m *Mock) Stdio(ctx context.Context, in io.Reader, out io.Writer) int {
	input := make(chan string, readAhead)
	go readLines(in, input)

	server := newStdioServer(m, out)
	done := make(chan struct{})
	go func() {
		defer close(done)
		server.serve(ctx, input)
	}()

	select {
	case c := <-m.crashed:
		return m.finish(c)
	case <-ctx.Done():
		return m.finish(nil)
	case <-done:
	}

	// The last request may have been the one that crashed.
	select {
	case c := <-m.crashed:
		return m.finish(c)
	default:
		return m.finish(nil)
	}
}

// readLines sends on each line that is not empty, and closes the channel at the end of the input.
func readLines(in io.Reader, to chan<- string) {
	defer close(to)
	reader := bufio.NewReader(in)
	for {
		line, err := reader.ReadString('\n')
		line = lines.Trim(line)
		if line != "" {
			to <- line
		}
		if err != nil {
			return
		}
	}
}

// stdioServer serves the one client of stdio.
type stdioServer struct {
	mock      *Mock
	session   *session
	scheduler *scheduler

	outMu sync.Mutex
	out   io.Writer
}

func newStdioServer(m *Mock, out io.Writer) *stdioServer {
	s := &stdioServer{mock: m, scheduler: newScheduler(), out: out}
	s.session = m.newSession(s.writeLine)
	return s
}

func (s *stdioServer) writeLine(raw string) {
	s.outMu.Lock()
	defer s.outMu.Unlock()
	_, _ = io.WriteString(s.out, jsonrpc.OneLine(raw)+"\n") // a client that has gone closes the input too
}

func (s *stdioServer) serve(ctx context.Context, input <-chan string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	for body := range input {
		line, rejection := parseMessages(body)
		if rejection != "" {
			s.writeLine(rejection)
			continue
		}

		replies := &lineReplies{write: s.writeLine, gathering: line.Batch}
		for i := range line.Messages {
			if s.mock.dead.Load() {
				return
			}
			s.start(ctx, &line.Messages[i], replies)
			s.scheduler.waitUntilNone(running)
		}
		replies.flush()
	}
	s.scheduler.waitUntilNone(running, sleeping)
}

// start handles a message in a goroutine of its own.
func (s *stdioServer) start(ctx context.Context, m *jsonrpc.Message, replies *lineReplies) {
	out := &stdioResponder{server: s, replies: replies}
	out.resume()
	go func() {
		defer s.scheduler.set(out, idle)
		s.session.handle(ctx, m, out)
	}()
}

// lineReplies sends the replies to one line of input. Those to a batch that are ready at once go out
// as a batch, and those that come later go out alone.
type lineReplies struct {
	write func(raw string)

	mu        sync.Mutex
	gathering bool
	gathered  []string
}

func (l *lineReplies) add(raw string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.gathering {
		l.gathered = append(l.gathered, raw)
	} else {
		l.write(raw)
	}
}

func (l *lineReplies) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.gathering = false
	if len(l.gathered) > 0 {
		l.write(batchOf(l.gathered))
	}
}

// stdioResponder is the responder of one message on stdio.
type stdioResponder struct {
	server  *stdioServer
	replies *lineReplies
	// activity is guarded by the scheduler.
	activity activity
}

func (r *stdioResponder) send(raw string) { r.server.writeLine(raw) }

func (r *stdioResponder) reply(raw string, _ int) { r.replies.add(raw) }

func (r *stdioResponder) replyHTTPError(id string, e httpError) { r.replies.add(e.asReply(id)) }

// disconnect exits, since stdio has no other connection to break.
func (r *stdioResponder) disconnect() { r.server.mock.die(&crash{exitCode: 1}) }

func (r *stdioResponder) pause(d time.Duration) {
	if d == forever {
		r.server.scheduler.set(r, idle)
	} else {
		r.server.scheduler.set(r, sleeping)
	}
}

func (r *stdioResponder) resume() { r.server.scheduler.set(r, running) }

// activity is what the goroutine of a message is doing.
type activity int

const (
	// idle has ended, or waits for the client.
	idle activity = iota
	// sleeping waits for a time, and then goes on by itself.
	sleeping
	running
)

// scheduler counts the goroutines of each activity. Unlike those of a WaitGroup, its counts may rise
// again while they are waited for.
type scheduler struct {
	mu      sync.Mutex
	changed *sync.Cond
	counts  map[activity]int
}

func newScheduler() *scheduler {
	s := &scheduler{counts: map[activity]int{}}
	s.changed = sync.NewCond(&s.mu)
	return s
}

func (s *scheduler) set(r *stdioResponder, to activity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.activity != idle {
		s.counts[r.activity]--
	}
	if to != idle {
		s.counts[to]++
	}
	r.activity = to
	s.changed.Broadcast()
}

// waitUntilNone returns when no goroutine has any of the activities.
func (s *scheduler) waitUntilNone(activities ...activity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for slices.ContainsFunc(activities, func(a activity) bool { return s.counts[a] > 0 }) {
		s.changed.Wait()
	}
}
