package mcplintprocessor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var (
	ruleRoundMalformed = finding.Define(finding.Rule{
		ID:       "mrtr.malformed",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "An `input_required` result answers a method that has no rounds, has neither `inputRequests` nor `requestState`, or asks by an unknown method.",
	})
	ruleRoundID = finding.Define(finding.Rule{
		ID:       "mrtr.id_reused",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "A retry has the id of the round before it.",
	})
	ruleFormSchema = finding.Define(finding.Rule{
		ID:       "elicitation.schema",
		Severity: finding.Warn,
		Since:    mcp.Rev2506,
		Doc:      "A form's `requestedSchema` is not a flat object of strings, numbers, booleans and choices.",
	})
	ruleElicitationID = finding.Define(finding.Rule{
		ID:       "elicitation.id",
		Severity: finding.Warn,
		Since:    mcp.Rev2511,
		Until:    mcp.Rev2511,
		Doc:      "A URL elicitation lacks its `elicitationId`, error -32042 lists anything else, or a completion names an unknown id. The last is told when the session ends.",
	})
	ruleRootURI = finding.Define(finding.Rule{
		ID:       "spec.root_uri",
		Severity: finding.Warn,
		Doc:      "A root is not a `file://` URI.",
	})
	ruleSamplingTools = finding.Define(finding.Rule{
		ID:       "spec.sampling_tools",
		Severity: finding.Warn,
		Since:    mcp.Rev2511,
		Doc:      "In a sampling request, a `tool_use` has no `tool_result` in the next message, or results are mixed with other content.",
	})
)

type questions struct {
	// rounds holds the id of each operation's last round.
	rounds map[pcommon.SpanID]uint64
	// links are the digests of the URL elicitations. A completion can come while its request is open, so strays wait for the end.
	links  map[string]bool
	strays map[string]finding.Lines
}

// checkQuestions judges how a server asks. mcp_link judges what is asked of the user, and the answers.
func (c *call) checkQuestions() {
	switch {
	case mcp.IsQuestion(c.method) && c.request.Raw != "" && !c.fromClient():
		c.checkQuestion(c.method, c.request.Params)
		c.checkRoots(c.response.Result)
	case c.method == mcp.ElicitationComplete && c.request.Raw != "":
		remember(&c.strays, ids.Short(c.param("elicitationId").Str), finding.LinesOf(c.span))
	case c.code() == mcp.CodeElicitationRequired:
		c.checkLinkError()
	case c.revision != mcp.Modern:
	case c.resultType.Str == attr.InputRequired:
		c.checkRound()
	case c.method == mcp.TaskGet && c.kind != attr.KindIdlePoll:
		c.checkInputRequests()
	}
	if c.kind == attr.KindRound || c.method == mcp.TaskUpdate {
		for answer := range c.param("inputResponses").Values() {
			c.checkRoots(answer)
		}
	}
	if c.kind == attr.KindRound && c.request.Raw != "" {
		operation, id := c.span.ParentSpanID(), digest(c.request.ID)
		if c.rounds[operation] == id && c.str(attr.Confidence) == attr.Certain {
			c.say(ruleRoundID, "the client retried %s under the id of the round before; a retry is a new request", c.name())
		}
		if delete(c.rounds, operation); c.str(attr.Outcome) == attr.InputRequired {
			remember(&c.rounds, operation, id)
		}
	}
}

func (c *call) checkRound() {
	if !mcp.IsWork(c.method) {
		c.say(ruleRoundMalformed, "the server answered %s with input_required, which only tools/call, prompts/get and resources/read allow", c.method)
	}
	if !c.result("inputRequests").IsObject() && c.result("requestState").Type != gjson.String {
		c.say(ruleRoundMalformed, "the server answered %s with input_required, and neither inputRequests nor requestState", c.name())
	}
	c.checkInputRequests()
}

func (c *call) checkInputRequests() {
	for request := range c.result("inputRequests").Values() {
		switch method := request.Get("method"); {
		case !request.IsObject():
		case !mcp.IsQuestion(method.Str):
			c.say(ruleRoundMalformed, "%s asked for input by the method %s; only elicitation, sampling and roots can be asked for", c.name(), shown(method))
		default:
			if n, known := needs[method.Str]; known {
				c.require(n, method.Str)
			}
			c.checkQuestion(method.Str, request.Get("params"))
		}
	}
}

