package mock

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/loopback"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const (
	sessionHeader   = "Mcp-Session-Id"
	eventStreamType = "text/event-stream"
	// crashGrace is how long the replies that came ahead of a crash have to get out.
	crashGrace = 100 * time.Millisecond
)

// HTTP serves Streamable HTTP at every path until ctx ends or a crash is replayed. It returns an exit status.
// allowedHosts are accepted in Host and Origin, besides loopback.
func (m *Mock) HTTP(ctx context.Context, listener net.Listener, allowedHosts []string) int {
	server := &http.Server{
		Handler:           &httpServer{mock: m, allowedHosts: allowedHosts, sessions: newHTTPSessions(m)},
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	go func() { _ = server.Serve(listener) }() // it ends when it is closed

	var c *crash
	select {
	case c = <-m.crashed:
		grace, cancel := context.WithTimeout(ctx, crashGrace)
		defer cancel()
		_ = server.Shutdown(grace)
	case <-ctx.Done():
	}

	_ = server.Close()
	return m.finish(c)
}

// httpServer is the handler of the MCP endpoint.
type httpServer struct {
	mock         *Mock
	allowedHosts []string
	sessions     *httpSessions
}

func (h *httpServer) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if err := loopback.Admit(req, h.allowedHosts); err != nil {
		http.Error(w, "mcpotel: "+err.Error(), http.StatusForbidden)
		return
	}

	id := req.Header.Get(sessionHeader)
	s := h.sessions.byID(id)
	isUnknownSession := id != "" && s == nil
	// OAuth metadata is not served.
	isMetadata := strings.Contains(req.URL.Path, "/.well-known/")

	switch {
	case isUnknownSession || isMetadata:
		http.NotFound(w, req)
	case req.Method == http.MethodPost:
		h.servePost(w, req, s)
	case req.Method == http.MethodGet && s != nil:
		serveStream(w, req, s)
	case req.Method == http.MethodDelete && s != nil:
		h.sessions.end(id)
	default:
		w.Header().Set("Allow", http.MethodPost)
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

// serveStream sends the session's messages that belong to no request, until the client leaves.
func serveStream(w http.ResponseWriter, req *http.Request, s *httpSession) {
	stream := &httpResponse{w: w}
	stream.send()
	for {
		select {
		case raw := <-s.pending:
			stream.send(raw)
		case <-req.Context().Done():
			return
		}
	}
}

// servePost answers a message or a batch. s is nil if the request names no session.
func (h *httpServer) servePost(w http.ResponseWriter, req *http.Request, s *httpSession) {
	body, _ := io.ReadAll(http.MaxBytesReader(w, req.Body, frame.LargestMaxSize)) // a part of one does not parse
	line, rejection := parseMessages(string(body))
	response := newHTTPResponse(w, line)
	defer response.close()
	if rejection != "" {
		response.writeJSON(http.StatusBadRequest, rejection)
		return
	}

	first := &line.Messages[0]
	// Without a session the cancelled id could be any client's. Closing the request's stream has cancelled it.
	if s == nil && h.mock.index.modern && first.Method == mcp.Cancelled {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if s == nil {
		s = h.sessions.recognize(req, first)
	}
	response.beforeHead = func(status int) {
		if id := h.sessions.noteResponse(s, req, first.Method, status); id != "" {
			w.Header().Set(sessionHeader, id)
		}
	}

	expectsReplies := response.owed > 0
	for i := range line.Messages {
		startHandling(req.Context(), s, &line.Messages[i], response)
	}
	if !expectsReplies {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	h.awaitReplies(req.Context(), response)
}

// startHandling handles a message in a goroutine, and returns when that has ended or has to wait.
// So the messages of a batch start in order, and what follows a reply does not hold the response open.
func startHandling(ctx context.Context, s *httpSession, m *jsonrpc.Message, response *httpResponse) {
	out := &postedMessage{response: response, yielded: make(chan struct{})}
	go func() {
		defer out.yield()
		s.session.handle(ctx, m, out)
		if m.Kind == jsonrpc.Request && !out.replied {
			response.skipReply()
		}
	}()
	<-out.yielded
}

// awaitReplies holds a response open while replies are owed, and breaks its connection if the recorded one broke.
func (h *httpServer) awaitReplies(ctx context.Context, response *httpResponse) {
	select {
	case <-response.done:
	case <-ctx.Done():
	}

	response.close()
	answered, disconnected := response.outcome()
	if !answered && (disconnected || h.mock.dead.Load()) {
		panic(http.ErrAbortHandler)
	}
}
