package mcplintprocessor

import (
	"net/http"
	"strings"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const (
	versionHeader = "Mcp-Protocol-Version"

	jsonType        = "application/json"
	eventStreamType = "text/event-stream"
)

// parseHTTPHead reads the recorded frame of an HTTP request or response. It returns nil if there is none.
func parseHTTPHead(line string) *frame.HTTP {
	if line == "" {
		return nil
	}
	f, _ := frame.Parse(line) // mcp_call has read it before.
	return f.HTTP
}

// httpResponse returns the head of the HTTP response, or nil.
func (p *pass) httpResponse() *frame.HTTP {
	if p.parsedHTTPResponse == nil {
		p.parsedHTTPResponse = parseHTTPHead(p.span.HTTPResponse())
	}
	return p.parsedHTTPResponse
}

func (p *pass) requestHeader(name string) string {
	if p.httpRequest == nil {
		return ""
	}
	return p.httpRequest.Headers.Get(name)
}

// responseHeaders is nil if no HTTP response was recorded.
func (p *pass) responseHeaders() http.Header {
	if response := p.httpResponse(); response != nil {
		return response.Headers
	}
	return nil
}

// responseType is the media type of the HTTP response, or "".
func (p *pass) responseType() string { return mediaType(p.responseHeaders().Get("Content-Type")) }

// mediaType returns a Content-Type, or one entry of an Accept, in lower case and without its parameters.
func mediaType(field string) string {
	name, _, _ := strings.Cut(field, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

// ownsExchange reports whether this is the span on which an HTTP exchange is judged.
// A notification's is not, since its exchange has a span of its own.
func (p *pass) ownsExchange() bool {
	return p.httpRequest != nil && (p.isRequest || p.method == "")
}

// isMCPExchange reports whether an HTTP exchange is known to be MCP's. The shim records others too, such as a login's.
func (p *pass) isMCPExchange() bool {
	return p.isRequest || p.kind == attr.KindExchange || p.httpRequest.MCPSession != ""
}

func isSuccess(status int64) bool  { return status >= 200 && status <= 299 }
func isRedirect(status int64) bool { return status >= 300 && status <= 399 }
