// Package client speaks to a live server in raw JSON-RPC, which no SDK allows.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// Question is what a server asks of the client, in any of the forms that the revisions have.
type Question struct {
	// Key is "" for a request of the server's own.
	Key, Method string
	Params      gjson.Result
}

// Options say how to reach a server, and what to tell it.
type Options struct {
	Dial Dialer
	// Revision pins one. Without it the latest that the server speaks is taken or, with PreferLegacy, one with a handshake.
	// Legacy, if set, is the one that such a handshake asks for.
	Revision, Legacy string
	PreferLegacy     bool
	// Capabilities is the JSON object to declare.
	Capabilities string
	// Timeout is the longest silence that a request sits through.
	Timeout time.Duration
	// Answer returns the result for a question as JSON, or "" if it has none.
	Answer func(Question) string
	// Heard, if set, gets the server's notifications.
	Heard func(*jsonrpc.Message)
}

// Dialer opens a way to the server, which hands all that comes back to deliver.
type Dialer func(deliver func(arrival)) (transport, error)

type transport interface {
	// send does not wait for a reply. Giving ctx up abandons it.
	send(ctx context.Context, out *outgoing) error
	close()
}

// outgoing is a message or a batch, with what HTTP needs to know of it.
type outgoing struct {
	raw      string
	first    *jsonrpc.Message
	revision string
	// tool is the definition of the one that is called, if that is known.
	tool gjson.Result
}

// arrival is a message, or word that nothing more will come: for one outgoing or, without that, at all.
type arrival struct {
	message *jsonrpc.Message
	err     error
	of      *outgoing
}

// ErrTimeout is wrapped when the server says nothing for too long.
var ErrTimeout = errors.New("no answer")

// Client is not safe for concurrent use.
type Client struct {
	opts     Options
	wire     transport
	arrivals chan arrival
	stop     chan struct{}
	// gone is why the server can no longer be reached.
	gone error
	// ended is set as soon as that is so, even while no request is open.
	ended *atomic.Bool

	// revision is "" until a handshake has settled it.
	revision string
	lastID   int
	tools    map[string]gjson.Result
	// late is an answer to the probe that came after it was given up.
	probeID jsonrpc.ID
	late    *jsonrpc.Message
}

// Dial starts or finds the server. It sends nothing yet.
func Dial(opts Options) (*Client, error) {
	c := &Client{opts: opts}
	return c, c.dial()
}

func (c *Client) dial() (err error) {
	arrivals, stop := make(chan arrival, 1<<14), make(chan struct{})
	ended := new(atomic.Bool)
	c.arrivals, c.stop, c.gone, c.ended = arrivals, stop, nil, ended
	c.wire, err = c.opts.Dial(func(a arrival) {
		if a.err != nil && a.of == nil {
			ended.Store(true)
		}
		select {
		case arrivals <- a:
		case <-stop:
		}
	})
	return err
}

// Close ends the session, and the server if it was started.
func (c *Client) Close() {
	if c.wire != nil {
		close(c.stop)
		c.wire.close()
		c.wire = nil
	}
}

// Gone is why nothing more can be sent, or nil.
func (c *Client) Gone() error { return c.gone }

// Ended reports whether the server has gone, whether or not a request has met with that.
func (c *Client) Ended() bool { return c.wire == nil || c.ended.Load() }

func (c *Client) isModern() bool { return c.revision >= mcp.Modern }

// newID cannot be taken for one that a user wrote.
func (c *Client) newID() string {
	c.lastID++
	return `"mcpotel-` + strconv.Itoa(c.lastID) + `"`
}

// Request writes one. params is a JSON object, or "".
func (c *Client) Request(method, params string) string {
	raw := `{"jsonrpc":"2.0",`
	if !strings.HasPrefix(method, "notifications/") {
		raw += `"id":` + c.newID() + ","
	}
	raw += `"method":` + jsonvalue.Spell(method)
	if params != "" {
		raw += `,"params":` + params
	}
	return raw + "}"
}

// OwnParams leaves out what was the recorded client's, or its trace's.
func OwnParams(params gjson.Result) string {
	raw := params.Raw
	for key := range params.Get("_meta").All() {
		if strings.HasPrefix(key.Str, "io.modelcontextprotocol/") || slices.Contains([]string{"traceparent", "tracestate", "baggage"}, key.Str) {
			raw, _ = sjson.Delete(raw, "_meta."+gjson.Escape(key.Str)) // it fails only for an empty path
		}
	}
	if meta := gjson.Get(raw, "_meta"); meta.Exists() && len(meta.Map()) == 0 {
		raw, _ = sjson.Delete(raw, "_meta")
	}
	return strings.Clone(raw)
}

func set(raw, path, value string) string {
	if changed, err := sjson.SetRaw(raw, path, value); err == nil {
		return changed
	}
	return raw
}

const clientInfo = `{"name":"mcpotel","version":"1"}`

