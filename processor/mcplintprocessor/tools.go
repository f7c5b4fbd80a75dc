package mcplintprocessor

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/schema"
)

var (
	ruleOutput = finding.Define(finding.Rule{
		ID:       "tool.output_mismatch",
		Severity: finding.Warn,
		Since:    mcp.Rev2506,
		Doc:      "A tool has an `outputSchema`, and its result has no `structuredContent` that fits it.",
	})
	ruleDuplicate = finding.Define(finding.Rule{
		ID:       "tool.duplicate",
		Severity: finding.Info,
		Doc:      "A page lists two tools with the same name.",
	})
)

// maxListed bounds the tools that are remembered of one server.
const maxListed = 10_000

type listing struct {
	pager toolset.Pager
	// current holds the definitions that the client was last given, and inspected those whose flaws were told.
	current   map[string]edition
	inspected map[string]toolKey
	// These are of the last page, or of a handshake that declared no tools, for a list that is judged only at the end.
	toolless  bool
	lastOffer *offer
	lastLines finding.Lines
}

// edition is a definition, and the frame that brought it.
type edition struct {
	key   toolKey
	frame int64
}

// definition returns the called tool's, or nil if it is not known to be the one that the call went by.
func (c *call) definition() *tool {
	if e, listed := c.current[c.tool]; listed && c.method == mcp.CallTool && e.frame < c.int(attr.FirstFrame) {
		return c.tools.get(e.key)
	}
	return nil
}

func (c *call) checkTools() {
	switch c.method {
	case mcp.Initialize, mcp.Discover:
		if toolset.DeclaresNone(c.result("capabilities")) {
			c.toolless, c.lastOffer, c.lastLines = true, c.offer(), finding.LinesOf(c.span)
		}
	case mcp.ToolsChanged:
		c.current = nil
	case mcp.ListTools:
		c.checkList()
	case mcp.CallTool:
		c.called = true
		c.checkOutput()
	}
}

func (c *call) checkList() {
	page, whole := c.pager.Take(c.request.Params, c.response.Result)
	if c.response.Result.IsObject() && c.resultType.Str != attr.InputRequired && !c.result("tools").IsArray() {
		c.say(ruleResponse, "the server answered tools/list with %s for its tools; an empty list is []", shown(c.result("tools")))
	}
	if page == nil && whole == nil {
		return
	}
	if c.listed = true; c.current == nil {
		c.current = map[string]edition{}
	}
	if c.inspected == nil {
		c.inspected = map[string]toolKey{}
	}
	o, onPage := c.offer(), map[string]*tool{}
	for _, listed := range page {
		key, t := c.tools.add(listed)
		if first := onPage[listed.Name]; first != nil {
			c.tellChanges(o, listed.Name, first.Definition, t.Definition, "differs between two entries of one list")
			c.say(ruleDuplicate, "the server listed %s twice, and clients differ in which they keep", listed.Name)
			delete(c.current, listed.Name)
			continue
		}
		onPage[listed.Name] = t
		if c.inspected[listed.Name] != key {
			c.reportFlaws(listed.Name, t)
		}
		if len(c.inspected) < maxListed {
			if c.inspected[listed.Name] = key; c.current[listed.Name].key != key {
				c.current[listed.Name] = edition{key, c.int(attr.ReplyFrame)}
			}
		}
		c.checkDrift(o, listed.Name, key, t)
	}
	if c.lastOffer, c.lastLines = o, finding.LinesOf(c.span); whole != nil {
		c.checkRemoved(o, whole, c.lastLines)
	}
}

func (c *call) closeListing() {
	if whole := c.pager.Unfollowed(); whole != nil && c.lastOffer != nil {
		c.checkRemoved(c.lastOffer, whole, c.lastLines)
	} else if c.toolless && !c.listed && !c.called {
		c.checkRemoved(c.lastOffer, toolset.Names{}, c.lastLines)
	}
}

func (c *call) reportFlaws(name string, t *tool) {
	for _, f := range t.flaws {
		if f.rule.ID == ruleHeaderAnnotation.ID && !c.overHTTP {
			f.rule = f.rule.Mild()
		}
		c.report(fault{rule: f.rule, key: f.kind, about: name}, "%s %s", name, f.predicate)
	}
}

func (c *call) checkOutput() {
	t := c.definition()
	if t == nil || t.outputSchema == nil || c.str(attr.Outcome) != attr.OK || c.isError.Type == gjson.True || !c.response.Result.IsObject() ||
		c.resultType.Exists() && c.resultType.Str != "complete" || !c.under(ruleOutput) || !c.sawAll(ruleOutput) {
		return
	}
	f := fault{rule: ruleOutput, tool: c.tool}
	if !c.structured.Exists() {
		c.report(f, "%s has an outputSchema but returned no structuredContent, which SDK clients treat as a failure", c.tool)
		return
	}
	if !t.compiled {
		t.output, t.compiled = schema.Compile(t.outputSchema), true
	}
	if strings.Contains(c.structured.Raw, secret.MaskStart) {
		return
	}
	if how := t.output.Fault(c.structured.Raw); how != "" {
		c.report(f, "%s returned structuredContent that does not fit its outputSchema: %s", c.tool, text.Name(how))
	}
}
