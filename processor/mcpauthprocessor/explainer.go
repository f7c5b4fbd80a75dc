package mcpauthprocessor

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// explainer keeps the table of sessions. It holds no span back.
type explainer struct {
	config *Config
	meter  *telemetry.Meter

	mu       sync.Mutex
	sessions *simplelru.LRU[string, *session]
}

// session is the clients of one shim. A client that connects anew after a login is still the same one.
type session struct {
	clients *simplelru.LRU[clientKey, *client]
	tally   finding.Tally
	// resource is what the server's metadata calls it.
	resource string
}

// clientKey has no name, which an HTTP+SSE client gives only after its login.
type clientKey struct{ address, agent string }

func newExplainer(cfg *Config) (*explainer, error) {
	sessions, err := simplelru.NewLRU[string, *session](cfg.MaxSessions, nil)
	return &explainer{config: cfg, sessions: sessions}, err
}

func (e *explainer) explain(_ context.Context, td ptrace.Traces) (ptrace.Traces, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, rs := range td.ResourceSpans().All() {
		id := spans.Str(rs.Resource().Attributes(), attr.Session)
		for _, ss := range rs.ScopeSpans().All() {
			for i := range ss.Spans().Len() { // closing a session adds spans
				e.take(id, ss.Spans().At(i), ss.Spans())
			}
		}
	}
	e.meter.Held(telemetry.Sessions, e.sessions.Len())
	return td, nil
}

func (e *explainer) take(id string, span ptrace.Span, out ptrace.SpanSlice) {
	if id == "" {
		return
	}
	if spans.Str(span.Attributes(), attr.Kind) == attr.KindEnd {
		if s, ok := e.sessions.Peek(id); ok {
			for _, c := range s.clients.Values() {
				c.close(out)
			}
			e.sessions.Remove(id)
		}
		return
	}
	x := readExchange(span)
	if x == nil {
		return
	}
	s, known := e.sessions.Get(id)
	if !known {
		s = &session{tally: finding.Tally{Scope: id + "auth"}}
		s.clients, _ = simplelru.NewLRU[clientKey, *client](e.config.MaxClients, nil) // Validate checked the size
		e.meter.Evicted(telemetry.Sessions, e.sessions.Add(strings.Clone(id), s))
	}
	key := clientKey{x.request.Address, x.request.Headers.Get("User-Agent")}
	c, known := s.clients.Get(key)
	if !known {
		c = &client{session: s, threshold: e.config.RetryThreshold}
		e.meter.Evicted(telemetry.Clients, s.clients.Add(key, c))
	}
	c.take(x)
}

// exchange is the span of a request that got a response, with what its frames say.
type exchange struct {
	ptrace.Span
	status     int64
	request    *frame.HTTP
	credential *frame.Credential
}

// readExchange returns nil for a span that says nothing about access.
func readExchange(span ptrace.Span) *exchange {
	m := span.Attributes()
	x := &exchange{Span: span, status: spans.Int(m, attr.HTTPStatus)}
	line := x.str(attr.HTTPRequest)
	if x.status == 0 || !mcp.IsRefusal(x.status) && x.str(attr.Metadata) == "" && !gjson.Get(line, "credentials").Exists() {
		return nil
	}
	f, err := frame.Parse(line)
	if err != nil || f.HTTP == nil {
		return nil
	}
	x.request, x.credential = f.HTTP, f.HTTP.Credential()
	return x
}

func (x *exchange) str(key string) string { return spans.Str(x.Attributes(), key) }
func (x *exchange) peer() int64           { return spans.Int(x.Attributes(), attr.Peer) }
func (x *exchange) start() time.Time      { return x.StartTimestamp().AsTime() }

// mayBe reports whether the client could be the one that went by a name. Before its handshake, that is its user agent's.
func (x *exchange) mayBe(name string) bool {
	return name == x.str(attr.Client) || strings.HasPrefix(x.request.Headers.Get("User-Agent"), name)
}

// subject names what was asked for.
func (x *exchange) subject() string {
	if tool := x.str(attr.Tool); tool != "" {
		return tool
	}
	if x.str(attr.Kind) == attr.KindRound {
		return x.str(attr.Method)
	}
	return x.Name()
}

func (x *exchange) fingerprint() string {
	if x.credential == nil {
		return ""
	}
	return x.credential.Fingerprint
}

// claims is nil without a JWT.
func (x *exchange) claims() *frame.JWT {
	if x.credential == nil {
		return nil
	}
	return x.credential.JWT
}

// attempt is one client's try at one thing.
func (x *exchange) attempt() string { return fmt.Sprint(x.peer(), x.subject()) }

// scopes is nil where they are not known.
func (x *exchange) scopes() []string {
	if jwt := x.claims(); jwt != nil {
		return jwt.Scopes
	}
	return nil
}

func (x *exchange) holder() string {
	if jwt := x.claims(); jwt != nil {
		return jwt.Holder
	}
	return ""
}

// step marks the span as a rung of the ladder, with the facts of its credential.
func (x *exchange) step(name string) {
	m := x.Attributes()
	if m.PutStr(attr.AuthStep, name); x.credential == nil {
		return
	}
	m.PutStr(attr.AuthScheme, schemeOf(x.credential))
	m.PutStr(attr.AuthFingerprint, x.credential.Fingerprint)
	if jwt := x.claims(); jwt != nil {
		spans.PutStr(m, attr.AuthIssuer, jwt.Issuer)
		spans.PutStrings(m, attr.AuthAudience, jwt.Audience)
		spans.PutStrings(m, attr.AuthScopes, jwt.Scopes)
		putTime(m.PutStr, attr.AuthNotBefore, jwt.NotBefore)
		putTime(m.PutStr, attr.AuthExpires, jwt.Expires)
	}
}

func putTime(put func(key, value string), key string, at time.Time) {
	if !at.IsZero() {
		put(key, at.UTC().Format(time.RFC3339))
	}
}

func schemeOf(c *frame.Credential) string {
	switch {
	case c.In == frame.InQuery:
		return "?" + c.Name
	case c.Name != "Authorization":
		return c.Name
	case c.Scheme == "":
		return "no known scheme"
	default:
		return c.Scheme
	}
}
