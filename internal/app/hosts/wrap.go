package hosts

// Wrapping makes the shim the program, and moves the server's program into the arguments,
// behind the shim's own:
//
//	"command": "npx",          "args": ["-y", "files"]
//	"command": "/bin/mcpotel", "args": ["proxy", "--label", "files", "--", "npx", "-y", "files"]
//
// Unwrapping must give back the same bytes, and has nothing to go by but the file. So the program
// moves just as it was spelled, and a list of arguments that wrapping had to add is marked by
// spaces inside its brackets: "args": [ "proxy", "--", "notes" ].

import (
	"errors"
	"slices"
	"strings"
)

// Wrap puts the shim, whose path is self, in front of server i. collector may be "".
// A shim that is there already gets this path and any collector, and keeps its other flags.
func (c *Config) Wrap(i int, self, collector string) error {
	s := c.Servers[i]
	if s.whyUneditable != "" {
		return errors.New(s.whyUneditable)
	}
	if err := c.CheckProgram(s); err != nil {
		return err
	}

	oldShim, _ := s.Shim()
	newShim := s.shimWith(self, collector)
	if slices.Equal(oldShim, newShim) {
		return nil
	}

	if err := c.Unwrap(i); err != nil {
		return err
	}
	return c.insertShim(i, newShim)
}

// shimWith is the part of the command that [Config.Wrap] puts in front of the server's own.
func (s *Server) shimWith(self, collector string) []string {
	flags := LabelFlag(s.Name)
	if oldShim, _ := s.Shim(); len(oldShim) > 0 {
		flags = flagsOfShim(oldShim)
	}
	if collector != "" && collector != s.Flag("--collector") {
		flags = withFlag(flags, "--collector", collector)
	}
	return slices.Concat([]string{self, "proxy"}, flags, []string{"--"})
}

// LabelFlag gives a shim this label. One with a dash in front is joined to the flag, or "--" would end the flags.
func LabelFlag(label string) []string {
	if strings.HasPrefix(label, "-") {
		return []string{"--label=" + label}
	}
	return []string{"--label", label}
}

// withFlag returns a copy of flags that ends in name and value, in place of an earlier value.
func withFlag(flags []string, name, value string) []string {
	flags = slices.Clone(flags)
	if at := slices.Index(flags, name); at >= 0 {
		flags = slices.Delete(flags, at, min(at+2, len(flags)))
	}
	flags = slices.DeleteFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, name+"=") })
	return append(flags, name, value)
}

// insertShim puts shim in front of server i, which has none.
func (c *Config) insertShim(i int, shim []string) error {
	s := c.Servers[i]
	var newArgs []string
	for _, word := range shim {
		newArgs = append(newArgs, quote(word))
	}

	var edits []edit
	if s.program != nil {
		edits = append(edits, replace(s.program, newArgs[0]))
		newArgs = append(newArgs[1:], c.spelling(s.program))
	}

	switch {
	case s.args == nil:
		edits = append(edits, c.addArgs(s.program, strings.Join(newArgs, ", ")))
	case len(s.args.children) == 0:
		edits = append(edits, insert(s.args.start+len("["), strings.Join(newArgs, ", ")))
	default:
		// In a list with an argument on each line, the new ones get a line each too.
		first := s.args.children[0].start
		separator := "," + c.spaceBefore(first)
		edits = append(edits, insert(first, strings.Join(newArgs, separator)+separator))
	}
	return c.apply(i, slices.Concat(shim, s.Command), edits)
}

// addArgs gives an entry without arguments a list of these items, after its program.
func (c *Config) addArgs(program *node, items string) edit {
	list := "[ " + items + " ]" // by these spaces Unwrap knows the list for ours
	space := c.spaceBefore(program.keyStart)
	if !c.isTOML {
		return insert(program.end, ","+space+`"args": `+list)
	}

	// After mcp_servers.a.command comes mcp_servers.a.args.
	keyPrefix := c.text[program.keyStart:program.nameStart]
	pair := keyPrefix + "args = " + list
	if !program.ownLine {
		return insert(program.end, ", "+pair)
	}
	if onFirstLine := space == " "; onFirstLine {
		space = c.lineBreak()
	}
	return insert(c.endOfLine(program.end), space+pair)
}

// Unwrap takes the shim away from server i, if it has one. What was edited since it was wrapped stays.
func (c *Config) Unwrap(i int) error {
	s := c.Servers[i]
	shim, own := s.Shim()
	if len(shim) == 0 {
		return nil
	}
	firstArg := s.args.children[0]
	ownWords := s.words()[len(shim):]

	if s.program == nil { // the whole command is one list
		return c.apply(i, own, []edit{remove(firstArg.start, ownWords[0].start)})
	}

	restoreProgram := replace(s.program, c.spelling(ownWords[0]))
	if len(ownWords) > 1 {
		return c.apply(i, own, []edit{restoreProgram, remove(firstArg.start, ownWords[1].start)})
	}
	return c.apply(i, own, []edit{restoreProgram, c.removeAllArgs(s)})
}

// removeAllArgs is for a server that has no arguments of its own. Before it was wrapped it had an empty list, or none.
func (c *Config) removeAllArgs(s *Server) edit {
	items := s.args.children
	start := items[0].start
	end := items[len(items)-1].end

	added := c.addArgs(s.program, c.text[start:end])
	if listIsOurs := strings.HasPrefix(c.text[added.start:], added.text); listIsOurs {
		return remove(added.start, added.start+len(added.text))
	}

	followsBracket := start == s.args.start+len("[")
	hasTrailingComma := strings.HasPrefix(strings.TrimSpace(c.text[end:]), ",")
	if followsBracket && !hasTrailingComma {
		return remove(start, end)
	}

	// The host has written the file anew, in its own layout.
	return replace(s.args, "[]")
}
