package client

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const clientInfo = `{"name":"mcpotel","version":"1"}`

// OwnParams returns recorded params without the members of _meta that described their client or its trace.
func OwnParams(params gjson.Result) string {
	raw := params.Raw
	for key := range params.Get("_meta").All() {
		if describesSender(key.Str) {
			raw = deletePath(raw, "_meta."+gjson.Escape(key.Str))
		}
	}

	if meta := gjson.Get(raw, "_meta"); meta.Exists() && len(meta.Map()) == 0 {
		raw = deletePath(raw, "_meta")
	}
	return strings.Clone(raw)
}

func describesSender(metaKey string) bool {
	isTraceContext := metaKey == "traceparent" || metaKey == "tracestate" || metaKey == "baggage"
	return isTraceContext || strings.HasPrefix(metaKey, "io.modelcontextprotocol/")
}

// declaredRevision is the revision that a message names in its _meta, as those of 2026-07-28 do, or "".
func declaredRevision(m *jsonrpc.Message) string {
	return m.Params.Get("_meta." + mcp.MetaProtocolVersion).Str
}

// withMeta adds what a request of 2026-07-28 must say of its client, unless it names a revision already.
func (c *Client) withMeta(raw, revision string) string {
	const meta = "params._meta."
	if gjson.Get(raw, meta+mcp.MetaProtocolVersion).Exists() {
		return raw
	}
	raw = setRaw(raw, meta+mcp.MetaProtocolVersion, strconv.Quote(revision))
	raw = setRaw(raw, meta+mcp.MetaClientCapabilities, c.opts.Capabilities)
	return setRaw(raw, meta+mcp.MetaClientInfo, clientInfo)
}

// setRaw puts a JSON value at a path, and changes no other byte.
func setRaw(raw, path, value string) string {
	changed, err := sjson.SetRaw(raw, path, value)
	if err != nil {
		return raw
	}
	return changed
}

func deletePath(raw, path string) string {
	changed, _ := sjson.Delete(raw, path) // it fails only for an empty path
	return changed
}
