package mcpcallprocessor

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// maxKeptBody bounds what is held of a body that is no reply: an error page, or metadata.
const maxKeptBody = 64 << 10

// exchange is one HTTP request and what has come of it so far.
type exchange struct {
	number int64
	at     moment
	client *client
	// request is empty if its frame was missed, and response nil until it comes. The lines are their frames'.
	request, response         *frame.HTTP
	requestLine, responseLine string
	url                       *url.URL

	// calls are the client's requests in it. carried says that it held any message of the client's.
	calls                         []*callState
	hasClientMessage, inHandshake bool
	// resumable says that an event had an id, so that the reply may come on another stream.
	resumable bool
	// eventReused says that the event being read has the id of an earlier one.
	eventReused bool
	// isSSESession says that it is the stream of an HTTP+SSE session.
	isSSESession bool
	// body is what came in place of a reply.
	body   *frame.Frame
	bodyAt moment
}

func (x *exchange) isMetadata() bool { return strings.Contains(x.url.Path, "/.well-known/") }

func (x *exchange) resumes() bool { return x.request.Headers.Get("Last-Event-Id") != "" }

func (x *exchange) status() int {
	if x == nil || x.response == nil {
		return 0
	}
	return x.response.Status
}

// endHandshake comes before the close, which the client's next request can overtake.
func (x *exchange) endHandshake() {
	if x.inHandshake {
		x.inHandshake, x.client.inHandshake = false, false
	}
}

func (x *exchange) openCalls() []*callState {
	return slices.DeleteFunc(slices.Clone(x.calls), func(c *callState) bool { return !c.isOpen() })
}

// takeHTTPFrame analyses a frame of an exchange.
func (s *session) takeHTTPFrame(e *recording.Entry, at moment) {
	f := &e.Frame
	x := s.exchanges[f.Exchange]
	if x == nil {
		x = &exchange{number: f.Exchange, at: at, request: new(frame.HTTP), url: new(url.URL)}
		if len(s.exchanges) < s.config.MaxOpenCalls {
			s.exchanges[f.Exchange] = x
		}
	}
	s.exchange = x
	defer func() { s.exchange, s.client = nil, s.defaultClient }()

	switch f.Kind {
	case frame.Request:
		x.at, x.request, x.requestLine = at, f.HTTP, e.Line
		if u, err := url.Parse(f.HTTP.URL); err == nil {
			x.url = u
		}
		return
	case frame.Message:
		if f.Dir == frame.ToServer || x.status() < 300 {
			s.httpMessage(x, f, at)
			return
		}
	}
	s.client = s.clientOf(x, nil)
	switch f.Kind {
	case frame.Response:
		if x.response, x.responseLine = f.HTTP, e.Line; f.HTTP.MCPSession != "" && s.client.mcpSession == "" {
			s.bindMCPSession(s.client, f.HTTP.MCPSession)
		}
		if s.client.served = s.client.served || x.hasClientMessage && x.status()/100 == 2 && !x.inHandshake; x.status() >= 300 {
			x.endHandshake()
		}
	case frame.Event:
		if x.resumable = x.resumable || f.EventID != ""; f.HTTP.Event == frame.EndpointEvent {
			s.openStream(x, f.HTTP, at)
		}
	case frame.Message, frame.Body:
		x.keepBody(f, at)
	case frame.Close:
		s.closeExchange(x, f.HTTP, at)
		delete(s.exchanges, x.number)
	}
}

func (x *exchange) keepBody(f *frame.Frame, at moment) {
	if x.body == nil {
		kept := *f
		if len(kept.Body) > maxKeptBody {
			kept = kept.Stub("")
		}
		x.body, x.bodyAt = &kept, at
	}
}

