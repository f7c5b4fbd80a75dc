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

// client is one client's dealings with the server. A stdio session has one, and an HTTP session any number.
type client struct {
	// number is 0 for the session's own.
	number int64
	run    run.Key
	origin time.Time
	name   string
	// negotiatedVersion is the revision that initialize settled on.
	negotiatedVersion string
	// claimedVersion is the revision of its latest request that named one. A probe does not count.
	claimedVersion string
	calls          callTable
	// latestPlace is the place of the client's latest request, if that carried a trace context.
	latestPlace placement

	// named says that client is the name from the protocol. holder is whose tokens it sends, and credential the latest.
	named              bool
	holder, credential string
	// served says that the server has answered it, and greeting that its handshake is under way.
	served, inHandshake bool
	// mcpSession is the fingerprint of its session, and onStream says that replies come on an HTTP+SSE stream.
	mcpSession   string
	usesSSE      bool
	recentEvents *simplelru.LRU[string, struct{}]
	// refusedInitialize is a failed initialize, which may turn out to be how the client found the older transport.
	refusedInitialize *finding.Finding
	busy              bool
}

// clientTable finds the client that an exchange is from.
type clientTable struct {
	byKey *simplelru.LRU[string, *client]
	// busy are those that may have calls open, oldest first.
	busy  []*client
	count int64
}

func (ps *clientTable) get(key ...string) *client {
	if ps.byKey == nil {
		ps.byKey, _ = simplelru.NewLRU[string, *client](maxPeerKeys, nil) // fails only for a size below 1
	}
	p, _ := ps.byKey.Get(strings.Join(key, "\x00"))
	return p
}

func (ps *clientTable) set(p *client, key ...string) {
	if ps.get(key...) != p {
		ps.byKey.Add(strings.Join(key, "\x00"), p)
	}
}

// clientOf decides, once, who an exchange is from. first is its first message, if it has one.
func (s *session) clientOf(x *exchange, first *jsonrpc.Message) *client {
	if x.client == nil {
		if id := x.request.MCPSession; id == "" {
			x.client = s.guessPeer(x, first)
		} else if x.client = s.clients.get("session", id); x.client == nil {
			x.client = s.newClient(x)
			s.bindMCPSession(x.client, id)
		}
		x.client.holder = cmp.Or(x.client.holder, holderOf(x.request))
	}
	return x.client
}

func (s *session) bindMCPSession(p *client, id string) {
	p.mcpSession = id
	s.clients.set(p, "session", id)
}

func holderOf(request *frame.HTTP) string {
	if c := request.Credential(); c != nil && c.JWT != nil {
		return c.JWT.Holder
	}
	return ""
}

// guessPeer tells apart clients without a session id: by address, user agent, name and token, and then by connection.
func (s *session) guessPeer(x *exchange, first *jsonrpc.Message) *client {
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
		if known := s.clients.get(keys[1]...); known != nil && known.credential == c.Fingerprint {
			keys[0], keys[1] = keys[1], keys[0]
		}
	}
	greets := method == mcp.Initialize || method == mcp.Discover
	opensStream := x.request.Method == http.MethodGet && !x.isMetadata()

	var p *client
	for _, key := range keys {
		known := s.clients.get(key...)
		switch {
		case known == nil, known.named && name != "" && known.name != name, known.holder != "" && holder != "" && known.holder != holder:
		case greets && (known.served || known.inHandshake), (opensStream || first != nil) && known.mcpSession != "" && known.served && name != "", opensStream && known.usesSSE:
		case p == nil:
			p = known
		}
	}
	if p == nil && first == nil && !opensStream { // a login may use another HTTP client
		p = s.clients.get("address", address)
	}
	if p == nil {
		p = s.newClient(x)
	}
	if c := x.request.Credential(); c != nil {
		p.credential = c.Fingerprint
	}
	if name != "" {
		p.name, p.named = name, true
	}
	if greets {
		p.inHandshake, x.inHandshake = true, true
	}
	for _, key := range append(keys, []string{"address", address}) {
		s.clients.set(p, key...)
	}
	return p
}

func (s *session) newClient(x *exchange) *client {
	s.clients.count++
	product, _, _ := strings.Cut(x.request.Headers.Get("User-Agent"), "/")
	p := &client{number: s.clients.count, run: s.defaultClient.run, origin: s.defaultClient.origin, name: cmp.Or(s.defaultClient.name, text.Name(product))}
	if p.run.Source == run.Session {
		p.run, p.origin = run.OfHTTPClient(s.source.Session, x.number, fmt.Sprintf("%s #%d", x.request.Address, p.number)), x.at.time
	}
	return p
}

// markBusy remembers that the current peer has a call open.
func (s *session) markBusy(at moment) {
	if s.client.busy || s.client == s.defaultClient {
		return
	}
	if s.client.busy, s.clients.busy = true, append(s.clients.busy, s.client); len(s.clients.busy) <= maxBusyPeers {
		return
	}
	current := s.client
	for s.client = s.clients.busy[0]; s.client.calls.open.Len() > 0; {
		s.finish(front(&s.client.calls.open), at, attr.Evicted)
		s.meter.Evicted(telemetry.Calls, true)
	}
	s.client.busy, s.clients.busy = false, s.clients.busy[1:]
	s.client = current
}

// eachBusyClient makes each peer that has calls open the current one, in turn.
func (s *session) eachBusyClient(do func()) {
	s.clients.busy = slices.DeleteFunc(s.clients.busy, func(p *client) bool {
		p.busy = p.calls.open.Len() > 0
		return !p.busy
	})
	for _, s.client = range s.clients.busy {
		do()
	}
	s.client = s.defaultClient
	do()
}

// noteEvent reports whether an event with this id has passed before.
func (p *client) noteEvent(eventID string) bool {
	if eventID == "" {
		return false
	}
	if p.recentEvents == nil {
		p.recentEvents, _ = simplelru.NewLRU[string, struct{}](replayable, nil) // fails only for a size below 1
	}
	seen := p.recentEvents.Contains(eventID)
	p.recentEvents.Add(strings.Clone(eventID), struct{}{})
	return seen
}
