package record

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// enterProject makes a user's home with configs of several hosts, and a project in it.
func enterProject(t *testing.T) {
	testkit.Home(t)
	home := t.TempDir()
	project := filepath.Join(home, "project")
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		t.Setenv(name, home)
	}
	for name := range strings.FieldsSeq("CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME XDG_CONFIG_HOME " +
		"OPENCODE_CONFIG OPENCODE_CONFIG_DIR OPENCODE_CONFIG_CONTENT") {
		t.Setenv(name, "")
	}
	t.Setenv("DOCS_HOST", "docs.test")

	for path, content := range map[string]string{
		".claude.json": fmt.Sprintf(`{"mcpServers": {"docs": {"url": "https://${DOCS_HOST}/${NO_SUCH:-mcp}"}}, "projects": {
			%q: {"mcpServers": {"here": {"command": "mcpotel", "args": ["proxy", "--label", "mine", "--", "srv"]}}},
			%q: {"mcpServers": {"there": {"command": "srv"}}}}}`, project, home),
		".codex/config.toml":             "[mcp_servers.db]\ncommand = 'srv'\n[mcp_servers.off]\ncommand = 'srv'\nenabled = false\n",
		".gemini/settings.json":          `{"mcpServers": {"g1": {"httpUrl": "https://g.test"}, "g2": {"url": "https://g.test"}}}`,
		".codex/ci.config.toml":          "[mcp_servers.extra]\ncommand = 'srv'\n",
		"project/.mcp.json":              `{"mcpServers": {"files": {"command": "srv"}, "git": {"command": "srv"}}}`,
		"project/ci.json":                `{"mcpServers": {"ci": {"command": "srv"}}}`,
		"project/broken.json":            `{"mcpServers": `,
		"project/app/.codex/config.toml": "[mcp_servers.app]\nurl = 'http://app.test'\n",
	} {
		testkit.Write(t, filepath.Join(home, path), content)
	}
	t.Chdir(project)
}

func planned(t *testing.T, command string) (r *Run, warnings error) {
	r, err := plan(strings.Fields(command), func(err error) { warnings = errors.Join(warnings, err) })
	require.NoError(t, err)
	return r, warnings
}

func TestServersOfACommand(t *testing.T) {
	enterProject(t)
	const (
		inline = `{"mcpServers":{"in":{"url":"http://in.test"}}}`
		claude = "docs=https://docs.test/mcp here files git"
		all    = claude + " db g1=https://g.test g2=https://g.test"
	)
	for command, want := range map[string]string{
		"claude -p hi":                                              claude,
		"claude --mcp-config ci.json " + inline:                     "ci in=http://in.test " + claude,
		"claude --mcp-config=ci.json --strict-mcp-config":           "ci",
		"claude --mcp-config .mcp.json --strict-mcp-config prompt":  "files git",
		"codex exec -p ci":                                          "extra db",
		"codex exec --ignore-user-config":                           "",
		"copilot -C app --additional-mcp-config @../ci.json":        "ci",
		"codex exec -C app":                                         "db app=http://app.test",
		"codex -c model=x -c mcp_servers.a.url=http://a.test":       "a=http://a.test db",
		`codex --config mcp_servers.a={url="http://a.test"}`:        "a=http://a.test db",
		"codex -c mcp_servers.db.enabled=false":                     "",
		"codex -cmcp_servers.a.url=x -c=mcp_servers.a.url=http://a": "a=http://a db",
		`codex -c mcp_servers.a={url="x"} -cmcp_servers.a.url=y`:    "a=y db",
		"codex exec -Capp":                                          "db app=http://app.test",
		"gemini --allowed-mcp-server-names g2,x":                    "g2=https://g.test",
		"copilot --additional-mcp-config @ci.json":                  "ci files git",
		"copilot --disable-mcp-server git":                          "files",
		"./agent.sh ci.json":                                        all,
		"./agent.sh --config ci.json --config broken.json":          "ci " + all,
	} {
		r, warnings := planned(t, command)
		require.NoError(t, warnings, command)

		var got []string
		for _, s := range r.servers {
			got = append(got, strings.TrimSuffix(s.Name+"="+s.address.URL, "="))
		}
		require.Equal(t, want, strings.Join(got, " "), command)
	}
}

