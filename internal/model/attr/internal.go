package attr

import (
	"strings"
)

// Attributes that only later stages need.
const (
	stagePrefix = "mcpotel.stage."
	// These say which frames a span was made from, and in which HTTP exchanges.
	FirstFrame    = stagePrefix + "frame"
	ReplyFrame    = stagePrefix + "reply_frame"
	Exchange      = stagePrefix + "exchange"
	ReplyExchange = stagePrefix + "reply_exchange"
	// InCall says that the span's parent is a call of the same session.
	InCall = stagePrefix + "in_call"
	// CallFrame is the first frame of that call.
	CallFrame = stagePrefix + "call_frame"
	// Excerpt is on the spans of one. It lists the rules that warned of the whole, or is true if those are not known.
	Excerpt = stagePrefix + "excerpt"
	// These tell of the request that a notification names, or on whose stream it came.
	AboutFrame   = stagePrefix + "about_frame"
	AboutMethod  = stagePrefix + "about_method"
	AboutRequest = stagePrefix + "about_request"
	// OnStream says that the client uses HTTP+SSE.
	OnStream = stagePrefix + "on_stream"
	// ReplyAstray says that the reply came on a GET stream that resumed nothing.
	ReplyAstray = stagePrefix + "reply_astray"
	// EventReused says that the message's event had the id of an earlier one, and was no replay.
	EventReused = stagePrefix + "event_reused"
	// LoopCalls lists the spans that went by before their loop was known.
	LoopCalls = stagePrefix + "loop_calls"
	// Half is the one frame of a call that a filter picked.
	Half         = stagePrefix + "half"
	HalfRequest  = "request"
	HalfResponse = "response"
)

// IsForStages reports whether an attribute is of no use to a backend.
func IsForStages(key string) bool { return strings.HasPrefix(key, stagePrefix) }

// Attributes that hold payloads, from processor to processor.
const (
	payloadPrefix = "mcpotel.payload."
	Request       = payloadPrefix + "request"
	Response      = payloadPrefix + "response"
	Line          = payloadPrefix + "line"
	Samples       = payloadPrefix + "samples"
	Answer        = payloadPrefix + "answer"
	ErrorText     = payloadPrefix + "error"
	// HTTPRequest and HTTPResponse are the lines of those frames.
	HTTPRequest  = payloadPrefix + "http_request"
	HTTPResponse = payloadPrefix + "http_response"
	// Metadata is a /.well-known/ document, and Target the endpoint that the shim stands for.
	Metadata = payloadPrefix + "metadata"
	Target   = payloadPrefix + "target"
)

// IsPayload reports whether an attribute holds arguments, results or other content from the wire.
func IsPayload(key string) bool {
	return strings.HasPrefix(key, payloadPrefix) || key == ToolArguments || key == ToolResult
}
