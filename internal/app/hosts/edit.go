package hosts

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
)

// splice replaces a range of the text.
type splice struct {
	from, to int
	with     string
}

// apply makes the edits, and keeps them only if server i then has the command that was meant.
func (c *Config) apply(i int, want []string, edits ...splice) error {
	before, text, count := c.text, c.text, len(c.Servers)
	slices.SortFunc(edits, func(a, b splice) int { return b.from - a.from })
	for _, e := range edits {
		text = text[:e.from] + e.with + text[e.to:]
	}
	if c.parse(text) == nil && len(c.Servers) == count && slices.Equal(c.Servers[i].Command, want) {
		return nil
	}
	return errors.Join(c.parse(before), errors.New("it is written in a way that cannot be edited safely"))
}

// quote spells a string as JSON and TOML both read it.
func quote(s string) string { return strings.ReplaceAll(jsonvalue.Spell(s), "\x7f", `\u007f`) }

func (c *Config) raw(n *node) string { return c.text[n.start:n.end] }

// gapBefore is the line break and indent ahead of a place that starts its line, and else a space.
func (c *Config) gapBefore(at int) string {
	line := strings.LastIndexByte(c.text[:at], '\n')
	if line < 0 || strings.Trim(c.text[line+1:at], " \t") != "" {
		return " "
	}
	return c.text[len(strings.TrimSuffix(c.text[:line], "\r")):at]
}

// newArgs is how an entry that has none gets args. The spaces inside the brackets tell Unwrap that it had none.
func (c *Config) newArgs(program *node, words string) splice {
	at, gap := program.end, c.gapBefore(program.keyStart)
	key := c.text[program.keyStart:program.nameStart] + "args = "
	switch {
	case !c.isTOML:
		key = "," + gap + `"args": `
	case !program.ownLine:
		key = ", " + key
	default:
		if gap == " " { // the file's first line
			gap = map[bool]string{true: "\r\n", false: "\n"}[strings.Contains(c.text, "\r\n")]
		}
		line, _, _ := strings.Cut(c.text[at:], "\n")
		at, key = at+len(strings.TrimSuffix(line, "\r")), gap+key
	}
	return splice{at, at, key + "[ " + words + " ]"}
}

// Wrap puts the shim in front of server i. One that is there already gets this path and any collector, and keeps its other flags.
func (c *Config) Wrap(i int, self, collector string) error {
	s := c.Servers[i]
	shim, own := s.Shim()
	if s.Odd != "" {
		return errors.New(s.Odd)
	}
	if _, err := os.Stat(own[0]); err != nil && len(own) == 1 && strings.Contains(own[0], " ") && !strings.ContainsAny(strings.Fields(own[0] + " .")[0], `/\$`) {
		return errors.New("its command has its arguments in it; move them to args")
	}
	flags := []string{"--label", s.Name}
	if len(shim) > 0 {
		flags = slices.Clone(shim[2 : len(shim)-1])
	}
	if collector != "" && collector != s.Flag("--collector") {
		if at := slices.Index(flags, "--collector"); at >= 0 {
			flags = slices.Delete(flags, at, min(at+2, len(flags)))
		}
		flags = append(slices.DeleteFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "--collector=") }), "--collector", collector)
	}
	want := slices.Concat([]string{self, "proxy"}, flags, []string{"--"})
	if slices.Equal(shim, want) {
		return nil
	}
	if err := c.Unwrap(i); err != nil {
		return err
	}
	return c.insert(i, want)
}

func (c *Config) insert(i int, shim []string) error {
	s, words := c.Servers[i], []string{}
	for _, word := range shim {
		words = append(words, quote(word))
	}
	var edits []splice
	if s.program != nil { // its own spelling moves into the list, to come back the same
		edits, words = []splice{{s.program.start, s.program.end, words[0]}}, append(words[1:], c.raw(s.program))
	}
	switch {
	case s.args == nil:
		edits = append(edits, c.newArgs(s.program, strings.Join(words, ", ")))
	case len(s.args.children) == 0:
		edits = append(edits, splice{s.args.start + 1, s.args.start + 1, strings.Join(words, ", ")})
	default:
		first := s.args.children[0].start
		between := "," + c.gapBefore(first)
		edits = append(edits, splice{first, first, strings.Join(words, between) + between})
	}
	return c.apply(i, slices.Concat(shim, s.Command), edits...)
}

// Unwrap takes the shim away from server i, if it has one. What was edited since stays.
func (c *Config) Unwrap(i int) error {
	s := c.Servers[i]
	shim, own := s.Shim()
	if len(shim) == 0 {
		return nil
	}
	items, words := s.args.children, s.words()
	if s.program == nil {
		return c.apply(i, own, splice{items[0].start, words[len(shim)].start, ""})
	}
	restore := splice{s.program.start, s.program.end, c.raw(words[len(shim)])}
	if len(own) > 1 {
		return c.apply(i, own, restore, splice{items[0].start, words[len(shim)+1].start, ""})
	}
	last := items[len(items)-1].end
	if added := c.newArgs(s.program, c.text[items[0].start:last]); strings.HasPrefix(c.text[added.from:], added.with) {
		return c.apply(i, own, restore, splice{added.from, added.from + len(added.with), ""})
	}
	if items[0].start == s.args.start+1 && !strings.HasPrefix(strings.TrimSpace(c.text[last:]), ",") {
		return c.apply(i, own, restore, splice{items[0].start, last, ""})
	}
	return c.apply(i, own, restore, splice{s.args.start, s.args.end, "[]"}) // the host has written the file anew
}

// Place names a server's line.
func (c *Config) Place(s *Server) string { return fmt.Sprintf("%s:%d", c.Path, s.Line) }