func TestABrokenConfigEarnsAWarning(t *testing.T) {
	enterProject(t)
	r, warnings := planned(t, "claude --mcp-config broken.json")
	require.ErrorContains(t, warnings, "broken.json")
	require.Len(t, remotesOf(r.servers), 1)
}

func TestMissed(t *testing.T) {
	enterProject(t)
	for _, test := range []struct {
		command, recorded, clients string
		want                       []string
	}{
		{command: "claude", want: []string{"docs: no request", "here: wrapped, but", "files git: not wrapped --host claude-code"}},
		{command: "claude", recorded: "docs mine files git"},
		{command: "claude --strict-mcp-config --mcp-config ci.json", want: []string{"ci: not wrapped --host-config "}},
		{command: "codex -c mcp_servers.a.command=srv", recorded: "db", want: []string{"a: not wrapped; put"}},
		{command: "copilot -C ../project", want: []string{"files git: not wrapped --host-config"}},
		{command: "./ci.sh", recorded: "git", clients: "copilot-cli", want: []string{"files: not wrapped"}},
		{command: "gemini", recorded: "g1"},
		{command: "./ci.sh", recorded: "g1", clients: "gemini-cli-mcp-client"},
		{command: "./ci.sh", recorded: "other", clients: "codex", want: []string{"db: not wrapped --host codex"}},
		{command: "./ci.sh", recorded: "files", clients: "my-agent", want: []string{"git: not wrapped"}},
		{command: "./ci.sh", want: []string{"docs g1 g2: no request", "here: ", "files git: ", "db: "}},
	} {
		r, _ := planned(t, test.command)
		r.recorded = strings.Fields(test.recorded)

		missed := r.Missed(strings.Fields(test.clients))
		require.Len(t, missed, len(test.want), "%+v", test)
		for i, m := range missed {
			got := strings.Join(m.Servers, " ") + ": " + m.Why + " " + strings.Join(m.wrapFlags, " ")
			require.True(t, strings.HasPrefix(got, test.want[i]), "%s gives %s", test.command, got)
		}
	}
}

func TestWrapCommand(t *testing.T) {
	flags := []string{"--host", "codex"}
	for want, missed := range map[string]Missed{
		"wrap a b --host codex":     {Servers: []string{"a", "b"}, wrapFlags: flags},
		"wrap --host codex -- a -b": {Servers: []string{"a", "-b"}, wrapFlags: flags},
		"":                          {Servers: []string{"a"}},
	} {
		require.Equal(t, want, strings.Join(missed.WrapCommand(), " "))
	}
}

func TestTheEntryThatTheHostUsesIsExplained(t *testing.T) {
	enterProject(t)
	const wrapped = `{"mcpServers": {"f": {"command": "mcpotel", "args": ["proxy", "--", "srv"]}}}`
	const plain = `{"mcpServers": {"f": {"command": "srv"}}}`

	for want, configs := range map[string][2]string{"not wrapped": {wrapped, plain}, "wrapped, but": {plain, wrapped}} {
		testkit.Write(t, "../.claude.json", configs[0])
		testkit.Write(t, ".mcp.json", configs[1])
		r, _ := planned(t, "claude")

		missed := r.Missed(nil)
		require.Len(t, missed, 1)
		require.Contains(t, missed[0].Why, want)
	}
}

func TestAnUnsetVariableIsNamed(t *testing.T) {
	enterProject(t)
	for url, want := range map[string]string{
		"${NO_SUCH}/mcp":             "its URL needs NO_SUCH, which is not set here; export it",
		"http://a.test/${NO_SUCH}":   "its URL needs NO_SUCH",
		"http://a.test?k=${NO_SUCH}": "no request came",
	} {
		testkit.Write(t, "ci.json", `{"mcpServers": {"a": {"url": "`+url+`"}}}`)
		r, _ := planned(t, "claude --strict-mcp-config --mcp-config ci.json")
		require.Contains(t, r.Missed(nil)[0].Why, want)
	}
}
