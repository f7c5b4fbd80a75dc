package jsonvalue

// A comparison walks two decoded values side by side: objects by the names of their members, and arrays by index.
// Wherever it cannot go deeper and the two are not equal, that is one difference. {"a":[1,2],"b":3} and
// {"a":[1],"b":"x"} have two: at a.1, from 2 to Absent, and at b, from 3 to "x".

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// maxDifferences is how many differences a Comparison keeps.
const maxDifferences = 5

// Difference is one place at which two values differ.
type Difference struct {
	// Path is the names and indexes that lead there, joined by dots.
	Path          string
	Before, After any
}

// Comparison collects differences. The zero value is ready for use.
type Comparison struct {
	// Same, if set, may accept a string of the earlier value that is not equal to its counterpart. See [Masked].
	Same func(before string, after any) bool
	// First holds the first few differences, and Count counts all.
	First []Difference
	Count int
}

// Masked is a [Comparison.Same] for an earlier value whose secrets were masked.
// A mask alone stands for any value, and a mask within a string for any text.
func Masked(before string, after any) bool {
	if before == secret.Mask {
		return !isAbsent(after)
	}
	afterText, isText := after.(string)
	return isText && secret.Covers(before, afterText)
}

// Compare adds the differences between two decoded values, which are at path.
func (c *Comparison) Compare(before, after any, path ...string) {
	switch before := before.(type) {
	case object:
		if after, ok := after.(object); ok {
			c.compareObjects(before, after, path)
			return
		}
	case []any:
		if after, ok := after.([]any); ok {
			c.compareArrays(before, after, path)
			return
		}
	default:
		if c.sameLeaf(before, after) {
			return
		}
	}

	c.Count++
	if c.Count <= maxDifferences {
		where := text.Name(strings.Join(path, "."))
		c.First = append(c.First, Difference{Path: where, Before: before, After: after})
	}
}

func (c *Comparison) compareObjects(before, after object, path []string) {
	names := slices.Collect(maps.Keys(before))
	names = slices.AppendSeq(names, maps.Keys(after))
	slices.Sort(names)

	for _, name := range slices.Compact(names) {
		c.Compare(Member(before, name), Member(after, name), append(path, name)...)
	}
}

func (c *Comparison) compareArrays(before, after []any, path []string) {
	for i := range max(len(before), len(after)) {
		c.Compare(element(before, i), element(after, i), append(path, strconv.Itoa(i))...)
	}
}

// sameLeaf compares a value that is neither object nor array with any other.
func (c *Comparison) sameLeaf(before, after any) bool {
	if before == after {
		return true
	}
	beforeText, isText := before.(string)
	return isText && c.Same != nil && c.Same(beforeText, after)
}
