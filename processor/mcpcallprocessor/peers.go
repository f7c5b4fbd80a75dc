package mcpcallprocessor

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const (
	// maxPeerKeys bounds the ways in which one session's clients are recognised. Each client takes a few.
	maxPeerKeys = 50_000
	// maxBusyPeers bounds the clients that have calls open.
	maxBusyPeers = 10_000
	// replayable is how many of a client's latest events are recognised when the server sends them again.
	replayable = 1024
)

// peer is one client's dealings with the server. A stdio session has one, and an HTTP session any number.
type peer struct {
	// number is 0 for the session's own.
	number int64
	run    run.Key
	origin time.Time
	client string
	// version is the revision that initialize settled on.
	version string
	// claimed is the revision of its latest request that named one. A probe does not count.
	claimed string
	calls   callTable
	// caller is the place of the client's latest request, if that carried a trace context.
	caller placement

	// named says that client is the name from the protocol. holder is whose tokens it sends, and credential the latest.
	named              bool
	holder, credential string
	// served says that the server has answered it, and greeting that its handshake is under way.
	served, greeting bool
	// mcpSession is the fingerprint of its session, and onStream says that replies come on an HTTP+SSE stream.
	mcpSession string
	onStream   bool
	events     *simplelru.LRU[string, struct{}]
	// rebuff is a failed initialize, which may turn out to be how the client found the older transport.
	rebuff *finding.Finding
	busy   bool
}

// peers finds the client that an exchange is from.
type peers struct {
	byKey *simplelru.LRU[string, *peer]
	// busy are those that may have calls open, oldest first.
	busy  []*peer
	count int64
}

func (ps *peers) get(key ...string) *peer {
	if ps.byKey == nil {
		ps.byKey, _ = simplelru.NewLRU[string, *peer](maxPeerKeys, nil) // fails only for a size below 1
	}
	p, _ := ps.byKey.Get(strings.Join(key, "\x00"))
	return p
}

func (ps *peers) set(p *peer, key ...string) {
	if ps.get(key...) != p {
		ps.byKey.Add(strings.Join(key, "\x00"), p)
	}
}

// peerOf decides, once, who an exchange is from. first is its first message, if it has one.
func (s *session) peerOf(x *exchange, first *jsonrpc.Message) *peer {
	if x.peer == nil {
		if id := x.request.MCPSession; id == "" {
			x.peer = s.guessPeer(x, first)
		} else if x.peer = s.peers.get("session", id); x.peer == nil {
			x.peer = s.newPeer(x)
			s.bindSession(x.peer, id)
		}
		x.peer.holder = cmp.Or(x.peer.holder, holderOf(x.request))
	}
	return x.peer
}

func (s *session) bindSession(p *peer, id string) {
	p.mcpSession = id
	s.peers.set(p, "session", id)
}

func holderOf(request *frame.HTTP) string {
	if c := request.Credential(); c != nil && c.JWT != nil {
		return c.JWT.Holder
	}
	return ""
}

// guessPeer tells apart clients without a session id: by address, user agent, name and token, and then by connection.
func (s *session) guessPeer(x *exchange, first *jsonrpc.Message) *peer {
	var name, method string
	if first != nil {
		method, name = first.Method, text.Name(cmp.Or(first.Params.Get("clientInfo.name").Str, first.Params.Get("_meta."+mcp.MetaClientInfo+".name").Str))
	}
	address, agent, holder := x.request.Address, x.request.Headers.Get("User-Agent"), holderOf(x.request)
	keys := [][]string{{"connection", fmt.Sprint(x.request.Connection), agent}, {"holder", address, agent, name, holder}, {"name", address, agent, name}, {"agent", address, agent}}
	if holder == "" {
		keys = slices.Delete(keys, 1, 2)
	}
	if c := x.request.Credential(); c != nil {
		keys = slices.Insert(keys, 0, []string{"credential", address, agent, c.Fingerprint})
		// Clients that share a credential are still told apart by their connections.
		if known := s.peers.get(keys[1]...); known != nil && known.credential == c.Fingerprint {
			keys[0], keys[1] = keys[1], keys[0]
		}
	}
	greets := method == mcp.Initialize || method == mcp.Discover
	opensStream := x.request.Method == http.MethodGet && !x.isMetadata()

	var p *peer
	for _, key := range keys {
		known := s.peers.get(key...)
		switch {
		case known == nil, known.named && name != "" && known.client != name, known.holder != "" && holder != "" && known.holder != holder:
		case greets && (known.served || known.greeting), (opensStream || first != nil) && known.mcpSession != "" && known.served && name != "", opensStream && known.onStream:
		case p == nil:
			p = known
		}
	}
	if p == nil && first == nil && !opensStream { // a login may use another HTTP client
		p = s.peers.get("address", address)
	}
	if p == nil {
		p = s.newPeer(x)
	}
	if c := x.request.Credential(); c != nil {
		p.credential = c.Fingerprint
	}
	if name != "" {
		p.client, p.named = name, true
	}
	if greets {
		p.greeting, x.greets = true, true
	}
	for _, key := range append(keys, []string{"address", address}) {
		s.peers.set(p, key...)
	}
	return p
}

func (s *session) newPeer(x *exchange) *peer {
	s.peers.count++
	product, _, _ := strings.Cut(x.request.Headers.Get("User-Agent"), "/")
	p := &peer{number: s.peers.count, run: s.own.run, origin: s.own.origin, client: cmp.Or(s.own.client, text.Name(product))}
	if p.run.Source == run.Session {
		p.run, p.origin = run.OfHTTPClient(s.source.Session, x.number, fmt.Sprintf("%s #%d", x.request.Address, p.number)), x.at.time
	}
	return p
}

// noteBusy remembers that the current peer has a call open.
func (s *session) noteBusy(at moment) {
	if s.busy || s.peer == s.own {
		return
	}
	if s.busy, s.peers.busy = true, append(s.peers.busy, s.peer); len(s.peers.busy) <= maxBusyPeers {
		return
	}
	current := s.peer
	for s.peer = s.peers.busy[0]; s.calls.age.Len() > 0; {
		s.finish(front(&s.calls.age), at, attr.Evicted)
		s.meter.Evicted(telemetry.Calls, true)
	}
	s.busy, s.peers.busy = false, s.peers.busy[1:]
	s.peer = current
}

// eachPeer makes each peer that has calls open the current one, in turn.
func (s *session) eachPeer(do func()) {
	s.peers.busy = slices.DeleteFunc(s.peers.busy, func(p *peer) bool {
		p.busy = p.calls.age.Len() > 0
		return !p.busy
	})
	for _, s.peer = range s.peers.busy {
		do()
	}
	s.peer = s.own
	do()
}

// repeats reports whether an event with this id has passed before.
func (p *peer) repeats(eventID string) bool {
	if eventID == "" {
		return false
	}
	if p.events == nil {
		p.events, _ = simplelru.NewLRU[string, struct{}](replayable, nil) // fails only for a size below 1
	}
	seen := p.events.Contains(eventID)
	p.events.Add(strings.Clone(eventID), struct{}{})
	return seen
}
