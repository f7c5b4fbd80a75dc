package host

import "testing"

func TestOfClient(t *testing.T) {
	for name, want := range map[string]*Host{
		"codex-mcp-client": Codex,
		"codex":            Codex,
		"claude-code":      ClaudeCode,
		"claude-ai":        nil,
		"":                 nil,
	} {
		if got := OfClient(name); got != want {
			t.Errorf("OfClient(%q) = %v, want %v", name, got, want)
		}
	}
}
