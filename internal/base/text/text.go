// Package text makes strings from the wire fit to show: short, valid and inert.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"time"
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

// Duration rounds d to what a reader cares about.
func Duration(d time.Duration) string {
	for _, step := range []time.Duration{time.Second, 100 * time.Millisecond, time.Millisecond, 100 * time.Microsecond} {
		if d >= 10*step {
			return d.Round(step).String()
		}
	}
	return d.Round(time.Microsecond).String()
}

// Millis is Duration for a number of milliseconds.
func Millis(ms float64) string { return Duration(time.Duration(ms * float64(time.Millisecond))) }

// Size writes a number of bytes in binary units.
func Size(n int64) string {
	for i, unit := range []string{"GiB", "MiB", "KiB"} {
		if scale := int64(1) << (30 - 10*i); n >= scale {
			return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/float64(scale)), ".0") + " " + unit
		}
	}
	return fmt.Sprintf("%d B", n)
}

// Count writes "1 call" or "2 calls".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
