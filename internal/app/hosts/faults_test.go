package hosts

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// requireError checks that err says want or, for "", that there is none.
func requireError(t *testing.T, want string, err error) {
	t.Helper()
	if want == "" {
		require.NoError(t, err)
		return
	}
	require.ErrorContains(t, err, want)
}

const desktopFile = ".config/Claude/claude_desktop_config.json"

// faultsOf writes a file for a new user, and returns all that is found wrong without starting a server.
// In its text, @ stands for one sound server.
func faultsOf(t *testing.T, path, text string) error {
	newUser(t)
	testkit.Write(t, path, strings.ReplaceAll(text, "@", `{"a": {"command": "a"}}`))
	configs, errs := FindConfigs(All, "")
	require.Empty(t, errs)

	faults := FindStrays(All, configs)
	for _, c := range configs {
		faults = append(faults, c.Faults()...)
		for _, s := range c.Servers {
			faults = append(faults, c.CheckEntry(s))
		}
	}
	return errors.Join(faults...)
}

func TestWhichHostTakesWhichSyntax(t *testing.T) {
	const (
		comment = "json:2 has a comment"
		comma   = "json:2 has a trailing comma"
		mark    = "starts with a byte order mark"
	)
	for path, want := range map[string][3]string{
		desktopFile:                {comment, comma, mark},
		".claude.json":             {comment, comma, ""},
		".mcp.json":                {comment, comma, ""},
		".cursor/mcp.json":         {comment, comma, ""},
		".gemini/settings.json":    {"", comma, mark},
		".github/mcp.json":         {comment, comma, ""},
		".copilot/mcp-config.json": {},
		".vscode/mcp.json":         {},
		".zed/settings.json":       {},
		"opencode.json":            {},
	} {
		requireError(t, want[0], faultsOf(t, path, "{\n/* a, */ \"b\": 1} // c,"))
		requireError(t, want[1], faultsOf(t, path, "{\r\n\"b\": [1,]}"))
		requireError(t, want[2], faultsOf(t, path, bom+"{}"))
		require.NoError(t, faultsOf(t, path, `{"b": "// /* ,}"}`))
		require.NoError(t, faultsOf(t, path, ""))
	}
}

func TestServersThatAHostDoesNotSee(t *testing.T) {
	for _, test := range []struct{ path, text, want string }{
		{".vscode/mcp.json", `{"mcpServers": @}`, `under "mcpServers", where VS Code ignores servers; it reads "servers"`},
		{".vscode/mcp.json", `{"servers": @}`, ""},
		{".vscode/mcp.json", `{"servers": @, "mcpServers": @}`, ""},
		{".cursor/mcp.json", `{"servers": @}`, `under "servers"`},
		{".cursor/mcp.json", `{"MCP-Server": @}`, `under "MCP-Server"`},
		{".cursor/mcp.json", `@`, "at the top level"},
		{".cursor/mcp.json", `{"mcpServers": {"a": {"cmd": "a"}}}`, `the server a with neither a "command" nor a "url"`},
		{".mcp.json", `@`, "at the top level, where Claude Code"},
		{".github/mcp.json", `@`, ""},
		{".zed/settings.json", `{"mcpServers": @}`, `it reads "context_servers"`},
		{".zed/settings.json", `{"agent_servers": @, "context_servers": {"extension": {"settings": {}}}}`, ""},
		{"opencode.json", `{"mcpServers": @}`, `it reads "mcp"`},
		{"opencode.json", `{"mcp": {"a": {"enabled": true}}, "command": {"url": {}}}`, ""},
		{".codex/config.toml", "[mcpServers.a]\ncommand = 'a'", `under "mcpServers", where Codex`},
		{".codex/config.toml", "[mcp_servers.a]\ncommand = 'a'", ""},
		{".codex/config.toml", "[mcp_servers.a]\ncmd = 'a'\nargs = []", "the server a with neither"},
		{".codex/config.toml", "[mcp_servers.a]\ntool_timeout_sec = 9", ""},

		{".claude/settings.json", `{"mcpServers": @}`, "settings.json:1 has the server a, but Claude Code takes no servers from that file"},
		{".claude/settings.local.json", `{"mcpServers": @}`, "takes no servers from that file"},
		{".claude/settings.json", `{"mcpServers": {}, "statusLine": {"type": "command", "command": "a"}}`, ""},
		{".claude/mcp.json", `{"mcpServers": @}`, "takes no servers from that file"},
		{".codex/mcp.json", `{"mcpServers": @}`, "config.toml"},
		{".gemini/mcp.json", `{"mcpServers": @}`, "settings.json"},
		{".copilot/config.json", `{"mcpServers": @}`, "mcp-config.json"},
	} {
		t.Run(test.path+test.text, func(t *testing.T) { requireError(t, test.want, faultsOf(t, test.path, test.text)) })
	}
}

