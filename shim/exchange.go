package shim

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// flushInterval lets a short body leave with its head. Streams and bodies of unknown length are flushed at once.
const flushInterval = time.Millisecond

// content is what an exchange is about, which decides how much of it is recorded.
type content int

const (
	// hidden is not recorded at all.
	hidden content = iota
	// unknown has only its heads recorded: an OAuth body is all secrets.
	unknown
	metadata
	// events has its response recorded only if that is a stream.
	events
	messages
)

// exchange is one request on its way through the shim, and its response.
type exchange struct {
	*target
	in *http.Request
	// upstream is the server's URL. asked is the client's, in a reverse proxy.
	upstream, dialled *url.URL
	number            int64
	content           content
	secrets           secrets

	// The request's body may still be passing when the response comes.
	sent, received *tap
	end            frame.HTTP
	// endpoint is this stream's key in the target's table.
	endpoint string
}

// proxy forwards a request, and records as much of it as is safe.
func (t *target) proxy(w http.ResponseWriter, req *http.Request, upstream, asked *url.URL) {
	x := &exchange{target: t, in: req, upstream: upstream, dialled: asked}
	if user := t.url.User; user != nil && asked != nil && req.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/2 always is
	x.begin()
	defer x.close() // a broken stream is passed on by a panic

	proxy := httputil.ReverseProxy{
		Transport: t.transport, FlushInterval: flushInterval, BufferPool: buffers, ErrorLog: discardLog, Rewrite: x.rewrite, ErrorHandler: x.fail,
		ModifyResponse: func(resp *http.Response) error {
			// net/http would add these where the server sent none.
			for _, name := range []string{"Content-Type", "Date"} {
				if resp.Header[name] == nil {
					w.Header()[name] = nil
				}
			}
			x.respond(resp)
			return nil
		},
	}
	proxy.ServeHTTP(w, req)
}

func (x *exchange) rewrite(r *httputil.ProxyRequest) {
	if r.Out.URL = x.upstream; x.dialled != nil {
		r.Out.Host = ""
	}
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values := r.In.Header[name]; values != nil { // ReverseProxy drops them
			r.Out.Header[name] = values
		}
	}
}

func (x *exchange) record(frames ...frame.Frame) {
	if x.content == hidden {
		return
	}
	for i := range frames {
		frames[i].Exchange = x.number
	}
	x.recorder.Append(frames)
}

// begin records the request.
func (x *exchange) begin() {
	known := x.isEndpoint(x.upstream)
	switch {
	case isMetadata(x.upstream):
		x.content = metadata
	case !known && x.dialled == nil && x.url.Path != "/":
		return
	}
	body, whole := readSmallBody(x.in)
	switch contentType := x.in.Header.Get("Content-Type"); {
	case x.content == metadata:
	case strings.HasPrefix(contentType, "application/x-www-form-urlencoded") && !looksLikeRPC(body), strings.HasPrefix(contentType, "multipart/"):
		x.content = unknown
	case known:
		x.content = messages
	case looksLikeRPC(body):
		x.content = messages
		x.otherPaths.Add(x.upstream.Path, struct{}{})
	// A client may send its MCP headers to /token too, so they prove nothing about a body.
	case x.in.ContentLength == 0 && (x.in.Header["Mcp-Session-Id"] != nil || strings.Contains(x.in.Header.Get("Accept"), eventStream)):
		x.content = events
	default:
		x.content = unknown
	}
	if x.content == unknown && x.dialled == nil {
		x.content = hidden
		return
	}

	x.number = x.exchanges.Add(1)
	request := frame.Frame{Kind: frame.Request, HTTP: x.requestHead()}
	if whole && x.in.Header["Content-Encoding"] == nil {
		request.Body = unsafe.String(unsafe.SliceData(body), len(body))
	}
	x.record(request)
	if x.content != messages || x.in.ContentLength == 0 {
		return
	}
	x.sent = x.newTap(frame.Frame{Kind: frame.Message, Dir: frame.ToServer}, x.in.Header, x.in.ContentLength, false)
	if whole {
		x.sent.write(body)
	} else {
		x.in.Body = &tappedBody{ReadCloser: x.in.Body, tap: x.sent}
	}
}

