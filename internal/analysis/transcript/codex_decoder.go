package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// rollout reads the lines of Codex, in the bare layout and the wrapped one.
type rollout struct {
	*Reader
	agent *agent
	model string
	// ancestors are the threads whose history this one repeats.
	ancestors  []string
	introduced bool
	// announced says that the turn began with task_started, and its prompt is still to come.
	announced bool

	response *response
	// answered says that a result has come, so the model's next item starts a response.
	answered bool
	// held are the calls that wait to learn what their response spent.
	held     []func()
	failures int
	meter
}

func newCodexDecoder(r *Reader) decoder {
	c := &rollout{Reader: r}
	if parent := r.id.Parent; parent != "" {
		r.run = cmp.Or(r.history.runs[keyOf(parent)], run.OfConversation(parent))
		c.agent = r.addAgent(r.id.Conversation)
	} else {
		c.agent = r.addAgent("")
	}
	r.history.runs[keyOf(r.id.Conversation)] = r.run
	return c
}

func (c *rollout) decode(line gjson.Result) {
	var kind string
	var payload gjson.Result
	for key, value := range jsonscan.Members(line.Raw) {
		switch key {
		case "timestamp":
			c.setTime(value)
		case "type":
			kind = value.Str
		case "payload":
			payload = value
		}
	}
	c.metered = c.metered || payload.IsObject()
	switch kind {
	case "session_meta":
		c.takeMeta(payload)
	case "turn_context":
		c.model = text.Name(payload.Get("model").Str)
	case "compacted":
		c.agent.compactions++
	case "token_usage_record":
		c.takeRecord(payload)
	case "event_msg":
		c.takeEvent(payload)
	case "response_item":
		c.takeItem(payload)
	default:
		if !payload.Exists() {
			c.takeItem(line)
		}
	}
}

func (c *rollout) takeMeta(meta gjson.Result) {
	if !c.introduced {
		c.introduced, c.project, c.agent.name = true, text.Name(meta.Get("cwd").Str), text.Name(meta.Get("agent_nickname").Str)
		c.inherit(meta.Get("forked_from_id").Str)
		if meta.Get("subagent_history_start_ordinal").Exists() {
			c.inherit(c.id.Parent)
		}
		return
	}
	id := meta.Get("id").Str
	if _, known := c.history.runs[keyOf(id)]; !known && id != "" && len(c.ancestors) <= 1 {
		c.warnOfReplay(id)
	}
	c.inherit(id)
}

func (c *rollout) inherit(thread string) {
	if thread != "" && thread != c.id.Conversation && !slices.Contains(c.ancestors, thread) {
		c.ancestors = append(c.ancestors, strings.Clone(thread))
	}
}

// own reports whether an id is new to this thread and those that it repeats. Unrelated threads may share ids and numbers.
func (c *rollout) own(id string) bool {
	return c.first(keyOf(c.id.Conversation, id)) && !c.inherited(id)
}

func (c *rollout) inherited(id string) bool {
	return slices.ContainsFunc(c.ancestors, func(thread string) bool { return c.history.seen[keyOf(thread, id)] != 0 })
}

func (c *rollout) takeEvent(event gjson.Result) {
	switch event.Get("type").Str {
	case "task_started":
		c.prompt(event.Get("turn_id").Str)
		c.announced = true
	case "user_message":
		c.takePrompt()
	case "item_completed":
		switch item := event.Get("item"); item.Get("type").Str {
		case "UserMessage":
			c.takePrompt()
		case "McpToolCall":
			c.takeMCPEnd(item.Get("id").Str, item, item.Get("status").Str == "failed" || item.Get("result.isError").Bool(), item.Get("error.message").Str)
		}
	case "mcp_tool_call_end":
		outcome := event.Get("result")
		c.takeMCPEnd(event.Get("call_id").Str, event.Get("invocation"), outcome.Get("Err").Exists() || outcome.Get("Ok.isError").Bool(), outcome.Get("Err").String())
	case "token_count":
		c.takeCount(event.Get("info"))
	case "task_complete":
		c.agent.moves++
	case "turn_aborted":
		c.interrupt(c.agent)
	case "error", "stream_error":
		said := event.Get("message").Str
		if c.failures++; c.own(fmt.Sprint("error", c.failures, said, c.totals)) { // a fork gives it a new time
			c.apiError(c.agent, event.Get("type").Str != "error", said)
		}
	}
}

