package jsonscan

import (
	"encoding/binary"
	"math/bits"
)

// Large messages are mostly strings, so these are skipped a word or a block at a time.
const (
	ones      = 0x0101010101010101
	highs     = 0x8080808080808080
	blockSize = 64
)

var shortEscape = [256]bool{'"': true, '\\': true, '/': true, 'b': true, 'f': true, 'n': true, 'r': true, 't': true}

// stringBody reads up to the end of a string, of p, or an escape that needs the state machine.
func (c *Checker) stringBody(p []byte, i int) int {
	for words := 0; i < len(p); words++ {
		if words >= 2 && hasBlocks { // most strings are names, which are over by now
			i, words = c.blocks(p, i), 0
		}
		if len(p)-i >= 8 {
			w := binary.LittleEndian.Uint64(p[i:])
			c.highBits |= w
			special := ((w - ones*' ') | ((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones)) &^ w & highs
			if special == 0 {
				i += 8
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
			if i == len(p) || !shortEscape[p[i]] {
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

// blocks skips plain text and the common escapes. It never stops within an escape.
func (c *Checker) blocks(p []byte, i int) int {
	var open uint64 // 1 if the block before ended with the start of an escape
	for ; len(p)-i >= blockSize; i += blockSize {
		quotes, backslashes, letters, controls, high := classify((*[blockSize]byte)(p[i:]))
		if high != 0 {
			c.highBits = highs
		}
		starts := backslashes &^ open
		if starts&(starts<<1) != 0 { // of backslashes in a row, every second one is escaped
			for rest := starts; rest != 0; {
				first := rest & -rest
				starts, rest = starts&^(first<<1), rest&^(first|first<<1)
			}
		}
		escaped := starts<<1 | open
		if stops := quotes&^escaped | controls | escaped&^(quotes|backslashes|letters); stops != 0 {
			at := bits.TrailingZeros64(stops)
			return i + at - int(escaped>>at&1)
		}
		open = starts >> (blockSize - 1)
	}
	return i - int(open)
}
