package text

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Width is how many columns of a terminal s takes. A Chinese character takes two, and an accent none.
func Width(s string) int { return uniseg.StringWidth(s) }

// Pad adds spaces to s until it takes that many columns.
func Pad(s string, columns int) string {
	return s + strings.Repeat(" ", max(0, columns-Width(s)))
}
