package mock

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
)

// The JSON-RPC errors that the mock gives of its own.
const (
	codeParseError     = -32700
	codeInvalidRequest = -32600
	codeMethodNotFound = -32601
	codeInvalidParams  = -32602
	codeInternalError  = -32603
)

// parseMessages reads a line of stdin or the body of a POST.
// If that has no messages, rejection is the error reply to send.
func parseMessages(body string) (line jsonrpc.Line, rejection string) {
	if !gjson.Valid(body) {
		return jsonrpc.Line{}, errorReply("null", codeParseError, "Parse error")
	}
	line = jsonrpc.ReadJSON(strings.TrimSpace(body))
	if len(line.Messages) == 0 {
		return jsonrpc.Line{}, errorReply("null", codeInvalidRequest, "Invalid Request")
	}
	return line, ""
}

// errorReply writes a JSON-RPC error. id is JSON.
func errorReply(id string, code int, message string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, jsonvalue.Spell(message))
}

// asReply turns an HTTP error into a JSON-RPC error, for where no status can be sent.
func (e httpError) asReply(id string) string {
	challenge := strings.Join(e.headers.Values("Www-Authenticate"), ", ")
	message := fmt.Sprintf("HTTP %d %s %s", e.status, http.StatusText(e.status), challenge)
	return errorReply(id, codeInternalError, strings.TrimSpace(message))
}

func batchOf(replies []string) string { return "[" + strings.Join(replies, ",") + "]" }

// setRaw puts a JSON value at a path of a message, and changes no other byte.
func setRaw(raw, path, value string) string {
	changed, err := sjson.SetRaw(raw, path, value)
	if err != nil {
		return raw
	}
	return changed
}