// respond records the head of the response, and taps its body.
func (x *exchange) respond(resp *http.Response) {
	leaves := x.redirect(resp)
	if x.content == hidden {
		return
	}
	head := x.responseHead(resp)
	head.Leaves = leaves
	x.record(frame.Frame{Kind: frame.Response, HTTP: head})
	if resp.StatusCode == http.StatusSwitchingProtocols {
		return
	}
	if x.content != unknown && (x.content != events || isEventStream(resp.Header)) && resp.StatusCode/100 != 3 && resp.ContentLength != 0 {
		template := frame.Frame{Kind: frame.Message, Dir: frame.ToClient}
		if x.content == metadata {
			template = frame.Frame{Kind: frame.Body}
		}
		x.received = x.newTap(template, resp.Header, resp.ContentLength, resp.StatusCode >= 400)
	}
	resp.Body = &tappedBody{ReadCloser: resp.Body, tap: x.received, ended: x.bodyEnded}
	if x.dialled != nil && x.in.Method == http.MethodGet && isEventStream(resp.Header) && resp.ContentLength < 0 && resp.Header["Content-Encoding"] == nil {
		resp.Body = &endpointRewriter{ReadCloser: resp.Body, rewrite: x.throughProxy}
	}
}

// redirect keeps the client inside the proxy where the server names itself, and reports whether it names another.
func (x *exchange) redirect(resp *http.Response) (leaves bool) {
	location := resp.Header.Get("Location")
	to, err := x.upstream.Parse(location)
	if location == "" || resp.StatusCode/100 != 3 || err != nil {
		return false
	}
	if x.isSameOrigin(to) && x.content == messages && (resp.StatusCode == http.StatusTemporaryRedirect || resp.StatusCode == http.StatusPermanentRedirect) {
		x.otherPaths.Add(to.Path, struct{}{})
	}
	if x.dialled != nil {
		resp.Header.Set("Location", x.throughProxy(location))
	}
	return !x.isSameOrigin(to)
}

// throughProxy returns a reference that takes the client, through the proxy, where ref would have taken it without.
func (x *exchange) throughProxy(ref string) string {
	meant, err := x.upstream.Parse(ref)
	if err != nil || !x.isSameOrigin(meant) {
		return ref
	}
	if reached, err := x.dialled.Parse(ref); err == nil && reached.Host == x.dialled.Host && x.upstreamURL(reached).Path == meant.Path {
		return ref
	}
	meant.Scheme, meant.Host, meant.User = x.dialled.Scheme, x.dialled.Host, nil
	return meant.String()
}

// announce notes where an HTTP+SSE stream takes its messages.
func (x *exchange) announce(ref string) *frame.HTTP {
	head := &frame.HTTP{Event: frame.EndpointEvent}
	if to, err := x.upstream.Parse(strings.TrimSpace(ref)); err == nil && x.endpoint == "" {
		x.endpoint = endpointKey(to)
		head.URL, head.MCPSession, head.Leaves = x.secrets.address(to), x.reducer.Fingerprint(x.endpoint), !x.isSameOrigin(to)
		x.sseEndpoints.Store(x.endpoint, head.MCPSession)
	}
	return head
}

func (x *exchange) bodyEnded(err error) {
	switch {
	case err == nil:
		x.end.By = frame.ByServer
	case x.in.Context().Err() == nil:
		x.end.By, x.end.Error = frame.ByServer, x.describe(err)
	}
}

func (x *exchange) fail(w http.ResponseWriter, _ *http.Request, err error) {
	if x.in.Context().Err() != nil || errors.Is(err, context.Canceled) {
		return
	}
	x.end.By, x.end.Error = frame.ByProxy, x.describe(err)
	http.Error(w, fmt.Sprintf("mcpotel: no response from %s: %s", x.url.Host, x.end.Error), http.StatusBadGateway)
}

func (x *exchange) describe(err error) string {
	said, _ := x.secrets.remove(err.Error(), true)
	return text.Name(secret.Scrub(said))
}

func (x *exchange) close() {
	if x.endpoint != "" {
		x.sseEndpoints.Delete(x.endpoint)
	}
	for _, t := range []*tap{x.sent, x.received} {
		if t != nil {
			x.end.Undecoded += t.close()
		}
	}
	if x.end.By == "" {
		x.end.By = frame.ByClient
	}
	x.record(frame.Frame{Kind: frame.Close, HTTP: &x.end})
}

var buffers bufferPool

var pooled = sync.Pool{New: func() any { return new([32 << 10]byte) }}

type bufferPool struct{}

func (bufferPool) Get() []byte  { return pooled.Get().(*[32 << 10]byte)[:] }
func (bufferPool) Put(b []byte) { pooled.Put((*[32 << 10]byte)(b)) }
