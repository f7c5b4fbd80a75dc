// Package glob matches the patterns that users type against names, and guesses what a mistyped name meant.
//
// [Compile] is the general form, in which only * is special. [Rule] and [Tool] know the several
// ways in which a user may name a rule or a tool. [Nearest] is for "did you mean" messages.
package glob

import (
	"path"
	"strings"
)

// Compile returns a test for a pattern in which * stands for any text. Case is ignored.
// If whole is false, the pattern may match any part of a name. No pattern matches the empty name.
func Compile(pattern string, whole bool) func(string) bool {
	if !whole {
		pattern = "*" + pattern + "*"
	}
	return compileWhole(pattern)
}

func compileWhole(pattern string) func(string) bool {
	pieces := strings.Split(strings.ToLower(pattern), "*")
	return func(name string) bool {
		return name != "" && MatchPieces(pieces, strings.ToLower(name))
	}
}

// MatchPieces reports whether s consists of the pieces in order, with any text between each two.
// The pieces are what strings.Split makes of a pattern at its wildcards, so there is at least one.
func MatchPieces(pieces []string, s string) bool {
	last := len(pieces) - 1
	if last == 0 {
		return s == pieces[0]
	}

	rest, found := strings.CutPrefix(s, pieces[0])
	if !found {
		return false
	}
	for _, piece := range pieces[1:last] {
		_, rest, found = strings.Cut(rest, piece)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[last])
}

// Rule returns a test for rule ids. The pattern is an id (loop.repeat), a glob (loop.*) or a family (loop).
func Rule(pattern string) func(string) bool {
	matchesID := compileWhole(pattern)
	matchesFamily := compileWhole(strings.TrimSuffix(pattern, ".") + ".*")
	return func(id string) bool { return matchesID(id) || matchesFamily(id) }
}

// Tool reports whether a pattern matches TOOL, SERVER/TOOL, or mcp__SERVER__TOOL, which is what hosts call an MCP tool.
// The syntax is that of path.Match, except that * also matches a slash.
func Tool(pattern, server, tool string) bool {
	names := []string{tool, server + "/" + tool, "mcp__" + server + "__" + tool}
	for _, name := range names {
		// A malformed pattern is no error: it may be the exact name of a tool.
		matches, _ := path.Match(hideSlashes(pattern), hideSlashes(name))
		if matches || pattern == name {
			return true
		}
	}
	return false
}

// hideSlashes keeps path.Match from treating a slash as a separator.
func hideSlashes(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
