package mcplintprocessor

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"github.com/mcpotel/mcpotel/internal/finding"
	"github.com/mcpotel/mcpotel/internal/mcp"
	"github.com/mcpotel/mcpotel/internal/schema"
	"github.com/mcpotel/mcpotel/internal/secret"
	"github.com/mcpotel/mcpotel/internal/text"
)

var (
	ruleHeader           = modernRule("spec.header", finding.Warn, "`MCP-Protocol-Version`, `Mcp-Method` or `Mcp-Name` is missing, or differs from the body.")
	ruleParamHeader      = modernRule("spec.param_header", finding.Warn, "An `Mcp-Param-` header does not mirror the argument that the tool's schema marks.")
	ruleHeaderAnnotation = modernRule("tool.header_annotation", finding.Warn, "An `x-mcp-header` is no HTTP token, is there twice, or marks what cannot be mirrored. On stdio it is `info`.")
)

// nameMembers are what Mcp-Name mirrors.
var nameMembers = map[string]string{
	mcp.CallTool: "name", mcp.GetPrompt: "name", mcp.ReadResource: "uri", mcp.TaskGet: "taskId", mcp.TaskUpdate: "taskId", mcp.TaskCancel: "taskId",
}

// mirror is an argument that goes into a header too.
type mirror struct {
	header string
	path   []string
}

// checkMirrors judges the headers that repeat parts of the body. Their values may be secrets, so no sentence has them.
func (c *call) checkMirrors() {
	if c.request.Raw == "" {
		return
	}
	wrong := ""
	check := func(f fault, header string, body gjson.Result) {
		if how := misfit(c.head.Headers.Values(header), body); how != "" {
			f.key, wrong = header, header
			c.report(f, "the client sent %s with %s %s", c.name(), header, how)
		}
	}
	if version := c.meta.Get(mcp.MetaProtocolVersion); version.Exists() {
		check(fault{rule: ruleHeader}, "MCP-Protocol-Version", version)
	}
	check(fault{rule: ruleHeader}, "Mcp-Method", gjson.Result{Type: gjson.String, Str: c.request.Method})
	if member := nameMembers[c.method]; member != "" && c.param(member).Type == gjson.String {
		check(fault{rule: ruleHeader}, "Mcp-Name", c.param(member))
	}
	if t := c.definition(); t != nil && c.sawAll(ruleParamHeader) {
		for _, m := range t.mirrors {
			value := c.arguments
			for _, step := range m.path {
				value = value.Get(gjson.Escape(step))
			}
			check(fault{rule: ruleParamHeader, tool: c.tool}, "Mcp-Param-"+m.header, value)
		}
	}
	if wrong != "" && c.resultType.Exists() {
		c.say(ruleNotRefused, "the server served %s in spite of its %s; refuse it with 400 and -32020", c.name(), wrong)
	}
}

// misfit says how a header fails to mirror a value, or returns "".
func misfit(fields []string, body gjson.Result) string {
	got := strings.Join(fields, ", ")
	switch {
	case body.Type == gjson.JSON, strings.Contains(got+body.Str, secret.MaskStart), strings.HasSuffix(got, "…"): // not recorded as it was
		return ""
	case body.Type == gjson.Null && fields != nil:
		return "present, though the body has no such value"
	case body.Type == gjson.Null:
		return ""
	case fields == nil:
		return "missing"
	}
	if inner, marked := strings.CutPrefix(got, "=?base64?"); marked && strings.HasSuffix(inner, "?=") {
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSuffix(inner, "?="))
		if err != nil {
			return "in broken Base64"
		}
		if got = string(decoded); strings.Contains(got, secret.MaskStart) {
			return ""
		}
	} else if strings.ContainsFunc(got, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' }) {
		return "not encoded as =?base64?…?=, which its characters need"
	}
	if n, err := strconv.ParseFloat(got, 64); got == body.String() || err == nil && body.Type == gjson.Number && n == body.Num {
		return ""
	}
	return "differing from the body"
}

// readMirrors finds the marked arguments of an input schema, or the first fault in the marks.
func readMirrors(root any) (mirrors []mirror, fault string) {
	schema.Walk(root, func(s any, path []string) {
		object, _ := s.(schema.Object)
		mark, marked := object["x-mcp-header"]
		if !marked || fault != "" || len(mirrors) == remembered {
			return
		}
		m, where := mirror{}, text.Name(strings.Join(path, "."))
		m.header, _ = mark.(string)
		for pair := range slices.Chunk(path, 2) {
			if pair[0] == "properties" {
				m.path = append(m.path, pair[1])
			}
		}
		kind := object["type"]
		if kinds, ok := kind.([]any); ok && len(kinds) == 2 && slices.Contains(kinds, "null") {
			kind = kinds[1-slices.Index(kinds, "null")]
		}
		switch {
		case !httpguts.ValidHeaderFieldName(m.header):
			fault = "at " + where + " is no HTTP token"
		case len(path) == 0 || 2*len(m.path) != len(path):
			fault = "at " + cmp.Or(where, "the root") + " is not reached through properties alone"
		case kind != "string" && kind != "integer" && kind != "boolean":
			fault = "at " + where + " marks no string, integer or boolean"
		case slices.ContainsFunc(mirrors, func(other mirror) bool { return strings.EqualFold(other.header, m.header) }):
			fault = "at " + where + " repeats another"
		}
		mirrors = append(mirrors, m)
	})
	if fault != "" {
		return nil, fault
	}
	return mirrors, ""
}
