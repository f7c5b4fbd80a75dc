package transcript

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// claude reads the lines of Claude Code.
type claude struct {
	*Reader
	byID map[string]*agent
	// sidechains maps lines to their subagents, in files that give those no id.
	sidechains map[key]*agent
	// responding holds each agent's latest response, of which more lines may come.
	responding map[*agent]*response
	named      bool
}

func newClaudeDecoder(r *Reader) decoder {
	r.metered = true
	return &claude{Reader: r, byID: map[string]*agent{}, sidechains: map[key]*agent{}, responding: map[*agent]*response{}}
}

type claudeLine struct {
	kind, subtype, uuid, parent, session, agent, cwd string
	sidechain, injected, apiError                    bool
	stamp, message, summary, cause                   gjson.Result
}

func readClaudeLine(line gjson.Result) (l claudeLine) {
	for key, value := range jsonscan.Members(line.Raw) {
		switch key {
		case "type":
			l.kind = value.Str
		case "subtype":
			l.subtype = value.Str
		case "uuid":
			l.uuid = value.Str
		case "parentUuid":
			l.parent = value.Str
		case "sessionId":
			l.session = value.Str
		case "agentId":
			l.agent = value.Str
		case "cwd":
			l.cwd = value.Str
		case "isSidechain":
			l.sidechain = value.Bool()
		case "isMeta", "isCompactSummary":
			l.injected = l.injected || value.Bool()
		case "isApiErrorMessage":
			l.apiError = value.Bool()
		case "timestamp":
			l.stamp = value
		case "message":
			l.message = value
		case "toolUseResult":
			l.summary = value
		case "error":
			l.cause = value
		}
	}
	return l
}

func (c *claude) decode(line gjson.Result) {
	l := readClaudeLine(line)
	if l.kind != "user" && l.kind != "assistant" && l.kind != "system" {
		if a := c.sidechains[keyOf(l.parent)]; a != nil {
			c.sidechains[keyOf(l.uuid)] = a
		}
		return
	}
	if !c.named && l.session != "" {
		c.named, c.project = true, text.Name(l.cwd)
		c.setConversation(l.session)
	}
	if l.uuid == "" {
		l.uuid = c.session + "-" + strconv.FormatInt(c.now.line, 10)
	}
	c.setTime(l.stamp)
	switch a := c.agentOf(&l); {
	case l.kind == "user":
		c.takeUser(a, &l)
	case l.kind == "assistant":
		c.takeAssistant(a, &l)
	case l.subtype == "compact_boundary":
		a.compactions++
	case l.subtype == "api_error" && c.first(keyOf(l.uuid)):
		c.apiError(a, true, describeError(l.cause))
	}
}

func describeError(cause gjson.Result) string {
	said := cmp.Or(cause.Get("error.error.message").Str, cause.Get("error.message").Str, cause.Get("message").Str)
	if status := cause.Get("status"); status.Exists() {
		return strings.TrimSpace("status " + status.String() + " " + said)
	}
	return cmp.Or(said, cause.String())
}

func (c *claude) agentOf(l *claudeLine) *agent {
	id := ""
	if l.sidechain {
		id = l.agent
	}
	inline := l.sidechain && id == ""
	a := c.byID[id]
	if inline {
		a = cmp.Or(c.sidechains[keyOf(l.parent)], c.sidechains[keyOf(l.uuid)])
		id = l.uuid
	}
	if a == nil {
		a = c.addAgent(id)
		if c.byID[strings.Clone(id)] = a; l.sidechain && a.launch.trace.IsEmpty() {
			a.launch = c.launchOf(call.ContentText(l.message.Get("content")))
		}
	}
	if inline {
		c.sidechains[keyOf(l.uuid)] = a
	}
	return a
}

// launchOf finds the call in this file that gave a subagent its prompt, or else the turn that it is part of.
func (c *claude) launchOf(prompt string) place {
	var latest *toolCall
	for _, open := range c.open {
		if prompt != "" && gjson.Get(open.arguments, "prompt").Str == prompt && (latest == nil || open.id > latest.id) {
			latest = open
		}
	}
	switch main := c.byID[""]; {
	case latest != nil:
		return latest.place(c.Reader)
	case main != nil && main.turn != nil:
		main.turn.used = true
		return main.turn.place
	}
	return place{}
}

func (c *claude) takeUser(a *agent, l *claudeLine) {
	content, answers := l.message.Get("content"), false
	if content.IsArray() {
		for block := range jsonscan.Elements(content.Raw) {
			if c.takeResult(block, l) {
				answers = true
			}
		}
	}
	if answers || l.injected {
		return
	}
	switch said := withoutReminders(call.ContentText(content)); {
	case strings.HasPrefix(said, "[Request interrupted by user"):
		c.interrupt(a)
	case said != "":
		c.endResponse(a)
		c.startTurn(a, l.uuid)
	}
}