// describe adds what a request of 2026-07-28 must say of itself, unless it says so already.
func (c *Client) describe(raw, revision string) string {
	if gjson.Get(raw, "params._meta."+mcp.MetaProtocolVersion).Exists() {
		return raw
	}
	raw = set(raw, "params._meta."+mcp.MetaProtocolVersion, strconv.Quote(revision))
	raw = set(raw, "params._meta."+mcp.MetaClientCapabilities, c.opts.Capabilities)
	return set(raw, "params._meta."+mcp.MetaClientInfo, clientInfo)
}

// exchange sends a message or a batch as it is, and returns the reply to each request in it.
func (c *Client) exchange(ctx context.Context, raw string, patience time.Duration) (replies []*jsonrpc.Message, err error) {
	messages := jsonrpc.ReadJSON(raw).Messages
	if c.gone != nil || len(messages) == 0 {
		return nil, errors.Join(c.gone, ctx.Err())
	}
	var owed []jsonrpc.ID
	for _, m := range messages {
		if m.Kind == jsonrpc.Request {
			owed = append(owed, m.ID)
		}
	}
	out := &outgoing{raw: raw, first: &messages[0], revision: c.revision, tool: c.tools[messages[0].Params.Get("name").Str]}
	sending, abandon := context.WithCancel(ctx)
	// A stream that has its answer is left to end by itself, or it would be recorded as cancelled.
	defer func() { time.AfterFunc(map[bool]time.Duration{true: time.Second}[err == nil], abandon) }()
	silence := time.AfterFunc(patience, abandon)
	defer silence.Stop()
	if err := c.wire.send(sending, out); err != nil {
		return nil, err
	}
	for len(owed) > 0 {
		var a arrival
		select {
		case a = <-c.arrivals:
		case <-sending.Done():
			c.cancel(out, owed)
			return replies, errors.Join(ctx.Err(), fmt.Errorf("%w for %s", ErrTimeout, patience))
		}
		switch m := a.message; {
		case a.err != nil && a.of == nil:
			c.gone = a.err
			return replies, a.err
		case a.err != nil && a.of == out && sending.Err() == nil:
			return replies, a.err
		case m == nil:
		case m.Kind == jsonrpc.Response:
			// An error about a request that could not be read has no id.
			if i := slices.IndexFunc(owed, func(id jsonrpc.ID) bool {
				return id.Loose() == m.ID.Loose() || m.ID == "" && (a.of == nil || a.of == out)
			}); i >= 0 {
				owed, replies = slices.Delete(owed, i, i+1), append(replies, m)
			} else if m.ID == c.probeID {
				c.late = m
			}
		case m.Kind == jsonrpc.Request:
			silence.Stop()
			c.respond(ctx, m)
			silence.Reset(patience)
		default:
			if c.opts.Heard != nil {
				c.opts.Heard(m)
			}
			if m.Method == mcp.Progress {
				silence.Reset(patience)
			}
		}
	}
	return replies, nil
}

// cancel tells the server that no one is waiting any more.
func (c *Client) cancel(out *outgoing, owed []jsonrpc.ID) {
	if _, overHTTP := c.wire.(*web); mcp.IsHandshake(out.first.Method) || overHTTP && c.isModern() { // closing the stream has said it
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for _, id := range owed {
		spelled := string(id)
		if strings.HasPrefix(spelled, `"`) {
			spelled = jsonvalue.Spell(id.Text())
		}
		c.tell(ctx, c.Request(mcp.Cancelled, `{"requestId":`+spelled+`,"reason":"the client stopped waiting"}`))
	}
}

// tell sends what gets no reply. If that fails, so will whatever is waited for next.
func (c *Client) tell(ctx context.Context, raw string) {
	m := jsonrpc.Parse(raw)
	_ = c.wire.send(ctx, &outgoing{raw: raw, first: &m, revision: c.revision})
}

func (c *Client) respond(ctx context.Context, m *jsonrpc.Message) {
	outcome := `"result":{}`
	if m.Method != mcp.Ping {
		switch result := c.opts.Answer(Question{Method: m.Method, Params: m.Params}); {
		case result != "":
			outcome = `"result":` + result
		case m.Method == mcp.Elicit:
			outcome = `"result":{"action":"cancel"}`
		default:
			outcome = `"error":{"code":-32601,"message":"Method not found"}`
		}
	}
	c.tell(ctx, `{"jsonrpc":"2.0","id":`+gjson.Get(m.Raw, "id").Raw+","+outcome+"}")
}

// call sends one request and returns its reply.
func (c *Client) call(ctx context.Context, raw string) (*jsonrpc.Message, error) {
	if c.isModern() {
		raw = c.describe(raw, c.revision)
	}
	replies, err := c.exchange(ctx, raw, c.opts.Timeout)
	if len(replies) == 0 {
		return nil, cmp.Or(err, errors.New("that is no request"))
	}
	return replies[0], nil
}
