package mcplintprocessor

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var (
	ruleHandshake = finding.Define(finding.Rule{
		ID:       "spec.handshake",
		Severity: finding.Warn,
		Since:    mcp.Rev2411,
		Until:    mcp.Rev2511,
		Doc:      "A request came ahead of `initialize`, or the client went on without `notifications/initialized`. The second is told when the session ends.",
	})
	ruleCapability = finding.Define(finding.Rule{
		ID:       "spec.capability",
		Severity: finding.Warn,
		Since:    mcp.Rev2411,
		Doc:      "A side used a capability that was not declared. Before 2025-06-18 it is `info`.",
	})
)

// maxDeclared bounds what is kept of one side's capabilities.
const maxDeclared = 16 << 10

type lifecycle struct {
	// version is what initialize settled on, and greeted says that one was sent.
	version string
	greeted bool
	// modern says that the server has served a request of 2026-07-28.
	modern                 bool
	ofClient, ofServer     gjson.Result
	early, unconfirmed     fault
	confirmed, mustConfirm bool
}

func (c *call) checkLifecycle() {
	switch {
	case c.method == mcp.Initialize:
		c.greet()
	case c.method == mcp.Initialized:
		c.confirmed = true
	case c.revision == mcp.Modern:
	case !c.isRequest || !c.fromClient() || c.method == mcp.Ping || c.meta.Get(mcp.MetaProtocolVersion).Exists():
		c.checkCapability()
	default:
		if c.checkCapability(); c.early.key == "" && c.request.Raw != "" && !c.greeted && !c.modern && !c.overHTTP {
			c.early = fault{rule: ruleHandshake, key: c.method, lines: finding.LinesOf(c.span)}
		}
		if c.mustConfirm && c.unconfirmed.key == "" {
			c.unconfirmed = fault{rule: ruleHandshake, key: c.method, lines: finding.LinesOf(c.span)}
		}
	}
}

func (c *call) greet() {
	if c.greeted = true; !c.succeeded() {
		return
	}
	keep := func(v gjson.Result) gjson.Result {
		if len(v.Raw) > maxDeclared {
			return gjson.Result{}
		}
		return gjson.Parse(strings.Clone(v.Raw))
	}
	c.version, c.mustConfirm = strings.Clone(c.str(attr.ProtocolVersion)), c.alone()
	c.ofClient, c.ofServer = keep(c.param("capabilities")), keep(c.result("capabilities"))
	if c.early.key != "" && c.early.lines.First < finding.LinesOf(c.span).First && c.sawAll(ruleHandshake) {
		c.report(c.early, "the client sent %s ahead of initialize, which must come first", c.early.key)
	}
	c.early, c.history = fault{}, history{}
	if c.is(attr.OnStream) {
		c.deprecated("the HTTP+SSE transport", "move to Streamable HTTP")
	}
}

func (c *call) closeLifecycle() {
	if f := c.unconfirmed; f.key != "" && !c.confirmed && c.sawAll(ruleHandshake) {
		c.report(f, "the client went on to %s and never sent notifications/initialized, for which some servers wait", f.key)
	}
}

// need is a capability that a method depends on, and whose it is.
type need struct {
	path     string
	ofServer bool
}

var needs = map[string]need{
	mcp.ListTools: {"tools", true}, mcp.CallTool: {"tools", true}, "prompts/list": {"prompts", true}, mcp.GetPrompt: {"prompts", true},
	"resources/list": {"resources", true}, "resources/templates/list": {"resources", true}, mcp.ReadResource: {"resources", true},
	"resources/subscribe": {"resources.subscribe", true}, "resources/unsubscribe": {"resources.subscribe", true},
	"notifications/resources/updated": {"resources.subscribe", true}, "completion/complete": {"completions", true},
	"logging/setLevel": {"logging", true}, mcp.Log: {"logging", true}, mcp.ToolsChanged: {"tools.listChanged", true},
	"notifications/prompts/list_changed": {"prompts.listChanged", true}, "notifications/resources/list_changed": {"resources.listChanged", true},
	mcp.Sample: {"sampling", false}, mcp.ListRoots: {"roots", false}, "notifications/roots/list_changed": {"roots.listChanged", false},
}

var taskNeeds = map[string]string{
	"tasks/list": "tasks.list", mcp.TaskCancel: "tasks.cancel", mcp.TaskGet: "tasks", mcp.TaskResult: "tasks",
	mcp.CallTool: "tasks.requests.tools.call", mcp.Sample: "tasks.requests.sampling.createMessage", mcp.Elicit: "tasks.requests.elicitation.create",
}

// checkCapability leaves elicitation's modes to mcp_link.
func (c *call) checkCapability() {
	if n, known := needs[c.method]; known && (n.path != "completions" || c.revision != mcp.Rev2411) {
		c.require(n, c.method)
	}
	if path := taskNeeds[c.method]; path != "" && c.revision == mcp.Rev2511 && (strings.HasPrefix(c.method, "tasks/") || c.param("task").IsObject()) {
		c.require(need{path, c.fromClient()}, c.method)
	}
}

func (c *call) require(n need, method string) {
	declared, owner, user := c.ofClient, "client", c.dir.Sender()
	if n.ofServer {
		declared, owner = c.ofServer, "server"
	} else if c.revision == mcp.Modern {
		declared, user = c.meta.Get(mcp.MetaClientCapabilities), "server"
	}
	// Without a session, the handshake that was seen may be another client's.
	if !declared.IsObject() || isDeclared(declared.Get(n.path)) || !n.ofServer && c.revision != mcp.Modern && !c.alone() {
		return
	}
	rule := ruleCapability
	if c.revision < mcp.Rev2506 {
		rule = rule.Mild()
	}
	c.report(fault{rule: rule, key: n.path}, "the %s used %s, but the %s did not declare the capability %s", user, method, owner, n.path)
}

func isDeclared(v gjson.Result) bool { return v.Type != gjson.Null && v.Type != gjson.False }
