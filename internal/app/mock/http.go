package mock

import (
	"context"
	"crypto/rand"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/loopback"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// maxKeys bounds the ways in which clients are recognised, and maxAside what waits for one to open its stream.
	maxKeys, maxAside = 50_000, 1024
)

// httpSession is a client on HTTP.
type httpSession struct {
	*session
	aside chan string
	// session is the id that it was given, and credential a digest of the last that the mock let in.
	id, credential string
	// introduced says that its handshake was answered, and served that anything else was.
	introduced, served bool
}

type httpServer struct {
	*Mock
	allowed []string

	mu       sync.Mutex
	visitors *simplelru.LRU[string, *httpSession]
}

// HTTP serves Streamable HTTP at every path until ctx ends, and returns an exit status.
func (m *Mock) HTTP(ctx context.Context, listener net.Listener, allowedHosts []string) int {
	w := &httpServer{Mock: m, allowed: allowedHosts}
	w.visitors, _ = simplelru.NewLRU[string, *httpSession](maxKeys, nil) // fails only for a size below 1
	server := &http.Server{Handler: w, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }() // it ends when it is closed
	var exit *crash
	select {
	case exit = <-m.crashed:
		// An answer that came ahead of the crash must get out.
		grace, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		defer cancel()
		_ = server.Shutdown(grace)
	case <-ctx.Done():
	}
	_ = server.Close()
	return m.status(exit)
}

func (w *httpServer) ServeHTTP(rw http.ResponseWriter, req *http.Request) {
	if err := loopback.Admit(req, w.allowed); err != nil {
		http.Error(rw, "mcpotel: "+err.Error(), http.StatusForbidden)
		return
	}
	session := req.Header.Get(sessionHeader)
	w.mu.Lock()
	v, _ := w.visitors.Get("session " + session)
	if v != nil && req.Method == http.MethodDelete {
		w.visitors.Remove("session " + session)
	}
	w.mu.Unlock()
	switch {
	case session != "" && v == nil, strings.Contains(req.URL.Path, "/.well-known/"):
		http.NotFound(rw, req)
	case req.Method == http.MethodPost:
		w.post(rw, req, v)
	case req.Method == http.MethodGet && v != nil:
		stream := &response{w: rw}
		for stream.open(); ; {
			select {
			case raw := <-v.aside:
				stream.send(raw)
			case <-req.Context().Done():
				return
			}
		}
	case req.Method != http.MethodDelete || v == nil:
		rw.Header().Set("Allow", http.MethodPost)
		rw.WriteHeader(http.StatusMethodNotAllowed)
	}
}

func (w *httpServer) post(rw http.ResponseWriter, req *http.Request, v *httpSession) {
	body, _ := io.ReadAll(http.MaxBytesReader(rw, req.Body, frame.LargestMaxSize)) // a part does not parse
	messages, isBatch, refusal := parse(string(body))
	out := &response{w: rw, batch: isBatch, done: make(chan struct{})}
	defer out.close()
	if refusal != "" {
		out.write(http.StatusBadRequest, refusal)
		return
	}
	first := &messages[0]
	if v == nil && w.modern && first.Method == mcp.Cancelled { // its id could be any client's, and closing the stream has said it
		rw.WriteHeader(http.StatusAccepted)
		return
	} else if v == nil {
		v = w.recognise(req, first)
	}
	out.starting = func(status int) { w.admit(rw.Header(), req, v, first, status) }
	for _, m := range messages {
		if m.Kind == jsonrpc.Request {
			out.owed++
		}
	}
	isNote := out.owed == 0
	for i := range messages {
		// Only the start keeps to the order of the messages: what follows an answer must not hold its response open.
		each := &httpResponder{response: out, started: make(chan struct{})}
		go func() {
			defer each.start()
			v.handle(req.Context(), &messages[i], each)
			if messages[i].Kind == jsonrpc.Request && !each.answered {
				out.settle("", 0)
			}
		}()
		<-each.started
	}
	if isNote {
		rw.WriteHeader(http.StatusAccepted)
		return
	}
	select {
	case <-out.done:
	case <-req.Context().Done():
	}
	if out.close(); !out.wrote && (out.broken || w.dead.Load()) {
		panic(http.ErrAbortHandler)
	}
}

// recognise tells apart clients without a session: by address, user agent and name, then by credential and connection.
func (w *httpServer) recognise(req *http.Request, first *jsonrpc.Message) *httpSession {
	address, _, _ := net.SplitHostPort(req.RemoteAddr)
	name := first.Params.Get("clientInfo.name").Str + first.Params.Get("_meta."+mcp.MetaClientInfo+".name").Str
	kind, credential := ids.Short(address, req.UserAgent(), name), credentialOf(req)
	keys := []string{"connection " + kind + req.RemoteAddr, "holder " + kind + credential, "kind " + kind}
	w.mu.Lock()
	defer w.mu.Unlock()
	var v *httpSession
	for _, key := range keys {
		known, _ := w.visitors.Get(key)
		switch {
		case v != nil || known == nil || known.credential != "" && known.credential != credential:
		// A client introduces itself once, though it may probe first.
		case first.Method == mcp.Initialize && (known.id != "" || known.served), first.Method == mcp.Discover && (known.introduced || known.served):
		default:
			v = known
		}
	}
	if v == nil {
		v = &httpSession{aside: make(chan string, maxAside)}
		v.session = w.newClient(func(raw string) {
			select {
			case v.aside <- raw:
			default: // it has no stream, as is its right
			}
		}, true)
	}
	for _, key := range keys {
		w.visitors.Add(key, v)
	}
	if name != "" { // later requests of the earlier revisions have no name
		w.visitors.Add("kind "+ids.Short(address, req.UserAgent(), ""), v)
	}
	return v
}

func credentialOf(req *http.Request) string {
	if credential := req.Header.Get("Authorization"); credential != "" {
		return ids.Short(credential)
	}
	return ""
}

// admit notes how a request is taken, ahead of its response's head.
func (w *httpServer) admit(head http.Header, req *http.Request, v *httpSession, first *jsonrpc.Message, status int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if mcp.IsRefusal(status) { // it may come back with another
		v.credential = ""
	}
	if status != http.StatusOK {
		return
	}
	v.credential, v.introduced, v.served = credentialOf(req), true, v.served || !mcp.IsHandshake(first.Method)
	if first.Method == mcp.Initialize {
		v.id = rand.Text()
		w.visitors.Add("session "+v.id, v)
		head.Set(sessionHeader, v.id)
	}
}
