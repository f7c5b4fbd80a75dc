package hosts

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// newUser gives the test an empty home folder, and makes that the working directory.
func newUser(t *testing.T) string {
	testkit.Home(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, variable := range testkit.HostVariables {
		t.Setenv(variable, "")
	}
	for _, variable := range []string{"HOME", "USERPROFILE", "APPDATA"} {
		t.Setenv(variable, dir)
	}
	t.Chdir(dir)
	SystemRoot = filepath.Join(dir, "system")
	return dir
}

func TestEveryHostIsComplete(t *testing.T) {
	newUser(t)
	require.Len(t, IDs(), len(All))
	for _, host := range All {
		require.Same(t, host, Find(host.ID), "the id of %s is not its own", host.Name)
		require.Same(t, host, Find(host.Name), "the name of %s is not its own", host.ID)
		require.NotEmpty(t, host.serverKeys, host.ID)
		require.NotNil(t, host.userFiles, host.ID)
		for _, path := range host.userFiles() {
			require.Equal(t, host.ID, hostOfFile(filepath.Clean(path), All).ID, "%s is taken for another host's", path)
		}
	}
}

func TestFind(t *testing.T) {
	for name, id := range map[string]string{"VS Code": "vscode", "vs-code": "vscode", "Claude_Code": "claude-code"} {
		require.Equal(t, id, Find(name).ID)
	}
	require.Nil(t, Find("claude"))
}

func TestHostOfFile(t *testing.T) {
	newUser(t)
	for path, id := range map[string]string{
		"claude_desktop_config.json": "claude-desktop",
		"app/.mcp.json":              "claude-code",
		"app/.cursor/mcp.json":       "cursor",
		".vscode/mcp.json":           "vscode",
		"mcp-config.json":            "copilot",
		"mcp.json":                   "other",
		"my.mcp.json":                "other",
		"settings.json":              "other",
	} {
		require.Equal(t, id, hostOfFile(filepath.FromSlash(path), All).ID, path)
	}

	require.Equal(t, "zed", hostOfFile(".mcp.json", []*Host{Find("zed")}).ID)
}

func TestAFileThatTwoHostsReadIsThatOfTheOneInUse(t *testing.T) {
	for userFile, id := range map[string]string{".claude.json": "claude-code", ".copilot/config.json": "copilot", "x": "claude-code"} {
		newUser(t)
		testkit.Write(t, userFile, "{}")
		testkit.Write(t, ".mcp.json", "{}")
		configs, _ := FindConfigs(All, "")
		require.Equal(t, id, configs[len(configs)-1].Host.ID, userFile)
	}
}

func TestServersAtTheTopLevel(t *testing.T) {
	const bare = `{"$schema": "s", "a": {"command": "a"}, "b": {"type": "http", "url": "https://b.test"}}`
	newUser(t)
	require.Len(t, named(t, "plugin/.mcp.json", bare).Servers, 2)
	require.Len(t, named(t, "servers.json", bare).Servers, 2)
	require.Empty(t, named(t, ".zed/settings.json", bare).Servers)
	require.Empty(t, named(t, "settings.json", `{"statusLine": {"type": "command", "command": "a"}}`).Servers)
}

func TestEnvironment(t *testing.T) {
	for _, variable := range []string{"PATH", "EDITOR", "OTEL_SERVICE_NAME", "API_TOKEN"} {
		t.Setenv(variable, "ours")
	}

	for id, want := range map[string][]string{
		"cursor":      {"ours", "ours", "ours", "ours"},
		"claude-code": {"ours", "ours", "", "ours"},
		"gemini":      {"ours", "ours", "ours", ""},
		"codex":       {"ours", "", "", ""},
	} {
		env := Find(id).Environment()
		path := env["PATH"] + env["Path"]
		require.Equal(t, want, []string{path, env["EDITOR"], env["OTEL_SERVICE_NAME"], env["API_TOKEN"]}, id)
	}
	if runtime.GOOS != "windows" {
		require.Contains(t, Find("claude-desktop").Environment()["PATH"], "/opt/homebrew/bin")
	}
}

func TestFindConfigs(t *testing.T) {
	dir := newUser(t)
	t.Setenv("CODEX_HOME", filepath.Join(dir, "moved"))
	for path, content := range map[string]string{
		".cursor/mcp.json":         `{}`,
		".gemini/settings.json":    `{`,
		".codex/config.toml":       ``,
		"moved/config.toml":        ``,
		"repo/.git/HEAD":           ``,
		"repo/.mcp.json":           `{}`,
		"repo/a/.mcp.json":         `{}`,
		"repo/a/b/.zed/other.json": `{}`,
		"repo/a/b/opencode.json":   `{}`,
	} {
		testkit.Write(t, filepath.Join(dir, path), content)
	}
	find := func(among []*Host) (found []string, errs []error) {
		configs, errs := FindConfigs(among, "")
		for _, c := range configs {
			path, err := filepath.Rel(dir, c.Path)
			require.NoError(t, err)
			found = append(found, c.Host.ID+" "+filepath.ToSlash(path))
		}
		return found, errs
	}

	// In the home folder, the user's file is the project's too.
	found, _ := find([]*Host{Find("cursor")})
	require.Equal(t, []string{"cursor .cursor/mcp.json"}, found)

	t.Chdir(filepath.Join(dir, "repo", "a", "b"))
	found, errs := find(All)
	require.Equal(t, []string{
		"claude-code repo/a/.mcp.json", "claude-code repo/.mcp.json",
		"cursor .cursor/mcp.json", "codex moved/config.toml", "opencode repo/a/b/opencode.json",
	}, found)
	require.Len(t, errs, 1)
	require.ErrorContains(t, errs[0], "settings.json:1: ")

	configs, errs := FindConfigs(All, "missing.json")
	require.Empty(t, configs)
	require.ErrorIs(t, errs[0], os.ErrNotExist)
}

func TestEveryPlaceIsFound(t *testing.T) {
	const entry = `{"a": {"command": "a"}}`
	const usual = `{"mcpServers": ` + entry + `}`
	for path, test := range map[string]struct{ host, variable, value, text string }{
		"[me]/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json": {
			host: "claude-desktop", variable: "LOCALAPPDATA", value: "[me]", text: usual,
		},
		".copilot/mcp-config.json":       {host: "copilot", text: usual},
		"x/mcp-config.json":              {host: "copilot", variable: "COPILOT_HOME", value: "x", text: usual},
		"x/.gemini/settings.json":        {host: "gemini", variable: "GEMINI_CLI_HOME", value: "x", text: usual},
		".config/devin/mcp_config.json":  {host: "windsurf", text: usual},
		".devin/mcp_config.json":         {host: "windsurf", text: usual},
		"x/zed/settings.json":            {host: "zed", variable: "XDG_CONFIG_HOME", value: "x", text: `{"context_servers": ` + entry + `}`},
		"x/Zed/settings.json":            {host: "zed", variable: "APPDATA", value: "x", text: `{"context_servers": ` + entry + `}`},
		".config/opencode/opencode.json": {host: "opencode", text: `{"mcp": {"servers": ` + entry + `}}`},
		"x/opencode/opencode.jsonc":      {host: "opencode", variable: "XDG_CONFIG_HOME", value: "x", text: `{"mcp": ` + entry + `}`},
		"x/mine.json":                    {host: "opencode", variable: "OPENCODE_CONFIG", value: "x/mine.json", text: `{"mcp": ` + entry + `}`},
	} {
		t.Run(path, func(t *testing.T) {
			dir := newUser(t)
			if test.variable != "" {
				t.Setenv(test.variable, filepath.Join(dir, test.value))
			}
			testkit.Write(t, path, test.text)

			configs, errs := FindConfigs(All, "")
			require.Empty(t, errs)
			require.Len(t, configs, 1)
			require.Equal(t, test.host, configs[0].Host.ID)
			require.Len(t, configs[0].Servers, 1)
		})
	}
}

func TestTheGuideListsEveryHost(t *testing.T) {
	guide := testkit.Read(testkit.Path("docs/guides/hosts.md"))
	for _, host := range All {
		require.Contains(t, guide, "| `"+host.ID+"` |", "docs/guides/hosts.md lacks %s", host.ID)
	}
}
