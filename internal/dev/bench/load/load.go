// Package load is the traffic of the benchmarks: a handshake, and calls that read source files.
// It builds messages without fmt or encoding/json, so that making them hides no cost of a relay.
package load

import (
	"strconv"
	"strings"
)

// source is a JSON string's content. It has escapes as often as a source file does.
const source = `\tif err := store.Put(ctx, \"order\", item); err != nil { return err }\n`

// Text is size bytes of a JSON string's content.
func Text(size int) string {
	return strings.Repeat(source, size/len(source)) + strings.Repeat(" ", size%len(source))
}

// The handshake.
const (
	Initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
	Welcome = `{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{"tools":{}},"serverInfo":{"name":"bench","version":"1"}}}`
	Initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

// AppendCall appends the request with this id.
func AppendCall(b []byte, id int) []byte {
	b = append(b, `{"jsonrpc":"2.0","id":`...)
	b = strconv.AppendInt(b, int64(id), 10)
	b = append(b, `,"method":"tools/call","params":{"name":"read_file","arguments":{"path":"pkg/part`...)
	b = strconv.AppendInt(b, int64(id), 10)
	return append(b, `.go"}}}`...)
}

// AppendReply appends a result that no other id has.
func AppendReply(b []byte, id int, text string) []byte {
	b = append(b, `{"jsonrpc":"2.0","id":`...)
	b = strconv.AppendInt(b, int64(id), 10)
	b = append(b, `,"result":{"content":[{"type":"text","text":"// part `...)
	b = strconv.AppendInt(b, int64(id), 10)
	b = append(b, text...)
	return append(b, `"}]}}`...)
}
