// Package glob matches the names that users type, and guesses what a mistyped one meant.
package glob

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Compile matches the whole of a name, or any part, with * for any text. It ignores case. Nothing matches the empty string.
func Compile(pattern string, whole bool) func(string) bool {
	pieces := strings.Split(strings.ToLower(pattern), "*")
	return func(s string) bool {
		rest, found := strings.ToLower(s), s != ""
		for i, piece := range pieces {
			switch first, last := whole && i == 0, whole && i == len(pieces)-1; {
			case !found:
			case first && last:
				found = rest == piece
			case first:
				rest, found = strings.CutPrefix(rest, piece)
			case last:
				found = strings.HasSuffix(rest, piece)
			default:
				_, rest, found = strings.Cut(rest, piece)
			}
		}
		return found
	}
}

// Distance is none where the choice starts with the word, or the reverse.
func Distance(word, choice string) int {
	if len(word) > 1 && (strings.HasPrefix(choice, word) || strings.HasPrefix(word, choice)) {
		return 0
	}
	return levenshtein.ComputeDistance(word, choice)
}

// Nearest picks among at least one choice.
func Nearest(word string, choices []string) string {
	return slices.MinFunc(choices, func(a, b string) int { return cmp.Compare(Distance(word, a), Distance(word, b)) })
}

// Rule matches rule ids: one, a glob, or a family such as loop.
func Rule(pattern string) func(string) bool {
	one, family := Compile(pattern, true), Compile(strings.TrimSuffix(pattern, ".")+".*", true)
	return func(id string) bool { return one(id) || family(id) }
}

// Tool matches TOOL, SERVER/TOOL, or the name that hosts give an MCP tool, as path.Match does, but that * also matches a slash.
func Tool(pattern, server, tool string) bool {
	return slices.ContainsFunc([]string{tool, server + "/" + tool, "mcp__" + server + "__" + tool}, func(name string) bool {
		matches, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
		return matches || pattern == name
	})
}
