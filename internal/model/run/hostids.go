package run

import (
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/text"
)

// HostIDs are the ids that a host put in a request's _meta. Any may be empty.
type HostIDs struct{ Conversation, Turn, ToolCall string }

// ReadHostIDs knows the keys of each host. Where two keys give the same id, the first wins.
func ReadHostIDs(meta gjson.Result) HostIDs {
	var (
		found     HostIDs
		codexTurn gjson.Result
	)
	for key, value := range meta.All() {
		switch key.Str {
		case "threadId", "vscode.conversationId", "sessionID": // Codex, VS Code, opencode
			setIfEmpty(&found.Conversation, value)
		case "vscode.requestId":
			setIfEmpty(&found.Turn, value)
		case "claudecode/toolUseId":
			setIfEmpty(&found.ToolCall, value)
		case "x-codex-turn-metadata":
			codexTurn = gjson.Parse(value.String()) // an object, or one in a string
		}
	}

	// The keys of _meta itself outrank these, wherever they stand.
	if codexTurn.Exists() {
		setIfEmpty(&found.Conversation, codexTurn.Get("thread_id"))
		setIfEmpty(&found.Conversation, codexTurn.Get("session_id"))
		setIfEmpty(&found.Turn, codexTurn.Get("turn_id"))
	}
	return found
}

func setIfEmpty(id *string, value gjson.Result) {
	if *id == "" && value.Type == gjson.String {
		*id = text.Name(value.Str)
	}
}
