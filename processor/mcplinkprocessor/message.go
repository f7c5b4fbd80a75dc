package mcplinkprocessor

import (
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// message is the span of a request or a notification. The facts that every step needs are read once.
type message struct {
	call.Span
	method string
	dir    frame.Direction
	// request and response are as they were on the wire, or "" if they were not kept whole.
	request, response string
}

func readMessage(span ptrace.Span) *message {
	c := call.Of(span)
	return &message{
		Span:     c,
		method:   c.Method(),
		dir:      c.Direction(),
		request:  c.Request(),
		response: c.Response(),
	}
}

// raw is the span for the functions that write to one.
func (m *message) raw() ptrace.Span { return m.Span.Span }

func (m *message) params() gjson.Result   { return gjson.Get(m.request, "params") }
func (m *message) result() gjson.Result   { return gjson.Get(m.response, "result") }
func (m *message) rpcError() gjson.Result { return gjson.Get(m.response, "error") }
