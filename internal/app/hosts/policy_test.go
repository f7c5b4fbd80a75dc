package hosts

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

const (
	isBlocked   = "does not let"
	wouldBlock  = "lacks its wrapped command"
	staysDenied = "denies it"
)

func TestTheListsOfClaudeCode(t *testing.T) {
	const (
		byName    = `{"serverName": "a"}`
		plain     = `{"serverCommand": ["db", "x"]}`
		asWrapped = `{"serverCommand": ["/m", "proxy", "--label", "a", "--", "db", "x"]}`
	)
	allow := func(items string) string { return `{"allowedMcpServers": [` + items + `]}` }

	for name, test := range map[string]struct{ managed, dropIn, user, now, onWrap string }{
		"no lists":                    {managed: `{}`},
		"allowed by name":             {managed: allow(byName)},
		"allowed by command":          {managed: allow(plain), onWrap: wouldBlock},
		"allowed in a drop-in":        {dropIn: allow(plain), onWrap: wouldBlock},
		"allowed wrapped too":         {managed: allow(plain + "," + asWrapped)},
		"allowed only wrapped":        {managed: allow(asWrapped), now: isBlocked},
		"a command overrules names":   {managed: allow(byName + `, {"serverCommand": ["b"]}`), now: isBlocked, onWrap: wouldBlock},
		"an empty list":               {managed: allow(""), now: isBlocked, onWrap: wouldBlock},
		"the user adds to the list":   {managed: allow(plain), user: allow(asWrapped)},
		"the user may not":            {managed: allow(plain), dropIn: `{"allowManagedMcpServersOnly": true}`, user: allow(asWrapped), onWrap: wouldBlock},
		"the shim must not hide this": {managed: `{"deniedMcpServers": [` + plain + `]}`, now: isBlocked, onWrap: staysDenied},
		"another is denied":           {managed: `{"deniedMcpServers": [{"serverCommand": ["db"]}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			newUser(t)
			testkit.Write(t, filepath.Join(claudeManagedFolder(), "managed-settings.json"), test.managed)
			testkit.Write(t, filepath.Join(claudeManagedFolder(), "managed-settings.d", "10-mcp.json"), test.dropIn)
			testkit.Write(t, ".claude/settings.json", test.user)
			c := named(t, "app/.mcp.json", withEntry(`{"command": "db", "args": ["x"]}`))

			requireError(t, test.now, c.CheckPolicy(c.Servers[0]))
			requireError(t, test.onWrap, c.CheckPolicyOnWrap(c.Servers[0], "/m", ""))
		})
	}
}

func TestTheListOfCopilot(t *testing.T) {
	newUser(t)
	testkit.Write(t, copilotManagedSettings(), `{"allowedMcpServers": [{"serverCommand": ["db"]}]}`)
	for file, want := range map[string]string{".github/mcp.json": wouldBlock, ".vscode/mcp.json": wouldBlock, ".cursor/mcp.json": ""} {
		c := named(t, file, withEntry(`{"command": "db"}`))
		require.NoError(t, c.CheckPolicy(c.Servers[0]))
		requireError(t, want, c.CheckPolicyOnWrap(c.Servers[0], "/m", ""))
	}
}

func TestTheRequirementsOfCodex(t *testing.T) {
	const identity = "[mcp_servers.a.identity]\ncommand = "
	withArg := func(matcher string) string { return identity + `{executable = "db", args = [{` + matcher + `}]}` }

	for name, test := range map[string]struct{ requirements, now, onWrap string }{
		"other requirements": {requirements: `allowed_sandbox_modes = ["read-only"]`},
		"the program":        {requirements: identity + `"db"`, onWrap: wouldBlock},
		"the shim":           {requirements: identity + `"/m"`, now: isBlocked},
		"an empty table":     {requirements: "[mcp_servers]", now: isBlocked, onWrap: wouldBlock},
		"an exact argument":  {requirements: withArg(`match = "exact", value = "xy"`), onWrap: wouldBlock},
		"a prefix":           {requirements: withArg(`match = "prefix", value = "x"`), onWrap: wouldBlock},
		"a pattern":          {requirements: withArg(`match = "regex", expression = "x."`), onWrap: wouldBlock},
		"part of a pattern":  {requirements: withArg(`match = "regex", expression = "x"`), now: isBlocked, onWrap: wouldBlock},
		"arguments as tables": {
			requirements: "[mcp_servers.a.identity.command]\nexecutable = 'db'\n[[mcp_servers.a.identity.command.args]]\nmatch = 'exact'\nvalue = 'xy'",
			onWrap:       wouldBlock,
		},
	} {
		t.Run(name, func(t *testing.T) {
			newUser(t)
			testkit.Write(t, codexRequirements(), test.requirements)
			c := named(t, ".codex/config.toml", "[mcp_servers.a]\ncommand = 'db'\nargs = ['xy']")

			requireError(t, test.now, c.CheckPolicy(c.Servers[0]))
			requireError(t, test.onWrap, c.CheckPolicyOnWrap(c.Servers[0], "/m", ""))
		})
	}
}
