package hosts

import (
	"cmp"
	"slices"
	"strings"
)

// transportNames are the values that hosts take for an entry's "type", which most let one leave out.
var transportNames = []string{"", "stdio", "local", "http", "streamable-http", "streamableHttp", "sse", "ws", "remote"}

// Server is one entry of a config.
type Server struct {
	Name string
	// Project is the folder that the entry is for, where a user's config has entries by project.
	Project string
	// Line is where the entry starts in its file.
	Line int

	// URL is set for a remote server, and Command for any other.
	URL     string
	Command []string
	Env     map[string]string
	Cwd     string
	// PassedOn names variables of the host's that the server gets even from a host that strips the rest.
	PassedOn []string
	// EnvFile is a file with further variables, or "".
	EnvFile string

	// Disabled says that the host does not start the server.
	Disabled bool

	// entry is the whole of it.
	entry *node
	// whyUneditable is "" unless the command has a form that cannot be edited.
	whyUneditable string
	// program is nil where the whole command is one list. args is that list, or the list of
	// arguments, or nil where the entry has none.
	program, args *node
}

// readServer reads an entry. It returns nil for one with neither a command nor a URL. A command has one of three forms:
//
//	"command": "npx", "args": ["-y", "files"]               most hosts
//	"command": ["npx", "-y", "files"]                       opencode
//	"command": {"path": "npx", "args": ["-y", "files"]}     older versions of Zed
func readServer(entry *node) *Server {
	s := &Server{
		Name:     entry.name,
		entry:    entry,
		Cwd:      entry.textOf("cwd"),
		Env:      map[string]string{},
		EnvFile:  entry.textOf("envFile"),
		Disabled: isDisabled(entry),
	}

	command := entry.member("command")
	env := cmp.Or(entry.member("env"), entry.member("environment"))
	switch {
	case command == nil:
		s.URL = cmp.Or(entry.textOf("url"), entry.textOf("serverUrl"), entry.textOf("httpUrl"))
		if s.URL == "" {
			return nil
		}
		return s
	case command.is(listNode):
		s.args = command
	case command.is(objectNode):
		s.program = command.member("path")
		s.args = command.member("args")
		env = command.member("env")
	default:
		s.program = command
		s.args = entry.member("args")
	}

	if env.is(objectNode) {
		for _, variable := range env.children {
			s.Env[variable.name] = variable.text
		}
	}
	for _, variable := range entry.member("env_vars").elements() {
		s.PassedOn = append(s.PassedOn, cmp.Or(variable.textOf("name"), variable.text))
	}
	for _, word := range s.words() {
		s.Command = append(s.Command, word.text)
	}
	s.whyUneditable = s.checkForm(command)
	return s
}

func isDisabled(entry *node) bool {
	return entry.textOf("disabled") == "true" || entry.textOf("enabled") == "false"
}

// checkForm returns why the command cannot be edited, or "".
func (s *Server) checkForm(command *node) string {
	lacksPath := command.is(objectNode) && s.program == nil
	switch {
	case len(s.Command) == 0 || s.Command[0] == "" || lacksPath:
		return "it has no command"
	case s.args != nil && !s.args.is(listNode):
		return "its args are no list"
	case !allStrings(s.words()):
		return "its command and arguments are not all strings"
	}
	return ""
}

// words are the nodes of the program and its arguments, one for each element of Command.
func (s *Server) words() []*node {
	var words []*node
	if s.program != nil {
		words = append(words, s.program)
	}
	return append(words, s.args.elements()...)
}

// Shim splits the command into the shim's part, `mcpotel proxy FLAGS --`, and the server's own.
// The first is empty if the server is not wrapped.
func (s *Server) Shim() (shim, own []string) {
	dashes := slices.Index(s.Command, "--")
	shim = s.Command[:dashes+1]
	own = s.Command[dashes+1:]
	if len(own) == 0 || s.whyUneditable != "" || !s.isShim(shim) {
		return nil, s.Command
	}
	return shim, own
}

// Wrapped reports whether the server runs behind the shim.
func (s *Server) Wrapped() bool {
	shim, _ := s.Shim()
	return len(shim) > 0
}

// isShim reports whether words, which end in "--", start the shim.
// Other programs have a proxy command too, and ours may have been renamed. So the program must
// have our name, or the flags must begin as [Config.Wrap] writes them.
func (s *Server) isShim(words []string) bool {
	if len(words) < 3 || words[1] != "proxy" {
		return false
	}

	if strings.HasPrefix(programName(words[0]), "mcpotel") {
		return true
	}
	flags := flagsOfShim(words)
	hasLabelApart := len(flags) >= 2 && flags[0] == "--label" && flags[1] == s.Name
	return hasLabelApart || slices.Contains(flags, "--label="+s.Name)
}

// flagsOfShim are the words between `mcpotel proxy` and `--`.
func flagsOfShim(shim []string) []string { return shim[2 : len(shim)-1] }

// Flag returns the value of one of the shim's flags, such as "--label", or "".
func (s *Server) Flag(name string) string {
	shim, _ := s.Shim()
	if len(shim) == 0 {
		return ""
	}

	flags := flagsOfShim(shim)
	for i, word := range flags {
		if value, joined := strings.CutPrefix(word, name+"="); joined {
			return value
		}
		if word == name && i+1 < len(flags) {
			return flags[i+1]
		}
	}
	return ""
}
