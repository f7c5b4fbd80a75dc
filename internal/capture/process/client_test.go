package process

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestLooksPastLaunchersOnly(t *testing.T) {
	for want, ancestors := range map[string][]info{
		"claude":   {{name: "sh"}, {name: "npm exec", sharesInput: true}, {name: "claude"}, {name: "zsh"}},
		"Code.exe": {{name: "CMD.EXE"}, {name: "Code.exe"}},
		"bash":     {{name: "bash", standalone: true}, {name: "tmux"}},
		"sh":       {{name: "sh"}, {name: "reused pid", started: time.Unix(1, 0)}},
		"env":      {{name: "env"}},
	} {
		// A process's pid is its place in the list, and its parent is the next.
		client, ok := findClient(0, func(pid int) (info, bool) {
			if pid == len(ancestors) {
				return info{}, false
			}
			p := ancestors[pid]
			p.parent = pid + 1
			return p, true
		})
		require.True(t, ok)
		require.Equal(t, want, client.name)
	}
}
