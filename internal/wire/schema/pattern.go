package schema

import (
	"regexp/syntax"
	"strings"
)

// A regular expression costs memory and time by the instructions that it compiles to.
const (
	maxPatternLength       = 512
	maxPatternInstructions = 1000
	bytesPerInstruction    = 64
	instructionsPerPass    = 8
)

// admitPatterns reports whether all regular expressions of a keyword can be checked. Most keywords have none.
func (u *unroller) admitPatterns(keyword string, value any) bool {
	switch keyword {
	case "pattern":
		pattern, _ := value.(string)
		return u.admitPattern(pattern)
	case "patternProperties":
		byPattern, _ := value.(Object)
		for _, pattern := range sortedKeys(byPattern) {
			if !u.admitPattern(pattern) {
				return false
			}
		}
	}
	return true
}

// admitPattern reports whether a pattern is cheap, and means to Go what it means to JavaScript.
// If so, it adds the pattern's cost to the schema's.
func (u *unroller) admitPattern(pattern string) bool {
	// JavaScript's \s matches Unicode spaces, and Go's does not.
	if len(pattern) > maxPatternLength || strings.Contains(pattern, `\s`) || u.bytes > maxBytes {
		return false
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return false
	}
	instructions := countInstructions(parsed)
	if instructions > maxPatternInstructions {
		return false
	}

	u.bytes += instructions * bytesPerInstruction
	u.passes += instructions / instructionsPerPass
	return true
}

// countInstructions estimates the size of a compiled pattern, in which each repeat is written out.
// It stops counting just past the limit.
func countInstructions(re *syntax.Regexp) int {
	count := 1 + len(re.Rune)/2 // A character class has two runes for each range.
	for _, sub := range re.Sub {
		count += countInstructions(sub)
	}
	if re.Op == syntax.OpRepeat {
		count *= max(re.Min, re.Max, 1)
	}
	return min(count, maxPatternInstructions+1)
}
