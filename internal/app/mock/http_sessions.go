package mock

// Each HTTP client needs its own position in the recording, but a client has no session id before
// initialize is answered, and from 2026-07-28 it never has one. Such a request is recognized by its
// client's signature, which is the address, user agent and name. Among the clients with that signature
// it belongs to the last one on the same connection, or else with the same credential, or else the last.
//
// A client shakes hands only once. So if two copies of a host each send server/discover and then
// tools/call, the second probe starts a second session, and each tools/call follows its own connection.

import (
	"cmp"
	"crypto/rand"
	"net"
	"net/http"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const (
	// maxSessionKeys bounds the keys under which sessions are remembered.
	maxSessionKeys = 50_000
	// maxPending bounds the messages that wait for a client to open its stream.
	maxPending = 1024
)

// httpSession is a session, with what HTTP adds to it.
type httpSession struct {
	session *session
	// pending holds the messages for the client's GET stream.
	pending chan string

	// The rest is guarded by the lock of httpSessions.

	// hasID says that it was given an Mcp-Session-Id.
	hasID bool
	// credential is a digest of the last one that was let in, or "".
	credential string
	// answered says that some request was answered, and pastHandshake that one was no handshake.
	answered, pastHandshake bool
}

func (m *Mock) newHTTPSession() *httpSession {
	s := &httpSession{pending: make(chan string, maxPending)}
	s.session = m.newSession(func(raw string) {
		select {
		case s.pending <- raw:
		default: // a client need not open a stream
		}
	})
	s.session.overHTTP = true
	return s
}

// couldSend reports whether a request without a session id could be from this session's client.
func (s *httpSession) couldSend(method, credential string) bool {
	if s.credential != "" && s.credential != credential {
		return false
	}
	switch method {
	case mcp.Initialize: // it may follow a probe
		return !s.hasID && !s.pastHandshake
	case mcp.Discover:
		return !s.answered
	default:
		return true
	}
}

// sessionKey is one way to find a session. It has an id, or else a signature with at most one other field.
type sessionKey struct {
	id        string
	signature string
	// connection is the client's address and port.
	connection string
	// credential is a digest, or noCredential.
	credential string
}

// noCredential is the sessionKey.credential of a request that has none.
const noCredential = "none"

// httpSessions finds the session that an HTTP request belongs to.
type httpSessions struct {
	mock *Mock

	mu    sync.Mutex
	byKey *simplelru.LRU[sessionKey, *httpSession]
}

func newHTTPSessions(m *Mock) *httpSessions {
	byKey, _ := simplelru.NewLRU[sessionKey, *httpSession](maxSessionKeys, nil) // fails only for a size below 1
	return &httpSessions{mock: m, byKey: byKey}
}

// byID returns the session with an Mcp-Session-Id, or nil.
func (h *httpSessions) byID(id string) *httpSession {
	h.mu.Lock()
	defer h.mu.Unlock()
	s, _ := h.byKey.Get(sessionKey{id: id})
	return s
}

// end makes an Mcp-Session-Id unknown.
func (h *httpSessions) end(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.byKey.Remove(sessionKey{id: id})
}

// recognize returns the session of a request without a session id, which may be a new one.
// first is the request's first message.
func (h *httpSessions) recognize(req *http.Request, first *jsonrpc.Message) *httpSession {
	name := first.Params.Get("clientInfo.name").Str + first.Params.Get("_meta."+mcp.MetaClientInfo+".name").Str
	signature := signatureOf(req, name)
	credential := credentialOf(req)
	keys := []sessionKey{
		{signature: signature, connection: req.RemoteAddr},
		{signature: signature, credential: cmp.Or(credential, noCredential)},
		{signature: signature},
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.find(keys, first.Method, credential)
	if s == nil {
		s = h.mock.newHTTPSession()
	}

	for _, key := range keys {
		h.byKey.Add(key, s)
	}
	// Before 2026-07-28 only initialize has the client's name.
	if name != "" {
		h.byKey.Add(sessionKey{signature: signatureOf(req, "")}, s)
	}
	return s
}

func (h *httpSessions) find(keys []sessionKey, method, credential string) *httpSession {
	for _, key := range keys {
		s, found := h.byKey.Get(key)
		if found && s.couldSend(method, credential) {
			return s
		}
	}
	return nil
}

// noteResponse learns from the status that a request is about to get.
// If that accepts an initialize, it returns the session's new id.
func (h *httpSessions) noteResponse(s *httpSession, req *http.Request, method string, status int) (newID string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if mcp.IsRefusal(status) {
		// The client may come back with another credential.
		s.credential = ""
	}
	if status != http.StatusOK {
		return ""
	}

	s.credential = credentialOf(req)
	s.answered = true
	if !mcp.IsHandshake(method) {
		s.pastHandshake = true
	}
	if method != mcp.Initialize {
		return ""
	}

	newID = rand.Text()
	s.hasID = true
	h.byKey.Add(sessionKey{id: newID}, s)
	return newID
}

func signatureOf(req *http.Request, clientName string) string {
	address, _, _ := net.SplitHostPort(req.RemoteAddr)
	return ids.Short(address, req.UserAgent(), clientName)
}

// credentialOf is a digest of a request's Authorization header, or "".
func credentialOf(req *http.Request) string {
	credential := req.Header.Get("Authorization")
	if credential == "" {
		return ""
	}
	return ids.Short(credential)
}
