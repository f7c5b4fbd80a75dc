package shim

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const (
	eventStream = "text/event-stream"

	maxHeaders, maxHeaderValue = 64, 4096
)

// recordedHeaders are recorded with Mcp-Param-*. Any other may hold a secret.
var recordedHeaders = strings.Fields("Accept Allow Cache-Control Content-Encoding Content-Length Content-Type Date Last-Event-Id Location " +
	"Mcp-Method Mcp-Name Mcp-Protocol-Version Origin Retry-After Traceparent Tracestate User-Agent Www-Authenticate")

func isEventStream(h http.Header) bool {
	return strings.HasPrefix(strings.ToLower(h.Get("Content-Type")), eventStream)
}

func (x *exchange) requestHead() *frame.HTTP {
	query, session := x.upstream.Query(), x.in.Header.Get("Mcp-Session-Id")
	facts, credentials := x.reducer.Of(x.in.Header, query)
	x.secrets.credentials, x.secrets.sessions = slices.Concat(credentials, x.pathSecrets), []string{session}
	for _, values := range query {
		x.secrets.values = append(x.secrets.values, values...)
		x.secrets.sessions = append(x.secrets.sessions, secret.KeysIn(strings.Join(values, " "))...)
	}
	head := &frame.HTTP{
		Method: text.Name(x.in.Method), URL: x.secrets.address(x.upstream), Protocol: x.in.Proto, Credentials: facts,
		Headers: x.headers(x.in.Header, false), MCPSession: cmp.Or(x.reducer.Fingerprint(session), x.sseSessionOf(x.upstream)),
	}
	if x.sseSessionOf(x.upstream) != "" && !x.isSamePath(x.upstream) {
		x.secrets.sessions = append(x.secrets.sessions, secret.KeysIn(x.upstream.Path)...)
	}
	head.Address, _, _ = net.SplitHostPort(x.in.RemoteAddr)
	head.Connection, _ = x.in.Context().Value(connectionKey{}).(int64)
	if x.dialled != nil {
		head.Dialled = x.secrets.address(x.dialled)
	}
	return head
}

func (x *exchange) responseHead(resp *http.Response) *frame.HTTP {
	if session := resp.Header.Get("Mcp-Session-Id"); session != "" {
		x.secrets.issued.Store(&session)
	}
	return &frame.HTTP{
		Status: resp.StatusCode, Protocol: resp.Proto, Headers: x.headers(resp.Header, true),
		MCPSession: x.reducer.Fingerprint(resp.Header.Get("Mcp-Session-Id")),
	}
}

func (x *exchange) headers(all http.Header, fromServer bool) http.Header {
	kept := http.Header{}
	for name, values := range all {
		mirrored := strings.HasPrefix(name, "Mcp-Param-") && len(kept) < maxHeaders
		if !mirrored && !slices.Contains(recordedHeaders, name) {
			continue
		}
		for _, value := range values[:min(len(values), maxHeaders)] {
			switch {
			case name == "Location":
				value = secret.Address(value)
			case name == "Www-Authenticate":
				value = secret.Challenge(value)
			case mirrored && x.reducer.IsName(name):
				value = secret.Mask
			}
			value, _ = x.secrets.remove(value, fromServer && (name == "Location" || name == "Www-Authenticate"))
			kept[name] = append(kept[name], text.Clip(value, maxHeaderValue))
		}
	}
	return kept
}

// secrets are what a request carried that must not be recorded, even if the server says it back.
type secrets struct {
	credentials []string
	// sessions are its session id and what looks random in its URL. values are all of its query's, which may be ordinary words.
	sessions, values []string
	// issued is a session id that came with the response, while the request's body may still be passing.
	issued atomic.Pointer[string]
}

// remove masks the secrets in s. A complaint is likely to quote them, and does not suffer from a mask too many.
func (k *secrets) remove(s string, complaint bool) (string, bool) {
	found := false
	mask := func(secrets []string, shortest int) {
		for _, known := range secrets {
			if len(known) >= shortest && strings.Contains(s, known) {
				s, found = strings.ReplaceAll(s, known, secret.Mask), true
			}
		}
	}
	sessions := k.sessions
	if issued := k.issued.Load(); issued != nil {
		sessions = append([]string{*issued}, sessions...)
	}
	if complaint {
		mask(k.credentials, 6)
		mask(sessions, 8)
		mask(k.values, 8)
	} else {
		mask(k.credentials, 12)
		mask(sessions, 20)
	}
	return s, found
}

// scrubbedAddresses spares each request the patterns, since a client asks for the same few.
var scrubbedAddresses, _ = lru.New[string, string](32) // fails only for a size below 1

func (k *secrets) address(u *url.URL) string {
	whole := u.String()
	shown, known := scrubbedAddresses.Get(whole)
	if !known {
		shown = secret.Address(whole)
		scrubbedAddresses.Add(whole, shown)
	}
	shown, _ = k.remove(shown, false)
	return text.Clip(shown, maxHeaderValue)
}
