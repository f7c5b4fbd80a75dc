package hosts

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANamedConfigIsRememberedWhileItIsWrapped(t *testing.T) {
	newUser(t)
	found := func(among ...*Host) (names []string) {
		configs, errs := FindAllConfigs(among)
		require.Empty(t, errs)
		for _, c := range configs {
			names = append(names, c.Host.ID+" "+filepath.Base(c.Path)+" "+c.Servers[0].Name)
		}
		return names
	}
	wrap := func(path string) *Config {
		c := named(t, path, withEntry(`{"command": "db"}`))
		require.NoError(t, c.Wrap(0, "/m", ""))
		require.NoError(t, c.Remember())
		return c
	}

	other := wrap("a/servers.json")
	wrap("b/.cursor/mcp.json")
	wrap(".vscode/mcp.json") // in its usual place, but under a key that is not its host's
	require.Equal(t, []string{"vscode mcp.json a", "other servers.json a", "cursor mcp.json a"}, found(All...))
	require.Equal(t, []string{"cursor mcp.json a"}, found(Find("cursor")))

	require.NoError(t, other.Unwrap(0))
	require.NoError(t, other.Remember())
	require.NoError(t, os.RemoveAll("b"))
	require.Equal(t, []string{"vscode mcp.json a"}, found(All...))
}
