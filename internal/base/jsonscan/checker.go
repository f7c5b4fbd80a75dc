// Package jsonscan checks JSON as it streams.
//
// No library both resumes in the middle of a token and reports what the
// recording format needs to know: depth, raw CRs and lone surrogates.
package jsonscan

import "unsafe"

const (
	atStart state = iota
	atValue
	atValueOrClose
	atKey
	atKeyOrClose
	atColon
	afterValue
	inString
	inEscape
	inHex
	afterHighSurrogate
	inLiteral
	afterMinus
	afterZero
	inInteger
	afterPoint
	inFraction
	afterE
	afterSign
	inExponent
	complete
	failed
)

// Checker checks that the bytes written to it are one JSON object or array.
// It does not check UTF-8. The zero value is ready for use.
type Checker struct {
	state    state
	closers  []byte
	depth    int
	isKey    bool
	literal  string
	hexLeft  int
	unit     rune
	wantLow  bool
	awkward  bool
	highBits uint64
}

// Check returns a Checker that has read all of s.
func Check(s string) Checker {
	var c Checker
	c.FeedString(s)
	return c
}

// Reset prepares c for another value.
func (c *Checker) Reset() { *c = Checker{closers: c.closers[:0]} }

// Complete reports whether the input so far is exactly one object or array.
func (c *Checker) Complete() bool { return c.state == complete }

// Failed reports whether no further input could make the value valid.
func (c *Checker) Failed() bool { return c.state == failed }

// Depth is the deepest nesting seen.
func (c *Checker) Depth() int { return c.depth }

// Awkward reports a line break or a lone surrogate inside the value. Both are
// valid JSON that line readers or jq get wrong.
func (c *Checker) Awkward() bool { return c.awkward }

// ASCII reports that the input certainly held no byte above 0x7f.
func (c *Checker) ASCII() bool { return c.highBits&highs == 0 }

// FeedString is Feed without a copy.
func (c *Checker) FeedString(s string) { c.Feed(bytesOf(s)) }

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Prefix returns the length of the object or array that s starts with, or 0.
func Prefix(s string) int {
	var c Checker
	if n := c.read(bytesOf(s), complete); c.Complete() {
		return n
	}
	return 0
}

// Feed reads the next part of the input.
func (c *Checker) Feed(p []byte) { c.read(p, failed) }

// read stops early at the state until, or any after it.
func (c *Checker) read(p []byte, until state) (i int) {
	for i < len(p) && c.state < until {
		switch {
		case c.state == inString:
			i = c.strings(p, i)
		case c.state <= afterValue:
			c.structure(p[i])
			i++
		case c.step(p[i]):
			i++
		}
	}
	return i
}