func (s *session) httpMessage(x *exchange, f *frame.Frame, at moment) {
	if f.Cut && f.Tail == "" { // the connection broke within it, which the close frame tells
		return
	}
	line := jsonrpc.Read(f, s.config.MaxDepth)
	if c := x.onlyCall(); len(line.Messages) == 0 && f.Cut && f.Dir == frame.ToClient && c != nil {
		line = jsonrpc.Line{Flaw: jsonrpc.Cut, Messages: []jsonrpc.Message{{Kind: jsonrpc.Response, ID: c.id, Broken: true}}}
	}
	messages := credibleMessages(&line, f, at)
	if len(messages) == 0 {
		if s.client = s.clientOf(x, nil); f.Dir == frame.ToClient {
			x.keepBody(f, at)
		} else {
			s.reportNoise(f.Dir, f.Body, at)
		}
		return
	}
	s.client = s.clientOf(x, messages[0].Message)
	x.hasClientMessage, x.resumable = x.hasClientMessage || f.Dir == frame.ToServer, x.resumable || f.EventID != ""
	defer func() { x.eventReused = false }()
	if x.eventReused = s.client.noteEvent(f.EventID); x.eventReused && x.resumes() {
		return
	}
	for i := range messages {
		switch m := &messages[i]; m.Kind {
		case jsonrpc.Request:
			s.takeRequest(m)
		case jsonrpc.Notification:
			s.takeNotification(m)
		default:
			s.client.served = s.client.served || m.Result.Exists()
			x.endHandshake()
			s.takeReply(m)
		}
	}
}

// addToExchange ties a call to the exchange that it came in.
func (s *session) addToExchange(c *callState) {
	x := s.exchange
	if x == nil {
		return
	}
	if s.markBusy(c.at); c.dir != frame.ToServer {
		return
	}
	x.calls = append(x.calls, c)
}

// callAnsweredBy returns the call in this exchange that m answers. That settles it where ids are reused or missing.
func (x *exchange) callAnsweredBy(m *message) *callState {
	if x == nil || m.dir != frame.ToClient {
		return nil
	}
	for _, c := range x.calls {
		if c.isOpen() && (c.id == m.ID || len(x.calls) == 1 && (m.ID == "" || m.ID.Loose() == c.id.Loose())) {
			return c
		}
	}
	return nil
}

// openStream starts an HTTP+SSE session.
func (s *session) openStream(x *exchange, endpoint *frame.HTTP, at moment) {
	if s.client.mcpSession != "" || s.client.served { // only now is it plain that this is another client
		x.client = s.newClient(x)
		s.client = x.client
	}
	s.bindMCPSession(s.client, endpoint.MCPSession)
	if s.client.usesSSE, x.isSSESession = true, true; s.client.refusedInitialize != nil {
		s.client.refusedInitialize.Severity, s.client.refusedInitialize.Message = finding.Info, "initialize was turned away, and the client fell back to the older HTTP+SSE transport"
		s.attachToInternal(s.internalSpan(attr.KindExchange, at), at, s.client.refusedInitialize)
	}
	if endpoint.Leaves {
		s.attachToInternal(s.internalSpan(attr.KindExchange, at), at, s.bypassFinding(at.lines(), endpoint.URL))
	}
}

func (s *session) bypassFinding(lines finding.Lines, to string) *finding.Finding {
	return s.tally.Say(ruleBypassed, s.client.run.ID, "", lines, "", func() string {
		return fmt.Sprintf("the server sent the client to %s, so what follows is not recorded; make that the --target", text.Name(to))
	})
}

// describe adds the attributes of the transport and, for what the client sent, those of its request.
func (x *exchange) describe(m pcommon.Map, fromClient bool) {
	m.PutInt(attr.Exchange, x.number)
	m.PutStr(attr.Transport, "tcp")
	m.PutStr(attr.NetworkProtocol, "http")
	spans.PutStr(m, attr.ServerAddress, text.Name(x.url.Hostname()))
	if port, err := strconv.Atoi(x.url.Port()); err == nil {
		m.PutInt(attr.ServerPort, int64(port))
	} else if x.url.Host != "" {
		m.PutInt(attr.ServerPort, map[string]int64{"http": 80, "https": 443}[x.url.Scheme])
	}
	spans.PutStr(m, attr.MCPSession, text.Name(x.client.mcpSession))
	if x.response != nil {
		spans.PutStr(m, attr.NetworkVersion, text.Name(strings.TrimSuffix(strings.TrimPrefix(x.response.Protocol, "HTTP/"), ".0")))
	}
	if !fromClient {
		return
	}
	spans.PutStr(m, attr.HTTPMethod, text.Name(x.request.Method))
	spans.PutStr(m, attr.HTTPRequest, x.requestLine)
	if x.response != nil {
		m.PutInt(attr.HTTPStatus, int64(x.status()))
		m.PutStr(attr.HTTPResponse, x.responseLine)
	}
}

// onlyCall returns the exchange's call, if it has just one and that is open.
func (x *exchange) onlyCall() *callState {
	if x == nil || len(x.calls) != 1 || !x.calls[0].isOpen() {
		return nil
	}
	return x.calls[0]
}
