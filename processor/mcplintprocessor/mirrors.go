package mcplintprocessor

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var (
	ruleHeader = finding.Define(finding.Rule{
		ID:       "spec.header",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "`MCP-Protocol-Version`, `Mcp-Method` or `Mcp-Name` is missing, or differs from the body.",
	})
	ruleParamHeader = finding.Define(finding.Rule{
		ID:       "spec.param_header",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "An `Mcp-Param-` header does not mirror the argument that the tool's schema marks.",
	})
	ruleHeaderAnnotation = finding.Define(finding.Rule{
		ID:       "tool.header_annotation",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Traits:   finding.NamesFirstTool,
		Doc:      "An `x-mcp-header` is no HTTP token, is there twice, or marks what cannot be mirrored. On stdio it is `info`.",
	})
)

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
	if name := mcp.MirroredName(c.method, c.request.Params); name.Type == gjson.String {
		check(fault{rule: ruleHeader}, "Mcp-Name", name)
	}
	if t := c.definition(); t != nil && c.sawAll(ruleParamHeader) {
		for _, m := range t.mirrors {
			check(fault{rule: ruleParamHeader, tool: c.tool}, "Mcp-Param-"+m.Header, m.In(c.arguments))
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
	if !mcp.FitsHeader(got) {
		return "not encoded as =?base64?…?=, which its characters need"
	}
	got, ok := mcp.DecodeHeader(got)
	if !ok {
		return "in broken Base64"
	}
	if n, err := strconv.ParseFloat(got, 64); got == body.String() || err == nil && body.Type == gjson.Number && n == body.Num {
		return ""
	}
	return "differing from the body"
}
