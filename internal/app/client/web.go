package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/sse"
)

const eventStream = "text/event-stream"

// Refusal is an HTTP error that holds no JSON-RPC reply.
type Refusal struct {
	Status          int
	Challenge, Body string
}

func (r *Refusal) Error() string {
	said := fmt.Sprintf("HTTP %d %s", r.Status, http.StatusText(r.Status))
	return strings.TrimSuffix(said+": "+cmp.Or(secret.Challenge(r.Challenge), text.Excerpt(r.Body)), ": ")
}

type web struct {
	client  *http.Client
	headers http.Header
	deliver func(arrival)
	// life ends the streams that belong to no request.
	life context.Context
	end  context.CancelFunc

	mu                     sync.Mutex
	url, session, revision string
	// onStream says that the server speaks HTTP+SSE, and url is then its endpoint.
	onStream bool
}

// URL dials a server on HTTP. The headers go with every request, and never to another origin.
func URL(address string, headers http.Header) Dialer {
	return func(deliver func(arrival)) (transport, error) {
		w := &web{url: address, headers: headers, deliver: deliver}
		w.life, w.end = context.WithCancel(context.Background())
		w.client = &http.Client{Transport: &http.Transport{}, CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if req.URL.Host != via[0].URL.Host || len(via) > 5 {
				return http.ErrUseLastResponse
			}
			return nil
		}}
		return w, nil
	}
}

func (w *web) do(ctx context.Context, method, body string, own http.Header) (*http.Response, error) {
	w.mu.Lock()
	req, err := http.NewRequestWithContext(ctx, method, w.url, strings.NewReader(body))
	session, revision := w.session, w.revision
	w.mu.Unlock()
	if err != nil {
		return nil, err
	}
	usual := map[string]string{"Accept": eventStream, "User-Agent": "mcpotel", "Mcp-Session-Id": session, "Mcp-Protocol-Version": revision}
	if method == http.MethodPost {
		usual["Accept"], usual["Content-Type"] = "application/json, "+eventStream, "application/json"
	}
	for name, value := range usual {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	for _, headers := range []http.Header{own, w.headers} {
		for name, values := range headers {
			req.Header[name] = values
		}
	}
	resp, err := w.client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // without the URL
	}
	return resp, err
}

// mirrors are the headers in which 2026-07-28 repeats parts of a request.
func mirrors(out *outgoing) http.Header {
	m, h := out.first, http.Header{}
	version := m.Params.Get("_meta." + mcp.MetaProtocolVersion).Str
	if version == "" && out.revision < mcp.Modern || m.Method == "" {
		return h
	}
	h.Set("Mcp-Protocol-Version", mcp.EncodeHeader(cmp.Or(version, out.revision)))
	h.Set("Mcp-Method", mcp.EncodeHeader(m.Method))
	if name := mcp.MirroredName(m.Method, m.Params); name.Exists() {
		h.Set("Mcp-Name", mcp.EncodeHeader(name.String()))
	}
	params, _ := mcp.MirroredParams(jsonvalue.Decode(out.tool.Get("inputSchema").Raw)) // the server will say what is wrong
	for _, p := range params {
		if value := p.In(m.Params.Get("arguments")); value.Type != gjson.Null && m.Method == mcp.CallTool {
			h.Set("Mcp-Param-"+p.Header, mcp.EncodeHeader(value.String()))
		}
	}
	return h
}

func (w *web) send(ctx context.Context, out *outgoing) error {
	w.mu.Lock()
	w.revision = out.revision
	w.mu.Unlock()
	if out.first.Kind != jsonrpc.Request && !strings.HasPrefix(out.raw, "[") {
		err := w.post(ctx, out)
		if err == nil && out.first.Method == mcp.Initialized {
			w.listen()
		}
		return err
	}
	go func() {
		if err := w.post(ctx, out); err != nil {
			w.deliver(arrival{err: err, of: out})
		}
	}()
	return nil
}

