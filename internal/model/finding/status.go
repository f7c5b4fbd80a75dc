package finding

import (
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

const (
	// otherErrorType is the conventions' error.type for an error of no known class.
	otherErrorType = "_OTHER"
	// maxCodeLength bounds an error's code, since a JSON number may have any length.
	maxCodeLength = 32
)

// SetToolError gives span the status of a tool's own error.
// The status has no description, because the error's text is part of the result, and so a payload.
func SetToolError(span ptrace.Span) { spans.Fail(span, attr.ToolError, "") }

// SetRPCError gives span the status of a JSON-RPC error. It returns the error's code, or "" if it has none,
// and a phrase for a finding, such as "error -32601: Method not found".
func SetRPCError(span ptrace.Span, rpcError gjson.Result) (code, phrase string) {
	description := text.Excerpt(errorMessage(rpcError))

	if number := rpcError.Get("code"); number.Type == gjson.Number {
		code = text.Clip(number.Raw, maxCodeLength)
		span.Attributes().PutStr(attr.StatusCode, code)
		spans.Fail(span, code, description)
		phrase = "error " + code
	} else {
		spans.Fail(span, otherErrorType, description)
		phrase = "an error"
	}

	if description != "" {
		phrase += ": " + description
	}
	return code, phrase
}

// errorMessage also takes an error that is only a string, as some servers send.
func errorMessage(rpcError gjson.Result) string {
	if rpcError.Type == gjson.String {
		return rpcError.Str
	}
	return rpcError.Get("message").Str
}
