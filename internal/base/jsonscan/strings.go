package jsonscan

// Large messages are mostly strings, and inside a string only three kinds of byte matter: a quote, a backslash, and
// a control character, which is an error. So a string is searched for those many bytes at a time.
//
// On any machine, eight bytes are loaded as one word and tested together with integer arithmetic. With AVX2, a long
// string is read in blocks of 64 bytes, as in simdjson: classify gives a mask with one bit for each byte of a kind,
// and the masks tell which bytes are escaped. With bit 0 on the left:
//
//	block        a \ n b \ " \ \ " c
//	backslashes  . 1 . . 1 . 1 1 . .
//	starts       . 1 . . 1 . 1 . . .   the backslashes that are not escaped themselves
//	escaped      . . 1 . . 1 . 1 . .   starts, moved on by one
//	stops        . . . . . . . . 1 .   the first quote that is not escaped
//
// Text that is full of \n and \", such as source code, is thus skipped as fast as any other.

import (
	"encoding/binary"
	"math/bits"
)

const (
	wordSize  = 8
	blockSize = 64

	// wordsBeforeBlocks is how many words are tried first. Most strings are names, which are over by then.
	wordsBeforeBlocks = 2

	// ones has 1 in each byte of a word, so that ones*b has b in each. highs has the high bit of each.
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// readStringBody reads from p[i], inside a string, and returns where it stopped: after the closing quote,
// at the end of p, or after the backslash of an escape that needs the state machine. c.state says which.
func (c *Checker) readStringBody(p []byte, i int) int {
	for words := 0; i < len(p); words++ {
		if words >= wordsBeforeBlocks && hasBlocks {
			i = c.skipBlocks(p, i)
			words = 0
		}

		if len(p)-i >= wordSize {
			word := binary.LittleEndian.Uint64(p[i:])
			c.highBits |= word
			special := specialBytes(word)
			if special == 0 {
				i += wordSize
				continue
			}
			i += bits.TrailingZeros64(special) / 8
		} else if i == len(p) {
			break
		}

		b := p[i]
		i++
		switch {
		case b == '\\':
			if i == len(p) || !isShortEscape(p[i]) {
				c.state = inEscape
				return i
			}
			i++
		case b == '"':
			c.state = afterValue
			if c.isKey {
				c.state = atColon
			}
			return i
		case b < ' ':
			c.state = failed
			return i
		default:
			c.highBits |= uint64(b)
		}
	}
	return i
}

// specialBytes sets the high bit of the first byte of word that is a control, a quote or a backslash.
// It is 0 if there is none. The bits of later bytes mean nothing.
//
// Subtracting n from an ASCII byte sets its high bit only if it was less than n,
// and a byte is less than 1 after XOR with b only if it was b.
func specialBytes(word uint64) uint64 {
	controls := word - ones*' '
	quotes := (word ^ ones*'"') - ones
	backslashes := (word ^ ones*'\\') - ones
	ascii := ^word & highs
	return (controls | quotes | backslashes) & ascii
}

// skipBlocks skips plain text and the common escapes (\" \\ \n \r \t), while a whole block is left.
// It never stops inside an escape.
func (c *Checker) skipBlocks(p []byte, i int) int {
	var carry uint64 // 1 if the block before ended with the start of an escape, so that this one's first byte is escaped
	for ; len(p)-i >= blockSize; i += blockSize {
		quotes, backslashes, letters, controls, high := classify((*[blockSize]byte)(p[i:]))
		if high != 0 {
			c.highBits = highs
		}

		starts := escapeStarts(backslashes &^ carry)
		escaped := starts<<1 | carry
		closingQuotes := quotes &^ escaped
		rareEscapes := escaped &^ (quotes | backslashes | letters)

		if stops := closingQuotes | controls | rareEscapes; stops != 0 {
			at := bits.TrailingZeros64(stops)
			if isEscaped := escaped&(1<<at) != 0; isEscaped {
				at-- // back to its backslash
			}
			return i + at
		}
		carry = starts >> (blockSize - 1)
	}

	if carry != 0 {
		i-- // back to the backslash
	}
	return i
}

// escapeStarts picks the backslashes that start an escape. Of several in a row, every second one is escaped itself.
func escapeStarts(backslashes uint64) uint64 {
	if anyInARow := backslashes&(backslashes<<1) != 0; !anyInARow {
		return backslashes
	}

	var starts uint64
	for backslashes != 0 {
		first := backslashes & -backslashes // the lowest bit
		starts |= first
		backslashes &^= first | first<<1
	}
	return starts
}