func (w *web) post(ctx context.Context, out *outgoing) error {
	resp, err := w.do(ctx, http.MethodPost, out.raw, mirrors(out))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	isRequest, greets := out.first.Kind == jsonrpc.Request, out.first.Method == mcp.Initialize
	w.mu.Lock()
	if greets {
		w.session = resp.Header.Get("Mcp-Session-Id")
	}
	resumable, onStream := w.session != "", w.onStream
	w.mu.Unlock()
	if isStream(resp) {
		answered, lastEvent, err := w.read(resp.Body, out, nil)
		// From 2025-11-25 a server may hang up, and have the client come back for the rest.
		for !answered && isRequest && resumable && lastEvent != "" && ctx.Err() == nil {
			time.Sleep(200 * time.Millisecond)
			if answered, lastEvent, err = w.resume(ctx, out, lastEvent); err != nil {
				break
			}
		}
		if answered || !isRequest {
			return nil
		}
		return cmp.Or(err, errors.New("the server closed the stream without an answer"))
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, frame.LargestMaxSize))
	switch body, status := string(data), resp.StatusCode; {
	case err != nil:
		return err
	case greets && !onStream && (status == 400 && !strings.Contains(body, `"jsonrpc"`) || status == 404 || status == 405) && w.openStream(ctx):
		return w.post(ctx, out)
	case !mcp.IsRefusal(status) && (isRequest || status < 300) && strings.Contains(body, `"jsonrpc"`) && deliverAll(w.deliver, body, out):
		return nil
	case status >= 300:
		return &Refusal{status, w.hide(strings.Join(resp.Header.Values("Www-Authenticate"), ", ")), w.hide(body)}
	case isRequest && status != http.StatusAccepted:
		return fmt.Errorf("HTTP %d held no answer: %s", status, text.Excerpt(w.hide(body)))
	}
	return nil
}

// hide masks the user's headers where a server says them back.
func (w *web) hide(said string) string {
	for _, values := range w.headers {
		for word := range strings.FieldsSeq(strings.Join(values, " ")) {
			if len(word) >= 6 && word != "Bearer" {
				said = strings.ReplaceAll(said, word, secret.Mask)
			}
		}
	}
	return said
}

func isStream(resp *http.Response) bool {
	return resp.StatusCode == http.StatusOK && strings.HasPrefix(strings.ToLower(resp.Header.Get("Content-Type")), eventStream)
}

// read delivers the messages of a stream. endpoint, if set, gets the data of that event.
func (w *web) read(body io.Reader, of *outgoing, endpoint chan<- string) (answered bool, lastEvent string, err error) {
	var data []byte
	_, err = io.Copy(&sse.Parser{Data: func(p []byte) { data = append(data, p...) }, Dispatch: func(eventType, id string) {
		if eventType == frame.EndpointEvent {
			select {
			case endpoint <- string(data):
			default:
			}
		} else {
			answered = deliverAll(w.deliver, string(data), of) || answered
		}
		data, lastEvent = data[:0], cmp.Or(id, lastEvent)
	}}, body)
	return answered, lastEvent, err
}

func (w *web) resume(ctx context.Context, out *outgoing, after string) (answered bool, lastEvent string, err error) {
	resp, err := w.do(ctx, http.MethodGet, "", http.Header{"Last-Event-Id": {after}})
	if err != nil {
		return false, "", err
	}
	defer resp.Body.Close()
	if !isStream(resp) {
		return false, "", &Refusal{Status: resp.StatusCode}
	}
	answered, lastEvent, err = w.read(resp.Body, out, nil)
	return answered, cmp.Or(lastEvent, after), err
}

// follow reads the stream of a GET until it ends. The channel is closed once its head has come.
func (w *web) follow(endpoint chan<- string, ended func()) <-chan struct{} {
	opened := make(chan struct{})
	go func() {
		defer ended()
		resp, err := w.do(w.life, http.MethodGet, "", nil)
		if close(opened); err != nil {
			return
		}
		defer resp.Body.Close()
		if isStream(resp) {
			_, _, _ = w.read(resp.Body, nil, endpoint)
		}
	}()
	return opened
}

// listen opens the stream on which a server may put its questions. Some send its head only with the first of those.
func (w *web) listen() {
	w.mu.Lock()
	wanted := w.session != "" && !w.onStream
	w.mu.Unlock()
	if wanted {
		select {
		case <-w.follow(nil, func() {}):
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// openStream reports whether the server turns out to speak HTTP+SSE.
func (w *web) openStream(ctx context.Context) bool {
	endpoint, ended := make(chan string, 1), make(chan struct{})
	w.follow(endpoint, func() { close(ended) })
	select {
	case ref := <-endpoint:
		w.mu.Lock()
		defer w.mu.Unlock()
		base, _ := url.Parse(w.url) // it has been dialled
		to, err := base.Parse(strings.TrimSpace(ref))
		if w.onStream = err == nil && to.Host == base.Host; w.onStream {
			w.url = to.String()
			go func() {
				<-ended
				w.deliver(arrival{err: errors.New("the server closed its stream")})
			}()
		}
		return w.onStream
	case <-ended:
	case <-ctx.Done():
	}
	return false
}

func (w *web) close() {
	defer w.client.CloseIdleConnections()
	defer w.end()
	w.mu.Lock()
	session := w.session
	w.mu.Unlock()
	if session == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	if resp, err := w.do(ctx, http.MethodDelete, "", nil); err == nil {
		_ = resp.Body.Close()
	}
}
