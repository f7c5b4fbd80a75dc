package run

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

func TestWhoseConversationIsInTheEnvironment(t *testing.T) {
	t.Setenv("CLAUDE_CODE_SESSION_ID", "of-claude")
	t.Setenv("COPILOT_AGENT_SESSION_ID", "of-copilot")

	tests := []struct {
		client    string
		inherited bool
		want      string
	}{
		{client: "claude-code", want: "of-claude"},
		{client: "claude-code", inherited: true, want: "of-claude"},
		{client: "copilot-cli", want: "of-copilot"},
		{client: "opencode"},
		{client: "my-agent", want: "of-claude"},
		{client: "my-agent", inherited: true},
	}
	for _, test := range tests {
		var header frame.Header
		NoteConversations(&header, func(string, string) bool { return test.inherited })
		require.Equal(t, test.want, ConversationOf(&header, test.client), "%+v", test)
	}
}
