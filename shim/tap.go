package shim

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/sse"
)

// smallBody is the largest request body that is read before it is forwarded.
const smallBody = 1 << 20

// readSmallBody makes sure of a request's message: a server that refuses it may never read it.
func readSmallBody(req *http.Request) (body []byte, whole bool) {
	if req.ContentLength <= 0 || req.ContentLength > smallBody || req.Header["Expect"] != nil {
		return nil, false
	}
	body = make([]byte, req.ContentLength)
	n, err := io.ReadFull(req.Body, body)
	req.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(body[:n]), req.Body), req.Body}
	if err == nil { // lets net/http try again where a stale connection took none of it
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	}
	return body[:n], err == nil
}

func looksLikeRPC(body []byte) bool { return bytes.Contains(body, []byte(`"jsonrpc"`)) }

// tap records the messages of one body, each before its last byte is forwarded.
type tap struct {
	exchange *exchange
	template frame.Frame
	// complaint says that the body is that of an error.
	complaint bool

	mu sync.Mutex
	// left is how much of the body is to come, or negative if that is not known.
	left    int64
	decoder *decoder
	// events is nil for a body that is one message.
	events *sse.Parser
	line   lineBuffer
	closed bool
}

func (x *exchange) newTap(template frame.Frame, h http.Header, length int64, complaint bool) *tap {
	t := &tap{exchange: x, template: template, complaint: complaint, left: length, line: lineBuffer{limit: x.limit}}
	if isEventStream(h) && template.Kind == frame.Message {
		t.events = &sse.Parser{Data: t.line.add, Dispatch: t.dispatch}
	}
	t.decoder = newDecoder(h["Content-Encoding"], t.add)
	t.template.Decoded = t.decoder != nil
	return t
}

func (t *tap) write(p []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed || len(p) == 0 {
		return
	}
	if t.decoder != nil {
		t.decoder.write(p)
	} else {
		t.add(p)
	}
	if t.left -= int64(len(p)); t.left == 0 {
		t.finish(true)
	}
}

// add takes decoded bytes, and reports whether it is worth decoding more.
func (t *tap) add(p []byte) bool {
	if t.events != nil {
		_, _ = t.events.Write(p)
		return t.line.size <= 4*int64(t.line.limit)
	}
	// A peer may act on the closing bracket, without waiting for the end of a body of unknown length.
	if t.line.add(p); t.left < 0 && t.line.check.Complete() && bytes.ContainsAny(lastBytes(p, 3), "}]") {
		t.emitBody()
	}
	return t.line.size <= 4*int64(t.line.limit)
}

func (t *tap) dispatch(eventType, id string) {
	f := t.line.finish(t.template, nil, "")
	f.EventID, _ = t.exchange.secrets.remove(id, true)
	switch {
	case eventType == frame.EndpointEvent:
		t.exchange.record(frame.Frame{Kind: frame.Event, HTTP: t.exchange.announce(f.Body)})
	case eventType != "" && !strings.Contains(f.Body, `"jsonrpc"`) || f.Body == "":
		t.exchange.record(frame.Frame{Kind: frame.Event, EventID: f.EventID, HTTP: &frame.HTTP{Event: text.Name(eventType)}})
	default:
		f.EOL = "\n"
		t.emit(f)
	}
}

func (t *tap) emitBody() {
	f := t.line.finish(t.template, nil, "")
	for _, eol := range []string{"\r\n", "\n"} {
		if body, found := strings.CutSuffix(f.Body, eol); found && !f.Cut {
			f.Body, f.EOL = body, eol
			break
		}
	}
	if f.Body != "" {
		t.emit(f)
	}
}

func (t *tap) emit(f frame.Frame) {
	var inTail bool
	f.Body, f.Redacted = t.exchange.secrets.remove(f.Body, t.complaint)
	f.Tail, inTail = t.exchange.secrets.remove(f.Tail, t.complaint)
	if f.Redacted = f.Redacted || inTail; t.complaint {
		masked := secret.Tokens(f.Body)
		f.Body, f.Redacted = masked, f.Redacted || masked != f.Body
	}
	if !f.Cut && (f.Redacted || !f.Embedded) {
		check := jsonscan.Check(f.Body)
		f.Embedded = frame.Embeddable(f.Body, &check)
	}
	t.exchange.record(f)
}

// finish ends the body. Half a message is not one, so it is recorded as cut.
func (t *tap) finish(whole bool) {
	if t.closed {
		return
	}
	if t.closed = true; t.decoder != nil {
		t.decoder.close()
	}
	switch {
	case t.events != nil || t.line.size == 0:
	case whole && (t.decoder == nil || t.decoder.failed == ""):
		t.emitBody()
	default:
		size := t.line.size + max(0, t.left)
		f := t.line.finish(t.template, nil, "")
		f.Cut, f.Size, f.Embedded = true, size, false
		t.emit(f)
	}
}

func (t *tap) end(whole bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.finish(whole)
}

// close returns the coding that could not be undone, if any.
func (t *tap) close() string {
	if t.end(false); t.decoder != nil {
		return t.decoder.failed
	}
	return ""
}

// tappedBody is a body on its way. Its tap may be nil.
type tappedBody struct {
	io.ReadCloser
	tap *tap
	// ended hears of the end, with nil, or of what broke the body.
	ended func(error)
}

func (t *tappedBody) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	atEnd := errors.Is(err, io.EOF)
	if t.tap != nil {
		if t.tap.write(p[:n]); atEnd {
			t.tap.end(true)
		}
	}
	if atEnd && t.ended != nil {
		t.ended(nil)
	} else if err != nil && t.ended != nil {
		t.ended(err)
	}
	return n, err
}
