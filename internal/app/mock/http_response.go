package mock

import (
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
)

// httpResponse is the response to one HTTP request. It is plain JSON if replies are all that there is
// to send, and becomes an event stream as soon as anything must go ahead of them.
// Failed writes are ignored, since they only mean that the client has gone.
type httpResponse struct {
	w       http.ResponseWriter
	isBatch bool
	// beforeHead, if set, is called just before the status and headers are written.
	beforeHead func(status int)
	// done is closed once no reply is owed.
	done chan struct{}

	mu sync.Mutex
	// owed counts the requests that have not ended.
	owed int
	// held are the replies that wait for the rest of their batch.
	held []string
	// streaming says that the head of an event stream was written.
	streaming bool
	// answered says that a reply or an HTTP error was written.
	answered bool
	// disconnected says that the connection is to be broken.
	disconnected bool
	// closed says that the handler has returned, so that w must not be used.
	closed bool
}

// newHTTPResponse returns the response to a POST of some messages.
func newHTTPResponse(w http.ResponseWriter, line jsonrpc.Line) *httpResponse {
	r := &httpResponse{w: w, isBatch: line.Batch, done: make(chan struct{})}
	for _, m := range line.Messages {
		if m.Kind == jsonrpc.Request {
			r.owed++
		}
	}
	return r
}

// close keeps a replay that goes on from writing after the handler has returned.
func (r *httpResponse) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
}

func (r *httpResponse) disconnect() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.disconnected = true
}

func (r *httpResponse) outcome() (answered, disconnected bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.answered, r.disconnected
}

// send makes the response a stream, and sends any messages on it.
func (r *httpResponse) send(messages ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writeEvents(messages...)
}

// reply ends one of the requests with its reply. status counts only if that is the whole body.
func (r *httpResponse) reply(raw string, status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.streaming {
		r.writeEvents(raw)
		r.answered = true
	} else {
		r.held = append(r.held, raw)
	}
	r.endRequest(status)
}

// skipReply ends one of the requests without a reply.
func (r *httpResponse) skipReply() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endRequest(http.StatusOK)
}

// sendError makes a recorded HTTP error the whole response, and reports whether that was still possible.
func (r *httpResponse) sendError(id string, e httpError) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.streaming || r.isBatch || r.closed {
		return false
	}

	body := e.body
	isReply := gjson.Get(body, "jsonrpc").Exists() && gjson.Get(body, "id").Type != gjson.Null
	if isReply {
		body = setRaw(body, "id", id)
	}
	maps.Copy(r.w.Header(), e.headers)
	r.writeHead(e.status)
	_, _ = io.WriteString(r.w, body)
	r.answered = true
	return true
}

// The methods below need the lock, unless no replay has started.

// endRequest counts a request as ended. After the last, it writes the replies that are held.
func (r *httpResponse) endRequest(status int) {
	r.owed--
	if r.owed > 0 {
		return
	}
	defer close(r.done)

	if r.closed || r.answered || len(r.held) == 0 {
		return
	}
	if r.isBatch {
		r.writeJSON(http.StatusOK, batchOf(r.held))
	} else {
		r.writeJSON(status, r.held[0])
	}
}

func (r *httpResponse) writeHead(status int) {
	if r.beforeHead != nil {
		r.beforeHead(status)
	}
	r.w.WriteHeader(status)
}

func (r *httpResponse) writeJSON(status int, body string) {
	r.w.Header().Set("Content-Type", "application/json")
	r.writeHead(status)
	_, _ = io.WriteString(r.w, body)
	r.answered = true
}

// writeEvents starts the stream if need be, and adds an event for each message.
func (r *httpResponse) writeEvents(messages ...string) {
	hasOtherBody := r.answered && !r.streaming
	if r.closed || hasOtherBody {
		return
	}

	if !r.streaming {
		r.w.Header().Set("Cache-Control", "no-cache")
		r.w.Header().Set("Content-Type", eventStreamType)
		r.writeHead(http.StatusOK)
		r.streaming = true
		messages = slices.Concat(r.held, messages)
		r.held = nil
	}
	for _, raw := range messages {
		_, _ = io.WriteString(r.w, "event: message\ndata: "+jsonrpc.OneLine(raw)+"\n\n")
	}
	_ = http.NewResponseController(r.w).Flush()
}

// postedMessage is the responder of one of a POST's messages.
type postedMessage struct {
	response *httpResponse
	replied  bool

	// yielded is closed when the message's handling has ended or has to wait, so that the next can start.
	yielded   chan struct{}
	yieldOnce sync.Once
}

func (r *postedMessage) yield() { r.yieldOnce.Do(func() { close(r.yielded) }) }

func (r *postedMessage) send(raw string) { r.response.send(raw) }

func (r *postedMessage) reply(raw string, status int) {
	r.replied = true
	r.response.reply(raw, status)
}

// replyHTTPError falls back to a JSON-RPC error once a stream or a batch has begun.
// A whole HTTP error leaves replied false, so the handler ends the request with skipReply.
func (r *postedMessage) replyHTTPError(id string, e httpError) {
	if sent := r.response.sendError(id, e); !sent {
		r.reply(e.asReply(id), http.StatusOK)
	}
}

func (r *postedMessage) disconnect() { r.response.disconnect() }

func (r *postedMessage) pause(time.Duration) { r.yield() }

func (r *postedMessage) resume() {}
