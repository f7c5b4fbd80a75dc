// Package seqset remembers which sequence numbers have been seen.
//
// Frames arrive mostly in order, and at least once. A [Set] keeps their numbers as sorted ranges and merges
// those that touch, so it stays small however long a session is. After 1, 2, 3 and 6 it holds 1-3 and 6-6,
// and knows that 4-5 is missing. Once those have come, it holds only 1-6.
package seqset

import (
	"slices"
	"sort"
)

// Range is the numbers from First to Last, both included.
type Range struct{ First, Last int64 }

func (r Range) size() int64 { return r.Last - r.First + 1 }

// Set is a set of positive numbers. Its memory grows with its gaps, not its members. The zero value is empty.
type Set struct {
	ranges []Range // sorted, with a gap between each two
	count  int64   // of members
}

// find returns the index of the first range that ends at or after n.
func (s *Set) find(n int64) int {
	return sort.Search(len(s.ranges), func(i int) bool { return s.ranges[i].Last >= n })
}

// Add adds n and reports whether it was new.
func (s *Set) Add(n int64) bool { return s.AddRange(n, n) }

// AddRange adds the numbers from first to last, and reports whether any was new.
func (s *Set) AddRange(first, last int64) bool {
	if s.Covers(first, last) {
		return false
	}

	// The new range absorbs s.ranges[from:to], which overlap or touch it.
	merged := Range{First: first, Last: last}
	from := s.find(first - 1)
	to := from
	for to < len(s.ranges) && s.ranges[to].First <= merged.Last+1 {
		absorbed := s.ranges[to]
		merged.First = min(merged.First, absorbed.First)
		merged.Last = max(merged.Last, absorbed.Last)
		s.count -= absorbed.size()
		to++
	}

	s.ranges = slices.Replace(s.ranges, from, to, merged)
	s.count += merged.size()
	return true
}

// Covers reports whether every number from first to last is in the set.
func (s *Set) Covers(first, last int64) bool {
	i := s.find(last)
	return i < len(s.ranges) && s.ranges[i].First <= first
}

// Len is the number of members.
func (s *Set) Len() int64 { return s.count }

// Max is the highest member, or 0.
func (s *Set) Max() int64 {
	if len(s.ranges) == 0 {
		return 0
	}
	return s.ranges[len(s.ranges)-1].Last
}

// Missing counts the numbers from 1 to Max that are not members.
func (s *Set) Missing() int64 { return s.Max() - s.count }

// Gaps lists the numbers that Missing counts.
func (s *Set) Gaps() []Range {
	var gaps []Range
	next := int64(1)
	for _, r := range s.ranges {
		if r.First > next {
			gaps = append(gaps, Range{First: next, Last: r.First - 1})
		}
		next = r.Last + 1
	}
	return gaps
}
