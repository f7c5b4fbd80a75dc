package run

import (
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/text"
)

// HostIDs are the ids that a host put in a request's _meta.
type HostIDs struct{ Conversation, Turn, ToolCall string }

// ReadHostIDs knows what each host sends. Hosts change quickly, so every id is optional.
func ReadHostIDs(meta gjson.Result) HostIDs {
	var found HostIDs
	set := func(id *string, value gjson.Result) {
		if *id == "" && value.Type == gjson.String {
			*id = text.Name(value.Str)
		}
	}
	var codex gjson.Result
	for key, value := range meta.All() {
		switch key.Str {
		case "threadId", "vscode.conversationId", "sessionID": // Codex, VS Code, opencode
			set(&found.Conversation, value)
		case "vscode.requestId":
			set(&found.Turn, value)
		case "claudecode/toolUseId":
			set(&found.ToolCall, value)
		case "x-codex-turn-metadata":
			codex = gjson.Parse(value.String()) // an object, or one in a string
		}
	}
	if codex.Exists() {
		set(&found.Conversation, codex.Get("thread_id"))
		set(&found.Conversation, codex.Get("session_id"))
		set(&found.Turn, codex.Get("turn_id"))
	}
	return found
}