func TestAStrayFileThatIsNamedOrLeftOver(t *testing.T) {
	newUser(t)
	text := withEntry(`{"command": "a"}`)
	require.Empty(t, named(t, ".claude/mcp.json", text).Faults(), "the host can be given it too")
	require.Len(t, named(t, ".claude/settings.json", text).Faults(), 1)

	require.Len(t, FindStrays(All, nil), 2)
	require.Empty(t, FindStrays(All, []*Config{named(t, ".claude.json", text)}))
}

func TestEntriesThatAHostRejects(t *testing.T) {
	const remote = `{"url": "https://a.test"}`
	inOpencode := func(entry string) string { return `{"mcp": {"a": ` + entry + `}}` }
	for _, test := range []struct{ path, text, want string }{
		{desktopFile, withEntry(remote), "Claude Desktop rejects the entry: it has a URL and no command"},
		{".cursor/mcp.json", withEntry(remote), ""},
		{".mcp.json", withEntry(remote), `it needs a "type" such as "http"`},
		{".mcp.json", withEntry(`{"type": "sse", "url": "https://a.test"}`), ""},
		{".mcp.json", withEntry(`{"type": "http", "serverUrl": "https://a.test"}`), `its address must be under "url"`},
		{".mcp.json", withEntry(`{"type": "local", "command": "a"}`), `such as "stdio"`},
		{".github/mcp.json", withEntry(`{"type": "local", "command": "a"}`), ""},
		{".mcp.json", withEntry(`{"command": ["a"]}`), "must be one string"},
		{".mcp.json", withEntry(`{"command": "a", "args": [1]}`), "must be a list of strings"},
		{".mcp.json", withEntry(`{"command": "a", "env": {"PORT": 1}}`), `the values in its "env" must be strings`},
		{".vscode/mcp.json", `{"servers": {"a": {"command": "a", "env": {"PORT": 1}}}}`, ""},
		{".mcp.json", withEntry(`{"command": ""}`), "it has no command"},
		{".mcp.json", withEntry(`{"command": "npx -y a"}`), "has its arguments in it"},
		{".cursor/mcp.json", withEntry(`{"command": "npx -y a"}`), ""},
		{".cursor/mcp.json", withEntry(`{"command": "docker run a"}`), "lacks -i"},
		{".mcp.json", withEntry(`{"command": "~/a"}`), "only a shell expands"},
		{".vscode/mcp.json", `{"servers": {"a": {"command": "~/a"}}}`, ""},
		{".gemini/settings.json", withEntry(`{"httpUrl": "https://a.test"}`), ""},
		{".codex/config.toml", "[mcp_servers.a]\ncommand = 'a'\nurl = 'https://a.test'", "both a command and a URL"},
		{"opencode.json", inOpencode(`{"command": ["a"]}`), `such as "local"`},
		{"opencode.json", inOpencode(`{"type": "local", "command": "a"}`), "must be one list"},
		{"opencode.json", inOpencode(`{"type": "local", "command": ["a"]}`), ""},
	} {
		t.Run(test.path+test.text, func(t *testing.T) { requireError(t, test.want, faultsOf(t, test.path, test.text)) })
	}
}
