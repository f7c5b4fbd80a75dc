package hosts

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// named writes a config at a path below the working directory, and reads it as --host-config does.
func named(t *testing.T, path, text string) *Config {
	testkit.Write(t, path, text)
	configs, errs := FindConfigs(All, path)
	require.Empty(t, errs)
	return configs[0]
}

func TestExpand(t *testing.T) {
	dir := newUser(t)
	t.Setenv("SET", "v")
	t.Setenv("EMPTY", "")
	for _, test := range []struct{ file, value, want, unfilled string }{
		{file: ".mcp.json", value: "${SET}/${env:SET}/{env:SET}", want: "v/v/v"},
		{file: ".mcp.json", value: "${SET:-d} ${EMPTY:-d}", want: "v d"},
		{file: ".mcp.json", value: "$SET {SET}", want: "$SET {SET}"},
		{file: ".gemini/settings.json", value: "$SET/${SET}", want: "v/v"},
		{file: ".gemini/settings.json", value: "$UNSET ${UNSET}", want: "$UNSET ${UNSET}"},
		{file: ".vscode/mcp.json", value: "~${env:UNSET}", want: dir},
		{file: ".codex/config.toml", value: "$SET ${SET}", want: "$SET ${SET}"},
		{file: "app/.vscode/mcp.json", value: "${userHome}", want: dir},
		{file: "app/.vscode/mcp.json", value: "${workspaceFolder}", want: filepath.Join(dir, "app")},
		{file: "app/.opencode/opencode.json", value: "${workspaceFolderBasename}", want: "app"},
		{file: "plugin/.mcp.json", value: "${CLAUDE_PLUGIN_ROOT}", want: filepath.Join(dir, "plugin")},
		{file: ".vscode/mcp.json", value: "-${input:key}", want: "-${input:key}", unfilled: "${input:key}"},
		{file: "opencode.json", value: "{file:key}", want: "{file:key}", unfilled: "{file:key}"},
	} {
		expanded, unfilled := named(t, test.file, "").Expand(test.value)
		require.Equal(t, test.want, expanded, test.value)
		require.Equal(t, test.unfilled, unfilled, test.value)
	}
}

func TestVariables(t *testing.T) {
	newUser(t)
	t.Setenv("PASSED", "1")
	testkit.Write(t, "app/.env", bom+"# keys\r\nFILE=2\r\nBOTH=file\r\n")
	testkit.Write(t, "app/bad.env", "hunter2 !\n")
	variables := func(members string) (map[string]string, error) {
		c := named(t, "app/.cursor/mcp.json", withEntry(`{"command": "a", `+members+`}`))
		return c.Variables(c.Servers[0])
	}

	got, err := variables(`"env_vars": ["PASSED", "UNSET"], "envFile": ".env", "env": {"BOTH": "${PASSED}"}`)
	require.NoError(t, err)
	require.Equal(t, map[string]string{"PASSED": "1", "FILE": "2", "BOTH": "1"}, got)

	_, err = variables(`"envFile": "gone.env"`)
	require.ErrorContains(t, err, "gone.env cannot be read")
	_, err = variables(`"envFile": "bad.env"`)
	require.ErrorContains(t, err, "bad.env has a line that is not NAME=VALUE")
	require.NotContains(t, err.Error(), "hunter2")
}

func TestCheckHome(t *testing.T) {
	for name, test := range map[string]struct {
		ours, members string
		differs       bool
	}{
		"Codex strips the variable":    {ours: "mine", differs: true},
		"Codex passes it on":           {ours: "mine", members: `env_vars = ["MCPOTEL_HOME"]`},
		"the entry sets it":            {ours: "mine", members: `env.MCPOTEL_HOME = "~/mine"`},
		"it is not set":                {},
		"the entry has another HOME":   {members: `env = {HOME = "/b", USERPROFILE = "/b"}`, differs: true},
		"XDG_STATE_HOME moves nothing": {members: `env.XDG_STATE_HOME = "/b"`},
	} {
		t.Run(name, func(t *testing.T) {
			newUser(t)
			t.Setenv("MCPOTEL_HOME", test.ours)
			c := named(t, ".codex/config.toml", "[mcp_servers.a]\ncommand = 'a'\n"+test.members)
			err := c.CheckHome(c.Servers[0])
			require.Equal(t, test.differs, err != nil, err)
		})
	}
}
