package record

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
)

func TestRecognise(t *testing.T) {
	for command, want := range map[string]string{
		"claude -p hi":                                        "claude-code -p hi",
		"/opt/bin/codex exec":                                 "codex exec",
		`C:\npm\Gemini.CMD -p hi`:                             "gemini-cli -p hi",
		"npx -y @anthropic-ai/claude-code@2 -p hi":            "claude-code -p hi",
		"pnpm dlx opencode-ai run":                            "opencode run",
		"timeout -s INT 10m env -u A B=c copilot -p hi":       "copilot-cli -p hi",
		"node /x/node_modules/@google/gemini-cli/dist/cli.js": "gemini-cli",
		"cmd /c claude":                                       "claude-code",

		"python agent.py --model claude": "unknown agent.py --model claude",
		"node agent.js claude":           "unknown agent.js claude",
		"npx -y my-agent codex":          "unknown -y my-agent codex",
		"/src/claude/run.sh":             "unknown",
		"claude-helper":                  "unknown",
		"npx @openai/codex-tools":        "unknown @openai/codex-tools",
	} {
		p, args := recognise(strings.Fields(command))
		id := "unknown"
		if p != nil {
			id = p.host.ID
		}
		require.Equal(t, want, strings.Join(append([]string{id}, args...), " "), command)
	}
}

func TestEveryProgramHasConfigs(t *testing.T) {
	for _, p := range programs {
		require.NotNil(t, hosts.Find(p.host.Title), p.name)
	}
}

func TestValuesOfAFlag(t *testing.T) {
	for line, want := range map[string][2]string{
		"--f a b -p c --f d": {"a d", "a b d"},
		"--f=a=b c":          {"a=b", "a=b"},
		"--f -p a":           {"", ""},
		"--ff a -- --f b":    {"", ""},
	} {
		args := arguments(strings.Fields(line))
		require.Equal(t, want[0], strings.Join(args.values("--f"), " "), line)
		require.Equal(t, want[1], strings.Join(args.lists("--f"), " "), line)
	}
}
