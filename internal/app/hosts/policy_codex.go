package hosts

// If Codex's requirements.toml has mcp_servers, a server runs only if it is there by name, with an identity that matches:
//
//	[mcp_servers.db.identity]
//	command = "db"                                                          the program, with any arguments
//	command = {executable = "db", args = [{match = "prefix", value = "-"}]}  the program, and each argument

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func codexRequirements() string {
	folder := systemFolder("/etc/codex", "/etc/codex", filepath.Join(os.Getenv("ProgramData"), "OpenAI", "Codex"))
	return filepath.Join(folder, "requirements.toml")
}

func codexPolicy(_ *Config, s *Server, command []string) verdict {
	file := codexRequirements()
	allowed := readSettings(file).member("mcp_servers")
	want := allowed.member(s.Name).member("identity").member("command")

	matchesProgram := want.is(stringNode) && want.text == command[0]
	matchesWhole := want.textOf("executable") == command[0] &&
		slices.EqualFunc(want.member("args").elements(), command[1:], matchesCodexArgument)
	if allowed == nil || matchesProgram || matchesWhole {
		return verdict{}
	}
	return verdict{file: file}
}

func matchesCodexArgument(matcher *node, arg string) bool {
	switch matcher.textOf("match") {
	case "prefix":
		return strings.HasPrefix(arg, matcher.textOf("value"))
	case "regex":
		matches, _ := regexp.MatchString(`\A(?:`+matcher.textOf("expression")+`)\z`, arg) // a bad one matches nothing
		return matches
	}
	return arg == matcher.textOf("value")
}