func (c *rollout) takePrompt() {
	if !c.announced {
		c.prompt("")
	}
	c.announced = false
}

func (c *rollout) prompt(turn string) {
	c.flush()
	c.response, c.unclaimed = nil, run.Tokens{}
	c.startTurn(c.agent, turn)
}

// takeMCPEnd takes the true names and the outcome of a call, whose output has neither.
func (c *rollout) takeMCPEnd(id string, invocation gjson.Result, failed bool, said string) {
	open := c.open[keyOf(c.id.Conversation, id)]
	if open == nil {
		return
	}
	if server, tool := invocation.Get("server").Str, invocation.Get("tool").Str; server != "" && tool != "" {
		open.server, open.tool = text.Name(server), text.Name(tool)
	}
	if failed {
		open.failure = strings.Clone(cmp.Or(said, "the call failed"))
	}
}

func (c *rollout) takeItem(item gjson.Result) {
	switch kind := item.Get("type").Str; kind {
	case "message":
		if item.Get("role").Str == "assistant" {
			c.respond()
		} else if !c.metered && item.Get("role").Str == "user" {
			c.takeBarePrompt(call.ContentText(item.Get("content")))
		}
	case "reasoning":
		c.respond()
	case "function_call", "custom_tool_call", "local_shell_call", "tool_search_call":
		c.takeCall(kind, item)
	case "function_call_output", "custom_tool_call_output", "tool_search_output":
		id := item.Get("call_id").Str
		res := readOutput(cmp.Or(call.ContentText(item.Get("output")), item.Get("tools").Raw))
		res.at, c.answered = c.now, true
		if open := c.answer(keyOf(c.id.Conversation, id), res); open != nil {
			c.hold(open, res)
		}
	}
}

// takeBarePrompt goes by the text, since the bare layout has no events.
func (c *rollout) takeBarePrompt(said string) {
	if _, rest, found := strings.Cut(said, "<cwd>"); found && c.project == "" {
		cwd, _, _ := strings.Cut(rest, "</cwd>")
		c.project = text.Name(cwd)
	}
	if !strings.HasPrefix(said, "<user_instructions>") && !strings.HasPrefix(said, "<environment_context>") {
		c.prompt("")
	}
}

// respond returns the response that an item of the model's is part of.
func (c *rollout) respond() *response {
	if c.response == nil || c.answered {
		c.flush()
		c.response, c.answered = c.startResponse(c.agent, c.session+"-"+strconv.FormatInt(c.now.line, 10)), false
		c.response.tokens, c.unclaimed = c.unclaimed, run.Tokens{}
	}
	c.response.to = c.now
	return c.response
}

func (c *rollout) takeCall(kind string, item gjson.Result) {
	resp := c.respond()
	id := cmp.Or(item.Get("call_id").Str, item.Get("id").Str)
	if !c.own(id) && !c.takeOver(keyOf(c.id.Conversation, id)) {
		return
	}
	name := cmp.Or(item.Get("name").Str, strings.TrimSuffix(kind, "_call"))
	if namespace := item.Get("namespace").Str; strings.HasPrefix(namespace, "mcp__") {
		name = strings.TrimSuffix(namespace, "__") + "__" + strings.TrimLeft(name, "_")
	} else if namespace != "" {
		name = namespace + "." + name
	}
	k := keyOf(c.id.Conversation, id)
	c.openCall(c.agent, resp, k, id, name, cmp.Or(item.Get("arguments").String(), item.Get("input").String(), item.Get("action").Raw, "{}"))
	if open, res := c.answerEarly(k); open != nil {
		c.hold(open, res)
	}
}

func (c *rollout) hold(open *toolCall, res *result) {
	if strings.HasSuffix(open.tool, "spawn_agent") {
		res.subagent = gjson.Get(res.text, "agent_id").Str
	}
	if c.held = append(c.held, func() { c.finish(open, res) }); open.response.tokens.Total() > 0 {
		c.flush()
	}
}

func (c *rollout) flush() {
	for _, finish := range c.held {
		finish()
	}
	c.held = nil
}
