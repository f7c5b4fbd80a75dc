package mcplintprocessor

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var (
	ruleAccept = finding.Define(finding.Rule{
		ID:       "spec.accept",
		Severity: finding.Warn,
		Since:    mcp.Rev2503,
		Doc:      "A POST's `Accept` does not list both JSON and an event stream. A wildcard passes if the server takes it.",
	})
	ruleContentType = finding.Define(finding.Rule{
		ID:       "spec.content_type",
		Severity: finding.Warn,
		Since:    mcp.Rev2503,
		Doc:      "A request is answered as neither `application/json` nor `text/event-stream`.",
	})
	ruleAccepted = finding.Define(finding.Rule{
		ID:       "spec.status_202",
		Severity: finding.Warn,
		Since:    mcp.Rev2503,
		Doc:      "A notification or response is taken with another success than an empty 202.",
	})
	ruleSession = finding.Define(finding.Rule{
		ID:       "spec.session",
		Severity: finding.Warn,
		Since:    mcp.Rev2503,
		Until:    mcp.Rev2511,
		Doc:      "A request lacks its session's id, an ended session is still served, or a client keeps to one that got 404.",
	})
	ruleVersionHeader = finding.Define(finding.Rule{
		ID:       "spec.version_header",
		Severity: finding.Warn,
		Since:    mcp.Rev2506,
		Until:    mcp.Rev2511,
		Doc:      "A request after `initialize` lacks `MCP-Protocol-Version`.",
	})
	ruleGetStream = finding.Define(finding.Rule{
		ID:       "spec.get_stream",
		Severity: finding.Warn,
		Since:    mcp.Rev2503,
		Until:    mcp.Rev2511,
		Doc:      "A session's GET succeeds without an event stream, or its stream carries a response and resumes nothing.",
	})
	ruleEventID = finding.Define(finding.Rule{
		ID:       "spec.event_id",
		Severity: finding.Warn,
		Since:    mcp.Rev2503,
		Until:    mcp.Rev2511,
		Doc:      "An event has the id of an earlier one in the session, and is no replay.",
	})
)

const (
	jsonType    = "application/json"
	eventStream = "text/event-stream"
)

type transport struct {
	// deleted is when the server agreed to end the session, and lost when it first answered 404.
	deleted, lost time.Time
	// authorized is when a token was first taken.
	authorized time.Time
}

func (c *call) responseHead() *frame.HTTP { return readHead(c.str(attr.HTTPResponse)) }

func mediaType(head *frame.HTTP) string {
	if head == nil {
		return ""
	}
	return bare(head.Headers.Get("Content-Type"))
}

func bare(mediaType string) string {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

func isMetadata(head *frame.HTTP) bool { return strings.Contains(head.URL, "/.well-known/") }

// checkTransport judges Streamable HTTP. A notification's exchange has a span of its own.
func (c *call) checkTransport() {
	if c.is(attr.OnStream) {
		return
	}
	if c.is(attr.EventReused) && c.alone() {
		c.say(ruleEventID, "the server gave an event the id of an earlier one in the session, so a client cannot resume after it")
	}
	if c.is(attr.ReplyAstray) {
		c.say(ruleGetStream, "the server answered %s on the GET stream; answer on the POST that brought it", c.name())
	}
	// Other recorders keep no headers.
	if c.head == nil || len(c.head.Headers) == 0 || isMetadata(c.head) || c.method != "" && !c.isRequest {
		return
	}
	// The shim also records a POST that it knows nothing of, such as a login's.
	isMessage := c.isRequest || c.kind == attr.KindExchange || c.head.MCPSession != ""
	if c.head.Method == http.MethodPost && isMessage {
		c.checkPost()
	}
	if c.isRequest && c.revision == mcp.Modern {
		c.checkMirrors()
	}
	if c.version != "" && c.method != mcp.Initialize && isMessage && c.alone() && c.header("Mcp-Protocol-Version") == "" {
		c.say(ruleVersionHeader, "the client sent %s without MCP-Protocol-Version, so the server takes it for 2025-03-26", c.name())
	}
	if c.alone() {
		c.checkSession()
	}
}

func (c *call) checkPost() {
	listed := map[string]bool{}
	for accepted := range strings.SplitSeq(strings.Join(c.head.Headers.Values("Accept"), ","), ",") {
		listed[bare(accepted)] = true
	}
	covers := func(kind string) bool {
		family, _, _ := strings.Cut(kind, "/")
		return listed[kind] || c.status != http.StatusNotAcceptable && (listed["*/*"] || listed[family+"/*"])
	}
	// A client of HTTP+SSE may be at the wrong address, which the server's refusal tells.
	if (!covers(jsonType) || !covers(eventStream)) && c.status != http.StatusNotFound && c.status != http.StatusMethodNotAllowed {
		c.say(ruleAccept, "the client sent %s with an Accept that does not list both application/json and text/event-stream", c.name())
	}
	response := c.responseHead()
	switch kind := mediaType(response); {
	case response == nil || c.status/100 != 2:
	case c.isRequest && kind != jsonType && kind != eventStream:
		c.say(ruleContentType, "the server answered %s with HTTP %d and %s, so clients find no reply; use application/json or text/event-stream",
			c.name(), c.status, cmp.Or(text.Name(kind), "no Content-Type"))
	case c.kind != attr.KindExchange:
	case c.status != http.StatusAccepted:
		c.say(ruleAccepted, "the server took a notification or a response with HTTP %d; it must be 202, with no body", c.status)
	case cmp.Or(response.Headers.Get("Content-Length"), "0") != "0":
		c.say(ruleAccepted, "the server took a notification or a response with a body; a 202 must have none")
	}
}

func (c *call) checkSession() {
	ok, after := c.status/100 == 2, func(t time.Time, wait time.Duration) bool { return !t.IsZero() && c.start().Sub(t) > wait }
	if c.head.MCPSession == "" {
		if c.isRequest && c.method != mcp.Initialize && c.version != "" && c.deleted.IsZero() && c.lost.IsZero() && c.sawAll(ruleSession) {
			c.say(ruleSession, "the client sent %s without the Mcp-Session-Id that the server gave", c.name())
		}
		return
	}
	switch method := c.head.Method; {
	case ok && after(c.deleted, 0) && method != http.MethodDelete:
		c.say(ruleSession, "the server served %s in a session that had been deleted; it must answer 404", c.name())
	case c.status == http.StatusNotFound && method == http.MethodPost && c.lost.IsZero():
		c.lost = c.end()
	case c.status == http.StatusNotFound && c.isRequest && after(c.lost, grace):
		c.say(ruleSession, "the client sent %s in a session that had got 404; it must initialize again, without the id", c.name())
	case ok && method == http.MethodDelete:
		c.deleted = c.end()
	case ok && method == http.MethodGet && mediaType(c.responseHead()) != eventStream:
		c.say(ruleGetStream, "the server answered GET with HTTP %d and no event stream; without one it must answer 405", c.status)
	}
}
