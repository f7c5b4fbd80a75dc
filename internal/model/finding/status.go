package finding

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

const otherError = "_OTHER"

// SetToolError gives span the status of a tool's own error. The error's text is part of the result, and stays out.
func SetToolError(span ptrace.Span) { spans.Fail(span, attr.ToolError, "") }

// SetRPCError gives span the status of a JSON-RPC error, and returns its code and a phrase for it.
func SetRPCError(span ptrace.Span, rpcError gjson.Result) (code, phrase string) {
	description := rpcError.Get("message").Str
	if rpcError.Type == gjson.String {
		description = rpcError.Str
	}
	description, phrase = text.Excerpt(description), "an error"
	if number := rpcError.Get("code"); number.Type == gjson.Number {
		code = text.Clip(number.Raw, 32)
		span.Attributes().PutStr(attr.StatusCode, code)
		phrase = "error " + code
	}
	spans.Fail(span, cmp.Or(code, otherError), description)
	return code, strings.TrimSuffix(phrase+": "+description, ": ")
}
