package hosts

// This file finds why a host would reject an entry, or could not start its server, without starting anything.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// entryRule returns what a host has against an entry, or "".
type entryRule func(s *Server) string

// CheckEntry returns an error if the server cannot work as its entry is written.
func (c *Config) CheckEntry(s *Server) error {
	for _, rule := range c.Host.entryRules {
		if objection := rule(s); objection != "" {
			return fmt.Errorf("%s rejects the entry: %s", c.Host.Name, objection)
		}
	}
	if s.URL != "" {
		return nil
	}

	_, own := s.Shim()
	if len(own) == 0 || own[0] == "" {
		return errors.New("it has no command")
	}
	if err := c.CheckProgram(s); err != nil {
		hostMaySplitIt := (c.Host.SplitsCommand || c.Host == otherHost) && !s.Wrapped()
		if !hostMaySplitIt {
			return err
		}
		own = append(strings.Fields(own[0]), own[1:]...)
	}
	return checkContainer(own)
}

func onlyLocal(s *Server) string {
	if s.URL == "" {
		return ""
	}
	return "it has a URL and no command; add the server as a connector, or start it through a bridge such as mcp-remote"
}

// urlUnder is for a host that knows a remote server by one of these keys.
func urlUnder(keys ...string) entryRule {
	return func(s *Server) string {
		hasKey := func(key string) bool { return s.entry.member(key) != nil }
		if s.URL == "" || slices.ContainsFunc(keys, hasKey) {
			return ""
		}
		return fmt.Sprintf("its address must be under %q", keys[0])
	}
}

// localTypes is for a host that takes these values for the "type" of a local server. "" stands for none.
func localTypes(types ...string) entryRule {
	return func(s *Server) string {
		if s.URL != "" {
			return ""
		}
		return checkType(s, types)
	}
}

// remoteTypes is [localTypes] for a remote server.
func remoteTypes(types ...string) entryRule {
	return func(s *Server) string {
		if s.URL == "" {
			return ""
		}
		return checkType(s, types)
	}
}

func checkType(s *Server, types []string) string {
	if slices.Contains(types, s.entry.textOf("type")) {
		return ""
	}
	return fmt.Sprintf(`it needs a "type" such as %q`, types[0])
}

func commandOrURL(s *Server) string {
	if s.URL == "" && s.entry.member("url") != nil {
		return "it has both a command and a URL"
	}
	return ""
}

func commandIsString(s *Server) string {
	if s.entry.member("command").is(listNode) {
		return `its "command" must be one string, with the arguments in "args"`
	}
	return ""
}

func commandIsList(s *Server) string {
	if s.entry.member("command").is(stringNode) {
		return `its "command" must be one list of the program and its arguments`
	}
	return ""
}

func argsAreStrings(s *Server) string {
	args := s.entry.member("args")
	if args != nil && (!args.is(listNode) || !allStrings(args.children)) {
		return `its "args" must be a list of strings`
	}
	return ""
}

// variablesAreStrings is for a host that has an entry's variables under this key.
func variablesAreStrings(key string) entryRule {
	return func(s *Server) string {
		if !allStrings(s.entry.member(key).members()) {
			return fmt.Sprintf("the values in its %q must be strings", key)
		}
		return ""
	}
}

func allStrings(nodes []*node) bool {
	return !slices.ContainsFunc(nodes, func(n *node) bool { return !n.is(stringNode) })
}
