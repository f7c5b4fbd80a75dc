package run

// Some hosts give their servers the conversation's id in a variable. They give it to their shell as well, so any
// program that is started from there inherits it, and hands it on to servers of its own:
//
//	claude → mcpotel proxy                       the id is this client's
//	claude → bash → copilot → mcpotel proxy      the same id, which is not Copilot's
//
// An id therefore counts for the host that sets the variable. For a client that is no known host, Claude Code's id
// counts too, unless the shim saw that the client had inherited it.

import (
	"cmp"
	"os"

	"github.com/mcpotel/mcpotel/internal/model/host"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// NoteConversations puts into a header the conversation ids in this process's environment.
// inherited reports whether the client was itself started with a variable at that value.
func NoteConversations(header *frame.Header, inherited func(name, value string) bool) {
	for h := range host.All() {
		id := os.Getenv(h.ConversationEnv)
		if id == "" {
			continue
		}
		if h == host.ClaudeCode && !inherited(h.ConversationEnv, id) {
			header.Conversation = id
			continue
		}
		if header.HostConversations == nil {
			header.HostConversations = map[string]string{}
		}
		header.HostConversations[h.ID] = id
	}
}

// ConversationOf is the id in a header that is the client's own, or "". clientName is from its clientInfo.
func ConversationOf(header *frame.Header, clientName string) string {
	switch h := host.OfClient(clientName); h {
	case nil:
		return header.Conversation
	case host.ClaudeCode:
		return cmp.Or(header.Conversation, header.HostConversations[h.ID])
	default:
		return header.HostConversations[h.ID]
	}
}
