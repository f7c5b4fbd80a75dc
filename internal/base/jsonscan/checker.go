package jsonscan

import "unsafe"

// Checker checks that the bytes fed to it are one JSON object or array.
// It does not check UTF-8. The zero value is ready for use.
type Checker struct {
	state state
	// closers has a } or ] for each object or array that is open, the innermost last.
	closers []byte
	// depth is the most that closers has held.
	depth int
	// isKey says that the string being read is the name of a member.
	isKey bool
	// literal is what is still to come of true, false or null.
	literal string
	// hexLeft counts the digits still to come of a \u escape, and unit is the value of those before.
	hexLeft int
	unit    rune
	// wantLow says that the last escape was a high surrogate, which a low one should follow.
	wantLow bool
	awkward bool
	// highBits gathers the bytes of strings by OR, eight at a time. Only each byte's high bit matters.
	highBits uint64
}

// Check returns a Checker that has read all of s.
func Check(s string) Checker {
	var c Checker
	c.FeedString(s)
	return c
}

// Prefix returns the length of the object or array that s starts with, or 0.
func Prefix(s string) int {
	var c Checker
	n := c.read(bytesOf(s), complete)
	if !c.Complete() {
		return 0
	}
	return n
}

// Feed reads the next part of the input.
func (c *Checker) Feed(p []byte) { c.read(p, failed) }

// FeedString is Feed without a copy.
func (c *Checker) FeedString(s string) { c.Feed(bytesOf(s)) }

// Reset prepares c for another value.
func (c *Checker) Reset() { *c = Checker{closers: c.closers[:0]} }

// Complete reports whether the input so far is exactly one object or array.
func (c *Checker) Complete() bool { return c.state == complete }

// Failed reports whether no further input could make the value valid.
func (c *Checker) Failed() bool { return c.state == failed }

// Depth is the deepest nesting seen.
func (c *Checker) Depth() int { return c.depth }

// TripsReaders reports whether the value has a line break or a lone surrogate inside it.
// Both are valid JSON that line readers or jq get wrong.
func (c *Checker) TripsReaders() bool { return c.awkward }

// ASCII reports whether the strings read certainly held no byte above 0x7f, so that UTF-8 needs no check.
func (c *Checker) ASCII() bool { return c.highBits&highs == 0 }

// bytesOf views s as bytes, which must not be changed.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
