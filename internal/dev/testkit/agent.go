package testkit

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Conversation is the host's id for every scripted agent.
const Conversation = "c0ffee00-1111"

// Agent turns a script of tool calls into the script of their Recording, and a Claude Code transcript.
// A call takes 100 ms, and the next starts a second later. The script's lines are:
//
//	SERVER/TOOL ARGUMENTS => RESULT   a call; without SERVER, one of the host's own tools; \n in RESULT ends a line
//	SERVER/TOOL ARGUMENTS !> ERROR    a call that failed
//	+ CALL                            a call in the same response as the one before
//	lost CALL                         a call that is not on the wire
//	3x CALL                           a call, three times; # in it counts from 1
//	wait 5s                           time passes
//	prompt                            the user says something
func Agent(t testing.TB, script string) (wire, transcript string) {
	t.Helper()
	a := &scriptedAgent{t: t, now: Epoch, servers: map[string]*scriptedServer{}}
	a.say("user", object{"content": "Do it."})
	for line := range strings.Lines(script) {
		a.do(strings.TrimSpace(line))
	}
	for _, label := range slices.Sorted(maps.Keys(a.servers)) {
		server := a.servers[label]
		wire += server.script + fmt.Sprintf("wait %s\nend\n", a.now.Sub(server.lastFrame)+thinkTime)
	}
	return wire, a.transcript.String()
}

const (
	callTime  = 100 * time.Millisecond
	thinkTime = time.Second
)

type object = map[string]any

// scriptedAgent writes each call twice: in the transcript, and in the script of its server.
type scriptedAgent struct {
	t   testing.TB
	now time.Time
	// These count what has been written, to make ids from.
	lines, calls, responses int

	transcript strings.Builder
	servers    map[string]*scriptedServer
}

// scriptedServer is the script of one server's recording so far.
type scriptedServer struct {
	script    string
	lastFrame time.Time
}

// scriptedCall is one line of an agent's script.
type scriptedCall struct {
	// server is empty for one of the host's own tools.
	server, tool      string
	arguments, result string
	failed            bool
	// parallel calls are in the same response as the one before, and lost ones are not on the wire.
	parallel, lost bool
}

func parseCall(line string) scriptedCall {
	request, result, succeeded := strings.Cut(line, " =>")
	if !succeeded {
		request, result, _ = strings.Cut(line, " !>")
	}
	name, arguments, _ := strings.Cut(request, " ")

	c := scriptedCall{tool: name, arguments: arguments, result: strings.ReplaceAll(strings.TrimSpace(result), `\n`, "\n"), failed: !succeeded}
	if server, tool, isMCP := strings.Cut(name, "/"); isMCP {
		c.server = server
		c.tool = tool
	}
	return c
}

func (a *scriptedAgent) do(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	switch verb {
	case "", "#":
	case "prompt":
		a.say("user", object{"content": "Again."})
	case "wait":
		d, err := time.ParseDuration(rest)
		require.NoError(a.t, err)
		a.now = a.now.Add(d)
	case "+", "lost":
		c := parseCall(rest)
		c.parallel = verb == "+"
		c.lost = verb == "lost"
		a.call(c)
	default:
		times, err := strconv.Atoi(strings.TrimSuffix(verb, "x"))
		if err != nil {
			a.call(parseCall(line))
			return
		}
		for i := range times {
			a.call(parseCall(strings.ReplaceAll(rest, "#", strconv.Itoa(i+1))))
		}
	}
}

func (a *scriptedAgent) call(c scriptedCall) {
	a.calls++
	if !c.parallel {
		a.responses++
		a.now = a.now.Add(thinkTime)
	}
	id := fmt.Sprint("toolu_", a.calls)
	name := c.tool
	if c.server != "" {
		name = "mcp__" + c.server + "__" + c.tool
	}

	a.say("assistant", object{
		"id":      fmt.Sprint("msg_", a.responses),
		"model":   "m",
		"usage":   object{"input_tokens": 90, "output_tokens": 10},
		"content": []object{{"type": "tool_use", "id": id, "name": name, "input": json.RawMessage(c.arguments)}},
	})
	if c.server != "" && !c.lost {
		a.putOnWire(c, id)
	}
	a.now = a.now.Add(callTime)
	a.say("user", object{
		"content": []object{{"type": "tool_result", "tool_use_id": id, "content": c.result, "is_error": c.failed}},
	})
}

func (a *scriptedAgent) putOnWire(c scriptedCall, toolUseID string) {
	const exchange = `wait %s
> {~"id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{"claudecode/toolUseId":%q}}}
wait %s
< {~"id":%d,"result":{"content":[{"type":"text","text":%s}],"isError":%t}}
`
	server := a.servers[c.server]
	if server == nil {
		start := fmt.Sprintf(`start {"label":%q,"conversation":%q}`+"\n", c.server, Conversation)
		server = &scriptedServer{script: start, lastFrame: Epoch}
		a.servers[c.server] = server
	}
	server.script += fmt.Sprintf(exchange,
		a.now.Sub(server.lastFrame), a.calls, c.tool, c.arguments, toolUseID,
		callTime, a.calls, a.json(c.result), c.failed)
	server.lastFrame = a.now.Add(callTime)
}

// say adds a line to the transcript.
func (a *scriptedAgent) say(role string, message object) {
	a.lines++
	line := object{
		"type":      role,
		"uuid":      fmt.Sprint("u", a.lines),
		"sessionId": Conversation,
		"cwd":       "/app",
		"timestamp": a.now,
		"message":   message,
	}
	a.transcript.WriteString(a.json(line) + "\n")
}

func (a *scriptedAgent) json(value any) string {
	data, err := json.Marshal(value)
	require.NoError(a.t, err)
	return string(data)
}

// Sessions splits a recording into one for each session, as shims write them.
func Sessions(recording string) (files []string) {
	for line := range strings.Lines(recording) {
		if strings.HasPrefix(line, `{"format"`) {
			files = append(files, "")
		}
		files[len(files)-1] += line
	}
	return files
}
