// Package host knows the agent hosts by what they say over MCP.
//
// A host is a program with one user, such as a coding agent, that starts servers and talks to them for a model.
// What is particular to one on the wire is a field of [Host], so that no other package compares client names.
// Where a host keeps its config is in app/hosts, and how it writes its transcript in analysis/transcript.
package host

import (
	"iter"
	"slices"
)

// Host is one program's identity and habits.
type Host struct {
	// ID is the host's name in the spans of its transcripts.
	ID string
	// Title is its name in messages.
	Title string
	// ClientName is the clientInfo.name that it sends.
	ClientName string
	// ConversationEnv is the variable in which it gives its servers the conversation's id, if it does.
	ConversationEnv string

	// KillsServers says that it may kill its stdio servers when it exits, which leaves their recordings without an end.
	KillsServers bool
	// StopsWithSIGINT says that it stops a stdio server with the signal that Ctrl-C also sends.
	StopsWithSIGINT bool
	// OmitsVersionHeader says that it never sends MCP-Protocol-Version over HTTP.
	OmitsVersionHeader bool
	// DenialsLookLikeErrors says that its transcript does not tell a call that a hook held back from one that failed.
	DenialsLookLikeErrors bool
	// DefersTools says that by default it gives the model an MCP tool's definition only when the model asks for it.
	DefersTools bool
	// ScriptCallPrefix starts the id of a call that the model's script made. The result goes to that script.
	ScriptCallPrefix string
}

// The hosts whose traffic has been seen.
var (
	ClaudeCode = &Host{
		ID:              "claude-code",
		Title:           "Claude Code",
		ClientName:      "claude-code",
		ConversationEnv: "CLAUDE_CODE_SESSION_ID",

		StopsWithSIGINT: true,
		DefersTools:     true,
	}
	Codex = &Host{
		ID:         "codex",
		Title:      "Codex",
		ClientName: "codex-mcp-client",

		KillsServers:     true,
		DefersTools:      true,
		ScriptCallPrefix: "exec-",
	}
	GeminiCLI = &Host{
		ID:         "gemini-cli",
		Title:      "Gemini CLI",
		ClientName: "gemini-cli-mcp-client",

		OmitsVersionHeader: true,
	}
	Opencode = &Host{
		ID:         "opencode",
		Title:      "opencode",
		ClientName: "opencode",

		DenialsLookLikeErrors: true,
	}
	CopilotCLI = &Host{
		ID:              "copilot-cli",
		Title:           "Copilot CLI",
		ClientName:      "copilot-cli",
		ConversationEnv: "COPILOT_AGENT_SESSION_ID",

		KillsServers: true,
	}
)

var all = []*Host{ClaudeCode, Codex, GeminiCLI, Opencode, CopilotCLI}

// All yields every host.
func All() iter.Seq[*Host] { return slices.Values(all) }

// OfClient returns the host that a span's client name stands for, on the wire or in a transcript, or nil.
func OfClient(name string) *Host {
	for _, h := range all {
		if name == h.ClientName || name == h.ID {
			return h
		}
	}
	return nil
}
