package hosts

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestACommandLineIsNotWrapped(t *testing.T) {
	const hasArguments = "its command has its arguments in it"
	dir := newUser(t)
	t.Setenv("PATH", filepath.Join(dir, "bin"))
	for _, program := range []string{"bin/node", "bin/my db", "app/My App/my db"} {
		testkit.Write(t, program, "")
	}

	for command, want := range map[string]string{
		"npx -y files":                        hasArguments,
		"pnpm dlx":                            hasArguments,
		"npx\t-y":                             hasArguments,
		"DIR/bin/node server.js":              hasArguments,
		"DIR/bin/node dist/server.js":         hasArguments,
		"/gone/node /srv/server.js":           hasArguments,
		"/gone/npx @scope/files":              hasArguments,
		"DIR/app/My App/my db --quiet":        hasArguments,
		"${userHome}/bin/node dist/server.js": hasArguments,
		`C:\node\node.exe C:\srv\server.js`:   hasArguments,
		`"DIR/app/My App/my db"`:              "its command has quotes in it",
		"'DIR/app/My App/my db' --quiet":      "its command has quotes in it",
		"~/bin/node":                          "only a shell expands",
		"$HOME/bin/node":                      "only a shell expands",
		"node ":                               "its command has space around it",

		"node":                             "",
		"my db":                            "",
		"DIR/app/My App/my db":             "",
		"./My App/my db":                   "",
		"${workspaceFolder}/My App/my db":  "",
		`C:\Program Files\nodejs\node.exe`: "",
	} {
		spelled := quote(strings.ReplaceAll(command, "DIR", dir))
		for _, args := range []string{"", `, "args": ["x"]`} {
			c := named(t, "app/.cursor/mcp.json", withEntry(`{"command": `+spelled+args+`}`))
			err := c.Wrap(0, "/m", "")
			require.Equal(t, want == "", c.Changed(), command)
			if want != "" {
				require.ErrorContains(t, err, want, command)
			}
		}
	}
}

func TestANameWithADashCanBeUnwrapped(t *testing.T) {
	for _, name := range []string{"-a", "--", "--collector"} {
		text := `{"mcpServers": {"` + name + `": {"command": "db"}}}`
		c, err := load(t, "config.json", text)
		require.NoError(t, err)

		require.NoError(t, c.Wrap(0, "/renamed", ""))
		require.Equal(t, name, c.Servers[0].Flag("--label"))
		require.Empty(t, c.Servers[0].Flag("--collector"))
		require.NoError(t, c.Unwrap(0))
		require.Equal(t, text, c.text)
	}
}
