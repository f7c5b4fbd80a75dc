package mcp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/schema"
)

const (
	maxParams        = 256
	opening, closing = "=?base64?", "?="
)

var nameMembers = map[string]string{
	CallTool: "name", GetPrompt: "name", ReadResource: "uri", TaskGet: "taskId", TaskUpdate: "taskId", TaskCancel: "taskId",
}

// MirroredName is the value that Mcp-Name repeats, if the method has one.
func MirroredName(method string, params gjson.Result) gjson.Result {
	if member := nameMembers[method]; member != "" {
		return params.Get(member)
	}
	return gjson.Result{}
}

// MirroredParam is an argument that goes into a header too.
type MirroredParam struct {
	// Header is the name after Mcp-Param-.
	Header string
	path   []string
}

// In returns the argument's value.
func (p *MirroredParam) In(arguments gjson.Result) gjson.Result {
	for _, step := range p.path {
		arguments = arguments.Get(gjson.Escape(step))
	}
	return arguments
}

// MirroredParams finds the marked arguments of an input schema, or the first fault in the marks.
func MirroredParams(root any) (mirrors []MirroredParam, fault string) {
	schema.Walk(root, func(s any, path []string) {
		object, _ := s.(schema.Object)
		mark, marked := object["x-mcp-header"]
		if !marked || fault != "" || len(mirrors) == maxParams {
			return
		}
		m, where := MirroredParam{}, text.Name(strings.Join(path, "."))
		m.Header, _ = mark.(string)
		for pair := range slices.Chunk(path, 2) {
			if len(pair) == 2 && pair[0] == "properties" {
				m.path = append(m.path, pair[1])
			}
		}
		kind := object["type"]
		if kinds, ok := kind.([]any); ok && len(kinds) == 2 && slices.Contains(kinds, "null") {
			kind = kinds[1-slices.Index(kinds, "null")]
		}
		switch {
		case !httpguts.ValidHeaderFieldName(m.Header):
			fault = "at " + where + " is no HTTP token"
		case len(path) == 0 || 2*len(m.path) != len(path):
			fault = "at " + cmp.Or(where, "the root") + " is not reached through properties alone"
		case kind != "string" && kind != "integer" && kind != "boolean":
			fault = "at " + where + " marks no string, integer or boolean"
		case slices.ContainsFunc(mirrors, func(other MirroredParam) bool { return strings.EqualFold(other.Header, m.Header) }):
			fault = "at " + where + " repeats another"
		}
		mirrors = append(mirrors, m)
	})
	if fault != "" {
		return nil, fault
	}
	return mirrors, ""
}
