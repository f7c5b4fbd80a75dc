package hosts

import (
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
)

// All are the hosts that wrap, unwrap and doctor know. To add one, add a value here.
var All = []*Host{
	{
		ID:         "claude-desktop",
		Name:       "Claude Desktop",
		RejectsBOM: true,
		serverKeys: []string{"mcpServers"},
		userFiles:  inAppData("Claude/claude_desktop_config.json"),
		inherits:   isBasicVariable,
		unixPath:   "/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin:/usr/sbin:/sbin",
	},
	{
		ID:           "claude-code",
		Name:         "Claude Code",
		serverKeys:   []string{"mcpServers", "projects.*.mcpServers"},
		userFiles:    inMovableFolder("CLAUDE_CONFIG_DIR", "~/", ".claude.json"),
		projectFiles: []string{".mcp.json"},
		inherits:     func(variable string) bool { return !strings.HasPrefix(variable, "OTEL_") },
	},
	{
		ID:           "cursor",
		Name:         "Cursor",
		serverKeys:   []string{"mcpServers"},
		userFiles:    inHome(".cursor/mcp.json"),
		projectFiles: []string{".cursor/mcp.json"},
	},
	{
		ID:           "vscode",
		Name:         "VS Code",
		serverKeys:   []string{"servers"},
		userFiles:    inAppData("Code/User/mcp.json"),
		projectFiles: []string{".vscode/mcp.json"},
	},
	{
		ID:           "codex",
		Name:         "Codex",
		serverKeys:   []string{"mcp_servers"},
		userFiles:    inMovableFolder("CODEX_HOME", "~/.codex", "config.toml"),
		projectFiles: []string{".codex/config.toml"},
		inherits:     isBasicVariable,
	},
	{
		ID:           "gemini",
		Name:         "Gemini CLI",
		serverKeys:   []string{"mcpServers"},
		userFiles:    inHome(".gemini/settings.json"),
		projectFiles: []string{".gemini/settings.json"},
		inherits:     func(variable string) bool { return !secret.IsName(variable) },
	},
	{
		ID:         "windsurf",
		Name:       "Windsurf",
		serverKeys: []string{"mcpServers"},
		userFiles:  inHome(".codeium/windsurf/mcp_config.json"),
	},
	{
		ID:           "zed",
		Name:         "Zed",
		serverKeys:   []string{"context_servers"},
		userFiles:    inHome(".config/zed/settings.json"),
		projectFiles: []string{".zed/settings.json"},
	},
	{
		ID:           "opencode",
		Name:         "opencode",
		serverKeys:   []string{"mcp"},
		userFiles:    inHome(".config/opencode/opencode.json", ".config/opencode/opencode.jsonc"),
		projectFiles: []string{"opencode.json", "opencode.jsonc"},
	},
	{
		ID:           "copilot",
		Name:         "Copilot CLI",
		serverKeys:   []string{"mcpServers"},
		userFiles:    inMovableFolder("COPILOT_HOME", "~/.copilot", "mcp-config.json"),
		projectFiles: []string{".github/mcp.json"},
	},
}

// basicVariables are the few that the official SDKs and Codex pass on to a server, on any system.
var basicVariables = []string{
	"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "LANG", "LC_ALL", "TMPDIR", "TZ",
	"APPDATA", "LOCALAPPDATA", "HOMEDRIVE", "HOMEPATH", "PATHEXT", "COMSPEC", "PROGRAMFILES",
	"SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
}

func isBasicVariable(variable string) bool {
	return slices.Contains(basicVariables, strings.ToUpper(variable))
}
