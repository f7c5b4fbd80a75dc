package testkit

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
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
//	SERVER/TOOL ARGUMENTS => RESULT   a call; without SERVER, one of the host's own tools
//	SERVER/TOOL ARGUMENTS !> ERROR    a call that failed
//	+ CALL                            a call in the same response as the one before
//	lost CALL                         a call that is not on the wire
//	3x CALL                           a call, three times; # in it counts from 1
//	wait 5s                           time passes
//	prompt                            the user says something
func Agent(t testing.TB, script string) (wire, transcript string) {
	t.Helper()
	a := &scriptedAgent{t: t, now: Epoch, wire: map[string]string{}, clocks: map[string]time.Time{}}
	a.say("user", map[string]any{"content": "Do it."})
	for line := range strings.Lines(script) {
		var times int
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "", "#":
		case "prompt":
			a.say("user", map[string]any{"content": "Again."})
		case "wait":
			d, err := time.ParseDuration(rest)
			require.NoError(t, err)
			a.now = a.now.Add(d)
		case "+", "lost":
			a.call(rest, verb)
		default:
			if _, err := fmt.Sscanf(verb, "%dx", &times); err != nil {
				a.call(verb+" "+rest, "")
			}
			for i := range times {
				a.call(strings.ReplaceAll(rest, "#", fmt.Sprint(i+1)), "")
			}
		}
	}
	for _, server := range slices.Sorted(maps.Keys(a.wire)) {
		wire += a.wire[server] + fmt.Sprintf("wait %s\nend\n", a.now.Sub(a.clocks[server])+time.Second)
	}
	return wire, a.transcript.String()
}

type scriptedAgent struct {
	t                       testing.TB
	now                     time.Time
	lines, calls, responses int
	transcript              strings.Builder
	wire                    map[string]string
	clocks                  map[string]time.Time
}

func (a *scriptedAgent) json(v any) string {
	data, err := json.Marshal(v)
	require.NoError(a.t, err)
	return string(data)
}

func (a *scriptedAgent) say(role string, message map[string]any) {
	a.lines++
	a.transcript.WriteString(a.json(map[string]any{
		"type": role, "uuid": fmt.Sprint("u", a.lines), "sessionId": Conversation, "cwd": "/app", "timestamp": a.now, "message": message,
	}) + "\n")
}

func (a *scriptedAgent) call(line, how string) {
	asked, said, ok := strings.Cut(line, " =>")
	if !ok {
		asked, said, _ = strings.Cut(line, " !>")
	}
	said = strings.TrimSpace(said)
	name, arguments, _ := strings.Cut(asked, " ")
	server, tool, isMCP := strings.Cut(name, "/")
	if isMCP {
		name = "mcp__" + server + "__" + tool
	}
	if a.calls++; how != "+" {
		a.responses, a.now = a.responses+1, a.now.Add(time.Second)
	}
	id := fmt.Sprint("toolu_", a.calls)
	a.say("assistant", map[string]any{
		"id": fmt.Sprint("msg_", a.responses), "model": "m", "usage": map[string]int{"input_tokens": 90, "output_tokens": 10},
		"content": []any{map[string]any{"type": "tool_use", "id": id, "name": name, "input": json.RawMessage(arguments)}},
	})
	if isMCP && how != "lost" {
		if a.wire[server] == "" {
			a.wire[server], a.clocks[server] = fmt.Sprintf("start {\"label\":%q,\"conversation\":%q}\n", server, Conversation), Epoch
		}
		a.wire[server] += fmt.Sprintf("wait %s\n> {~\"id\":%d,\"method\":\"tools/call\",\"params\":{\"name\":%q,\"arguments\":%s,\"_meta\":{\"claudecode/toolUseId\":%q}}}\n"+
			"wait 100ms\n< {~\"id\":%[2]d,\"result\":{\"content\":[{\"type\":\"text\",\"text\":%[6]s}],\"isError\":%t}}\n",
			a.now.Sub(a.clocks[server]), a.calls, tool, arguments, id, a.json(said), !ok)
		a.clocks[server] = a.now.Add(100 * time.Millisecond)
	}
	a.now = a.now.Add(100 * time.Millisecond)
	a.say("user", map[string]any{"content": []any{map[string]any{"type": "tool_result", "tool_use_id": id, "content": said, "is_error": !ok}}})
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
