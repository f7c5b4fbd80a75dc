// Package seqset remembers which sequence numbers have been seen, as ranges.
package seqset

import (
	"slices"
	"sort"
)

// Range is the numbers from First to Last.
type Range struct{ First, Last int64 }

// Set is a set of positive numbers. Its size follows its gaps, not its members.
type Set struct {
	ranges []Range
	count  int64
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
	from := s.find(first - 1)
	to := from
	for ; to < len(s.ranges) && s.ranges[to].First <= last+1; to++ {
		joined := s.ranges[to]
		first, last = min(first, joined.First), max(last, joined.Last)
		s.count -= joined.Last - joined.First + 1
	}
	s.ranges = slices.Replace(s.ranges, from, to, Range{first, last})
	s.count += last - first + 1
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
			gaps = append(gaps, Range{next, r.First - 1})
		}
		next = r.Last + 1
	}
	return gaps
}
