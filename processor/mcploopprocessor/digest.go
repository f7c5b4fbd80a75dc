package mcploopprocessor

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// digest stands for a text. Zero stands for one that is not known.
type digest uint64

func digestOf(parts ...string) digest {
	var d digest
	for _, part := range parts {
		d = d.then(digest(xxhash.Sum64String(part)))
	}
	return d
}

// then is the digest of one text followed by another.
func (d digest) then(next digest) digest {
	d = (d ^ next) * 0x9e3779b97f4a7c15
	return d ^ d>>29
}

func digestIfAny(s string) digest {
	if s == "" {
		return 0
	}
	return digestOf(s)
}

// matches reports whether two texts are known, and equal.
func (d digest) matches(other digest) bool { return d != 0 && d == other }

// digestSet is a set of texts. It is sorted, and has short digests so that many fit in a step.
type digestSet []uint32

func newDigestSet(members []uint32) digestSet {
	slices.Sort(members)
	return slices.Clone(slices.Compact(members))
}

// shared counts the members that both sets have.
func (set digestSet) shared(other digestSet) int {
	count := 0
	for _, member := range set {
		if _, found := slices.BinarySearch(other, member); found {
			count++
		}
	}
	return count
}

func (set digestSet) within(other digestSet) bool { return set.shared(other) == len(set) }

// setOf is the set of the words in a list.
func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// lazily compiles an expression when it is first used, so that a shim's start does not pay for it.
func lazily(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
