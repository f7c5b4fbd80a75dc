// Package text makes strings from the wire fit to show: short, valid and inert.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpotel/mcpotel/internal/base/secret"
)

// Clip returns at most about limit bytes of s as valid UTF-8, in memory of its own.
func Clip(s string, limit int) string {
	if len(s) > limit {
		for back := 0; back < utf8.UTFMax && limit > 0 && !utf8.RuneStart(s[limit]); back++ {
			limit--
		}
		s = s[:limit] + "…"
	}
	if utf8.ValidString(s) {
		return strings.Clone(s)
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, `\x%02x`, s[0])
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// Name bounds a name that a peer chose, such as a method or a tool.
func Name(s string) string { return Clip(s, 256) }

// ExcerptSource is how much of a string Excerpt looks at.
const ExcerptSource = 1024

// Excerpt is the start of s on one line, without recognisable secrets or answers.
func Excerpt(s string) string {
	// Scrubbing comes before the last cut, which could leave a secret unrecognisable.
	return Clip(strings.Join(strings.Fields(secret.ScrubFragment(Clip(s, ExcerptSource))), " "), 200)
}

// Inert escapes whatever a terminal would act on or hide.
func Inert(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}
