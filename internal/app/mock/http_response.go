package mock

import (
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
)

// response is the answer to one HTTP request: JSON if that is all there is to say, and else a stream.
type response struct {
	w     http.ResponseWriter
	batch bool
	// starting, if set, is called ahead of the head. done is closed once no answer is owed.
	starting func(status int)
	done     chan struct{}

	mu                               sync.Mutex
	owed                             int
	held                             []string
	streaming, wrote, broken, closed bool
}

// close keeps a play that goes on from writing after the handler has returned.
func (r *response) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
}

func (r *response) head(status int, contentType string) {
	if r.starting != nil {
		r.starting(status)
	}
	if contentType != "" {
		r.w.Header().Set("Content-Type", contentType)
	}
	r.w.WriteHeader(status)
}

func (r *response) write(status int, raw string) {
	r.head(status, "application/json")
	_, _ = io.WriteString(r.w, raw) // the client may have gone
	r.wrote = true
}

// stream starts the stream if need be, and adds events to it.
func (r *response) stream(events ...string) {
	if r.closed || r.wrote && !r.streaming {
		return
	}
	if !r.streaming {
		r.w.Header().Set("Cache-Control", "no-cache")
		r.head(http.StatusOK, "text/event-stream")
		r.streaming, events, r.held = true, append(r.held, events...), nil
	}
	for _, raw := range events {
		_, _ = io.WriteString(r.w, "event: message\ndata: "+jsonrpc.OneLine(raw)+"\n\n") // as above
	}
	_ = http.NewResponseController(r.w).Flush()
}

func (r *response) send(raw string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stream(raw)
}

// open starts the stream with nothing to say yet.
func (r *response) open() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stream()
}

// settle takes the answer to one request, or "" if it gets none.
func (r *response) settle(raw string, status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if raw != "" && r.streaming {
		r.stream(raw)
		r.wrote = true
	} else if raw != "" {
		r.held = append(r.held, raw)
	}
	if r.owed--; r.owed > 0 {
		return
	}
	switch {
	case r.closed || r.streaming || r.wrote || len(r.held) == 0:
	case r.batch:
		r.write(http.StatusOK, "["+strings.Join(r.held, ",")+"]")
	default:
		r.write(status, raw)
	}
	close(r.done)
}

// httpResponder is the outlet of one of a POST's messages. The next one is taken up when it has ended, or has to wait.
type httpResponder struct {
	*response
	once     sync.Once
	started  chan struct{}
	answered bool
}

func (o *httpResponder) start()              { o.once.Do(func() { close(o.started) }) }
func (o *httpResponder) pause(time.Duration) { o.start() }
func (o *httpResponder) resume()             {}

func (o *httpResponder) reply(raw string, status int) {
	o.answered = true
	o.settle(raw, status)
}

func (o *httpResponder) abort() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.broken = true
}

func (o *httpResponder) refuse(id string, more *callDetails) {
	o.mu.Lock()
	if o.streaming || o.batch || o.closed {
		o.mu.Unlock()
		o.reply(refusalReply(id, more), http.StatusOK)
		return
	}
	defer o.mu.Unlock()
	body := more.Body
	if gjson.Get(body, "jsonrpc").Exists() && gjson.Get(body, "id").Type != gjson.Null {
		body = set(body, "id", id)
	}
	maps.Copy(o.w.Header(), more.Headers)
	o.head(more.Status, "")
	_, _ = io.WriteString(o.w, body) // the client may have gone
	o.wrote = true
}
