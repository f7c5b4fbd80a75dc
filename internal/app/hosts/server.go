package hosts

import (
	"cmp"
	"slices"
	"strings"
)

// Server is one entry.
type Server struct {
	Name string
	// Project is the one that a user's file keeps it for, or "".
	Project string
	Line    int
	// URL is set for a remote server, and Command for any other.
	URL     string
	Command []string
	Env     map[string]string
	Cwd     string
	// Off says that the entry is disabled. Odd says why its command cannot be edited.
	Off bool
	Odd string

	// program is nil where the whole command is in args, which is nil where there are none.
	program, args *node
}

func readServer(entry *node) *Server {
	s := &Server{Name: entry.name, Cwd: entry.get("cwd").str(), Env: map[string]string{}}
	s.Off = entry.get("disabled").str() == "true" || entry.get("enabled").str() == "false"
	s.program, s.args = entry.get("command"), entry.get("args")
	env := cmp.Or(entry.get("env"), entry.get("environment"))
	switch command := s.program; {
	case command.is(list):
		s.program, s.args = nil, command
	case command.is(object): // as Zed once had it
		s.program, s.args, env = command.get("path"), command.get("args"), command.get("env")
	case command == nil:
		if s.URL = cmp.Or(entry.get("url").str(), entry.get("serverUrl").str(), entry.get("httpUrl").str()); s.URL == "" {
			return nil
		}
		return s
	}
	if env.is(object) {
		for _, variable := range env.children {
			s.Env[variable.name] = variable.text
		}
	}
	for _, word := range s.words() {
		if s.Command = append(s.Command, word.text); !word.is(literal) {
			s.Odd = "its command and arguments are not all strings"
		}
	}
	switch {
	case len(s.Command) == 0 || s.Command[0] == "" || entry.get("command").is(object) && s.program == nil:
		s.Odd = "it has no command"
	case s.args != nil && !s.args.is(list):
		s.Odd = "its args are no list"
	}
	return s
}

func (s *Server) words() (words []*node) {
	if s.program != nil {
		words = append(words, s.program)
	}
	if s.args.is(list) {
		words = append(words, s.args.children...)
	}
	return words
}

// Shim splits a wrapped command into the shim's part, with its "--", and the server's. Without a shim, the first is empty.
func (s *Server) Shim() (shim, own []string) {
	dashes := slices.Index(s.Command, "--")
	if dashes < 2 || dashes == len(s.Command)-1 || s.Command[1] != "proxy" || s.Odd != "" {
		return nil, s.Command
	}
	program := s.Command[0][strings.LastIndexAny(s.Command[0], `/\`)+1:]
	if !strings.HasPrefix(strings.ToLower(program), "mcpotel") && (dashes < 4 || s.Command[2] != "--label" || s.Command[3] != s.Name) {
		return nil, s.Command
	}
	return s.Command[:dashes+1], s.Command[dashes+1:]
}

// Flag returns the value of one of the shim's flags.
func (s *Server) Flag(name string) string {
	shim, _ := s.Shim()
	for i, word := range shim {
		if value, joined := strings.CutPrefix(word, name+"="); joined {
			return value
		} else if word == name && i+2 < len(shim) {
			return shim[i+1]
		}
	}
	return ""
}
