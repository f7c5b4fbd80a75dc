// Package jsonvalue says where two JSON values differ.
package jsonvalue

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// Difference is one place.
type Difference struct {
	Path          string
	Before, After any
}

// Comparison keeps the first few differences, and counts all.
type Comparison struct {
	// Same judges a text of the earlier side that is not equal to its counterpart.
	Same  func(before string, after any) bool
	First []Difference
	Count int
}

const kept = 5

// Masked is a Same for an earlier side that was scrubbed: a mask stands for anything.
func Masked(before string, after any) bool {
	said, isText := after.(string)
	return before == secret.Mask && after != (Absent{}) || isText && secret.Covers(before, said)
}

// Compare adds the differences of two values that are at path.
func (c *Comparison) Compare(before, after any, path ...string) {
	switch was := before.(type) {
	case object:
		if is, ok := after.(object); ok {
			for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))))) {
				c.Compare(Member(was, name), Member(is, name), append(path, name)...)
			}
			return
		}
	case []any:
		if is, ok := after.([]any); ok {
			for i := range max(len(was), len(is)) {
				c.Compare(element(was, i), element(is, i), append(path, strconv.Itoa(i))...)
			}
			return
		}
	case string:
		if before == after || c.Same != nil && c.Same(was, after) {
			return
		}
	default:
		if before == after {
			return
		}
	}
	if c.Count++; c.Count <= kept {
		c.First = append(c.First, Difference{text.Name(strings.Join(path, ".")), before, after})
	}
}