var claudeFailures = []opening{
	{"The user doesn't want to", attr.UserRefused},
	{"[Request interrupted by user", attr.UserRefused},
	{"This command requires approval", attr.NotPermitted},
	{"Claude requested permissions", attr.NotPermitted},
	{"Sibling tool call errored", attr.SiblingCancelled},
	{"Cancelled: parallel tool call", attr.SiblingCancelled},
	{"", attr.ToolError},
}

// takeResult reports whether block is a tool's result.
func (c *claude) takeResult(block gjson.Result, l *claudeLine) bool {
	var kind, id string
	var content gjson.Result
	failed := false
	for key, value := range jsonscan.Members(block.Raw) {
		switch key {
		case "type":
			kind = value.Str
		case "tool_use_id":
			id = value.Str
		case "content":
			content = value
		case "is_error":
			failed = value.Bool()
		}
	}
	if kind != "tool_result" {
		return false
	}
	res := &result{at: c.now, text: withoutReminders(call.ContentText(content))}
	if failed {
		res.text = strings.TrimSuffix(strings.TrimPrefix(res.text, "<tool_use_error>"), "</tool_use_error>")
		res.errorType = errorTypeOf(res.text, claudeFailures)
	}
	open := c.answer(keyOf(id), res)
	if open == nil || open.tool == "Task" || open.tool == "Agent" {
		res.subagent = l.summary.Get("agentId").Str
	}
	if open != nil {
		c.finish(open, res)
	}
	return true
}

// withoutReminders drops what the host appends for the model, which differs between equal results.
func withoutReminders(s string) string {
	for {
		before, rest, found := strings.Cut(s, "<system-reminder>")
		_, after, closed := strings.Cut(rest, "</system-reminder>")
		if !found || !closed {
			return strings.TrimSpace(s)
		}
		s = before + after
	}
}

func (c *claude) takeAssistant(a *agent, l *claudeLine) {
	var id, model string
	var content, usage gjson.Result
	for key, value := range jsonscan.Members(l.message.Raw) {
		switch key {
		case "id":
			id = value.Str
		case "model":
			model = value.Str
		case "content":
			content = value
		case "usage":
			usage = value
		}
	}
	if l.apiError && c.first(keyOf(l.uuid)) {
		c.apiError(a, false, call.ContentText(content))
	}
	id = cmp.Or(id, l.uuid)
	resp := c.responding[a]
	if resp == nil || resp.id != id {
		c.endResponse(a)
		resp = c.startResponse(a, id)
		if _, again := c.history.spent[keyOf(id)]; again || model == "<synthetic>" {
			a.moves-- // the model has not moved on
		}
		c.responding[a], resp.model = resp, text.Name(model)
	}
	resp.to, a.active = c.now, c.now
	// Each line of a response repeats its usage, and the last has the whole output.
	if spent := claudeTokens(usage); model != "<synthetic>" && spent.Total() >= resp.tokens.Total() {
		resp.tokens = spent
	}
	if content.IsArray() {
		for block := range jsonscan.Elements(content.Raw) {
			c.takeCall(a, resp, block)
		}
	}
}

func (c *claude) takeCall(a *agent, resp *response, block gjson.Result) {
	if block.Get("type").Str != "tool_use" {
		return
	}
	id := block.Get("id").Str
	if k := keyOf(id); c.first(k) || c.takeOver(k) {
		c.openCall(a, resp, k, id, block.Get("name").Str, cmp.Or(block.Get("input").Raw, "{}"))
		if open, res := c.answerEarly(k); open != nil {
			c.finish(open, res)
		}
	}
}

func claudeTokens(usage gjson.Result) (spent run.Tokens) {
	for key, value := range usage.All() {
		switch key.Str {
		case "input_tokens":
			spent.Input += value.Int()
		case "output_tokens":
			spent.Output += value.Int()
		case "cache_read_input_tokens":
			spent.CacheRead += value.Int()
		case "cache_creation_input_tokens":
			spent.CacheWrite += value.Int()
		case "iterations":
			for _, iteration := range value.Array() {
				if iteration.Get("type").Str == "advisor_message" { // the others restate the same spend
					spent = spent.Plus(claudeTokens(iteration))
				}
			}
		}
	}
	return spent
}

// endResponse charges what the agent's latest response spent, beyond what any copy of it was charged.
func (c *claude) endResponse(a *agent) {
	resp := c.responding[a]
	if resp == nil {
		return
	}
	k := keyOf(resp.id)
	if charged := c.history.spent[k]; resp.tokens.Total() > charged.Total() {
		c.charge(a, resp, resp.tokens.Minus(charged))
		c.history.spent[k] = resp.tokens
	}
}

func (c *claude) flush() {
	for _, a := range c.agents {
		c.endResponse(a)
	}
}
