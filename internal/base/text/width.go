package text

import (
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Width is how many columns of a terminal s takes. A Chinese character takes two, and an accent none.
// s should be [Inert], since a control character has no width of its own.
func Width(s string) int {
	// Nearly every cell of a long table is ASCII, which needs no tables.
	isASCII := !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
	if isASCII {
		return len(s)
	}
	return uniseg.StringWidth(s)
}

// Pad adds spaces to s until it takes that many columns.
func Pad(s string, columns int) string {
	return s + strings.Repeat(" ", max(0, columns-Width(s)))
}
