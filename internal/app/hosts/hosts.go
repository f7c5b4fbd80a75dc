// Package hosts is the one table of what is known about MCP hosts: where they keep their servers, and how they start them.
// Hosts change quickly, and none of this is needed to record.
package hosts

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/secret"
)

// Host is a program that starts MCP servers.
type Host struct {
	ID, Name string
	// Keys are the paths, with dots, of the objects that hold servers. A step of * is every member.
	Keys []string
	// user are its files for the user, and project those within a project.
	user    func() []string
	project []string
	// passes picks the variables that a server inherits. It is nil for all.
	passes func(name string) bool
	// path, if set, is the PATH that it has for not being started from a shell.
	path string
}

func inHome(paths ...string) func() []string {
	return func() (all []string) {
		for _, path := range paths {
			all = append(all, home.ExpandTilde("~/"+path))
		}
		return all
	}
}

// inFolder is for a file whose folder a variable can move.
func inFolder(variable, usual, name string) func() []string {
	return func() []string {
		return []string{filepath.Join(cmp.Or(os.Getenv(variable), home.ExpandTilde("~/"+usual)), name)}
	}
}

func inAppData(path string) func() []string {
	return func() []string {
		dir, _ := os.UserConfigDir() // without one, nothing is found
		all := []string{filepath.Join(cmp.Or(dir, home.ExpandTilde("~/.config")), path)}
		if runtime.GOOS != "windows" { // a home may be shared with another system
			all = append(all, inHome("Library/Application Support/"+path, ".config/"+path)()...)
		}
		return all
	}
}

// isBasic is the short list of the official SDKs and of Codex, on any system.
func isBasic(name string) bool {
	return slices.Contains(strings.Fields("HOME LOGNAME PATH SHELL TERM USER LANG LC_ALL TMPDIR TZ APPDATA LOCALAPPDATA HOMEDRIVE HOMEPATH "+
		"PATHEXT COMSPEC PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE"), strings.ToUpper(name))
}

// All are the hosts that wrap and doctor know.
var All = []*Host{
	{
		ID: "claude-desktop", Name: "Claude Desktop", Keys: []string{"mcpServers"}, user: inAppData("Claude/claude_desktop_config.json"),
		passes: isBasic, path: "/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin:/usr/sbin:/sbin",
	},
	{
		ID: "claude-code", Name: "Claude Code", Keys: []string{"mcpServers", "projects.*.mcpServers"}, user: inFolder("CLAUDE_CONFIG_DIR", "", ".claude.json"),
		project: []string{".mcp.json"}, passes: func(name string) bool { return !strings.HasPrefix(name, "OTEL_") },
	},
	{ID: "cursor", Name: "Cursor", Keys: []string{"mcpServers"}, user: inHome(".cursor/mcp.json"), project: []string{".cursor/mcp.json"}},
	{ID: "vscode", Name: "VS Code", Keys: []string{"servers"}, user: inAppData("Code/User/mcp.json"), project: []string{".vscode/mcp.json"}},
	{
		ID: "codex", Name: "Codex", Keys: []string{"mcp_servers"}, user: inFolder("CODEX_HOME", ".codex", "config.toml"),
		project: []string{".codex/config.toml"}, passes: isBasic,
	},
	{
		ID: "gemini", Name: "Gemini CLI", Keys: []string{"mcpServers"}, user: inHome(".gemini/settings.json"),
		project: []string{".gemini/settings.json"}, passes: func(name string) bool { return !secret.IsName(name) },
	},
	{ID: "windsurf", Name: "Windsurf", Keys: []string{"mcpServers"}, user: inHome(".codeium/windsurf/mcp_config.json")},
	{ID: "zed", Name: "Zed", Keys: []string{"context_servers"}, user: inHome(".config/zed/settings.json"), project: []string{".zed/settings.json"}},
	{
		ID: "opencode", Name: "opencode", Keys: []string{"mcp"}, user: inHome(".config/opencode/opencode.json", ".config/opencode/opencode.jsonc"),
		project: []string{"opencode.json", "opencode.jsonc"},
	},
}

// Find takes an id or a name, in any spelling, and returns nil for one that is not known.
func Find(name string) *Host {
	plain := strings.NewReplacer(" ", "", "-", "", "_", "")
	name = plain.Replace(name)
	for _, h := range All {
		if strings.EqualFold(plain.Replace(h.ID), name) || strings.EqualFold(plain.Replace(h.Name), name) {
			return h
		}
	}
	return nil
}

// Files lists where the host's configs may be: the user's, and those of the working directory and of its repository.
func (h *Host) Files() []string {
	files := h.user()
	for _, dir := range projectFolders() {
		for _, name := range h.project {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

func projectFolders() []string {
	cwd, err := os.Getwd()
	if err != nil {
		return nil
	}
	for dir := cwd; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return []string{cwd, dir}
		}
	}
	return []string{cwd}
}

// Of guesses a file's host by its name. Its servers are looked for under every host's keys.
func Of(path string) *Host {
	guess := Host{ID: "other", Name: "its host", passes: isBasic}
	keys := []string{"mcp.servers"}
	for _, h := range All {
		keys = append(keys, h.Keys...)
		for _, known := range append(h.user(), h.project...) {
			tail := filepath.Base(known)
			if strings.HasSuffix(tail, "settings.json") || tail == "mcp.json" || tail == "config.toml" {
				tail = filepath.Join(filepath.Base(filepath.Dir(known)), tail)
			}
			if strings.HasSuffix(string(filepath.Separator)+path, string(filepath.Separator)+tail) {
				guess = *h
			}
		}
	}
	guess.Keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	return &guess
}

// Environment is what a server would inherit if the host were started from here.
func (h *Host) Environment() map[string]string {
	env := map[string]string{}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); name != "" && (h.passes == nil || h.passes(name)) {
			env[name] = value
		}
	}
	if h.path != "" && runtime.GOOS != "windows" {
		env["PATH"] = h.path
	}
	return env
}
