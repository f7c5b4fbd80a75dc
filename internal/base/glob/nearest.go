package glob

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Distance is how many edits turn word into choice. It is 0 if one starts with the other,
// as an abbreviation does, unless word is a single letter.
func Distance(word, choice string) int {
	oneStartsTheOther := strings.HasPrefix(choice, word) || strings.HasPrefix(word, choice)
	if len(word) > 1 && oneStartsTheOther {
		return 0
	}
	return levenshtein.ComputeDistance(word, choice)
}

// Nearest is the first choice with the least [Distance] from word. There must be at least one.
func Nearest(word string, choices []string) string {
	return slices.MinFunc(choices, func(a, b string) int {
		return cmp.Compare(Distance(word, a), Distance(word, b))
	})
}