func (c *call) checkQuestion(method string, params gjson.Result) {
	switch modern := c.revision == mcp.Modern; {
	case method == mcp.Sample:
		if modern {
			c.deprecated("sampling", "call a model provider directly")
		}
		if c.revision >= mcp.Rev2511 && (params.Get("tools.0").Exists() || params.Get("toolChoice").IsObject()) {
			c.require(need{path: "sampling.tools"}, "tools in sampling")
		}
		c.checkToolResults(params.Get("messages"))
	case method == mcp.ListRoots && modern:
		c.deprecated("roots", "take folders as arguments or settings")
	case method != mcp.Elicit:
	case params.Get("mode").Str != "url":
		c.checkForm(params.Get("requestedSchema"))
	case params.Get("elicitationId").Type != gjson.String:
		c.say(ruleElicitationID, "the server asked the user to open a URL without an elicitationId, which %s needs", c.revision)
	case len(c.links) < remembered:
		remember(&c.links, ids.Short(params.Get("elicitationId").Str), true)
	}
}

func (c *call) checkForm(form gjson.Result) {
	asker := cmp.Or(c.tool, c.str(attr.QuestionFor), "the server")
	if form.Get("type").Str != "object" || !form.Get("properties").IsObject() {
		c.say(ruleFormSchema, `%s asked with a requestedSchema that is not {"type": "object"} with properties`, asker)
		return
	}
	for name, field := range form.Get("properties").All() {
		kind := field.Get("type").Str
		choices := kind == "array" && (field.Get("items.enum").IsArray() || field.Get("items.anyOf").IsArray())
		if choices && c.revision < mcp.Rev2511 {
			c.report(fault{rule: ruleFormSchema, key: asker}, "%s asked for several choices in %s, which came only in %s, so a client of %s cannot draw the form", asker, text.Excerpt(name.Str), mcp.Rev2511, c.revision)
			return
		}
		if !choices && !slices.Contains([]string{"string", "number", "integer", "boolean"}, kind) {
			c.report(fault{rule: ruleFormSchema, key: asker}, "%s asked for %s, which is no string, number, boolean or choice, so clients cannot draw the form", asker, text.Excerpt(name.Str))
			return
		}
	}
}

func (c *call) checkLinkError() {
	list := c.response.Error.Get("data.elicitations")
	for params := range list.Values() {
		if params.Get("mode").Str != "url" {
			list = gjson.Result{}
			break
		}
		c.checkQuestion(mcp.Elicit, params)
	}
	if !list.IsArray() {
		c.say(ruleElicitationID, "the server refused %s with -32042, whose data.elicitations must list URL elicitations only", c.name())
	}
}

func (c *call) closeQuestions() {
	var first finding.Lines
	for id, lines := range c.strays {
		if !c.links[id] && (first.First == 0 || lines.First < first.First) {
			first = lines
		}
	}
	if first.First > 0 && len(c.links) < remembered && !c.blind && c.sawAll(ruleElicitationID) {
		c.report(fault{rule: ruleElicitationID, lines: first}, "the server reported an elicitation complete that it had never asked for")
	}
}

func (c *call) checkRoots(answer gjson.Result) {
	for root := range answer.Get("roots").Values() {
		if uri := root.Get("uri").Str; root.IsObject() && !strings.HasPrefix(strings.ToLower(uri), "file://") && !strings.HasPrefix(uri, secret.MaskStart) {
			c.say(ruleRootURI, "the client gave a root that is not a file:// URI")
			return
		}
	}
}

func (c *call) checkToolResults(messages gjson.Result) {
	owed := map[string]bool{}
	for message := range messages.Values() {
		blocks, used := message.Get("content").Array(), map[string]bool{}
		results := 0
		for _, block := range blocks {
			switch block.Get("type").Str {
			case "tool_use":
				used[block.Get("id").Str] = true
			case "tool_result":
				results++
				delete(owed, block.Get("toolUseId").Str)
			}
		}
		if results > 0 && results < len(blocks) {
			c.say(ruleSamplingTools, "a message of a sampling request mixes tool results with other content, which model providers refuse")
		}
		if len(owed) > 0 {
			break
		}
		owed = used
	}
	if len(owed) > 0 {
		c.say(ruleSamplingTools, "a sampling request has a tool_use without its tool_result in the next message, which model providers refuse")
	}
}
