// Package transcript turns the files in which Claude Code and Codex keep their conversations into spans.
package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The agents whose transcripts are read.
const (
	claudeCode = "claude-code"
	codex      = "codex"
)

// Identity is what the start of a transcript says about it. Only Agent is sure to be set.
type Identity struct {
	Agent        string
	Conversation string
	// Parent is the conversation that started this one as a subagent.
	Parent string
	// ForkOf is the one whose history it repeats, where the transcript says so.
	ForkOf string
	Start  time.Time
}

// Recognise reports whether head is the start of a transcript, even one whose first lines are damaged.
func Recognise(head string) (id Identity, ok bool) {
	for text := range strings.Lines(head) {
		if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") {
			continue
		}
		line := gjson.Parse(text)
		kind := line.Get("type").Str
		switch {
		case kind == "session_meta" && line.Get("payload").IsObject():
			return codexIdentity(line.Get("payload")), true
		case isBareHeader(line):
			return codexIdentity(line), true
		case slices.Contains([]string{"response_item", "event_msg", "turn_context"}, kind) && line.Get("payload").IsObject(),
			strings.HasPrefix(kind, "function_call") && line.Get("call_id").Exists(), line.Get("record_type").Str == "state":
			return Identity{Agent: codex, Start: timeOf(line.Get("timestamp"))}, true
		case line.Get("parentUuid").Exists(), (kind == "user" || kind == "assistant") && line.Get("message").IsObject():
			id = Identity{Agent: claudeCode, Conversation: line.Get("sessionId").Str, Start: timeOf(line.Get("timestamp"))}
			if line.Get("isSidechain").Bool() {
				id.Parent = id.Conversation
			}
			return id, true
		case kind != "" && slices.ContainsFunc([]string{"sessionId", "leafUuid", "messageId"}, func(key string) bool { return line.Get(key).Type == gjson.String }):
			id.Agent, id.Conversation = claudeCode, cmp.Or(id.Conversation, line.Get("sessionId").Str) // bookkeeping
		}
	}
	return id, id.Agent != ""
}

func isBareHeader(line gjson.Result) bool {
	return !line.Get("type").Exists() && line.Get("id").Type == gjson.String && line.Get("timestamp").Exists() && line.Get("instructions").Exists()
}

func codexIdentity(meta gjson.Result) Identity {
	return Identity{
		Agent: codex, Conversation: meta.Get("id").Str, Parent: meta.Get("source.subagent.thread_spawn.parent_thread_id").Str,
		ForkOf: meta.Get("forked_from_id").Str, Start: timeOf(meta.Get("timestamp")),
	}
}

// timeOf is zero for what a span's timestamp cannot hold.
func timeOf(value gjson.Result) time.Time {
	at, err := time.Parse(time.RFC3339Nano, value.Str)
	if err != nil || at.Year() < 1970 || at.Year() > 2261 {
		return time.Time{}
	}
	return at
}

// MayRepeat reports whether a transcript can hold a copy of another's history. Claude Code's copies keep their times.
func (id Identity) MayRepeat(other Identity) bool {
	return id.ForkOf != "" && id.ForkOf == other.Conversation || id.Agent == claudeCode && other.Agent == claudeCode && !id.Start.IsZero() && id.Start.Equal(other.Start)
}

// Order puts a transcript after those that it may continue or have been started by.
func Order(a, b Identity) int {
	return cmp.Or(cmp.Compare(min(len(a.Parent), 1), min(len(b.Parent), 1)), a.Start.Compare(b.Start))
}
