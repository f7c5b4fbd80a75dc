package text

import (
	"fmt"
	"strings"
	"time"
)

const (
	kibibyte = 1 << 10
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// Duration writes d with the precision that a reader cares about: 545µs, 1.2ms, 123ms, 1.2s, 1m4s.
func Duration(d time.Duration) string {
	precision := time.Microsecond
	switch {
	case d >= 10*time.Second:
		precision = time.Second
	case d >= time.Second:
		precision = 100 * time.Millisecond
	case d >= 10*time.Millisecond:
		precision = time.Millisecond
	case d >= time.Millisecond:
		precision = 100 * time.Microsecond
	}
	return d.Round(precision).String()
}

// Millis is [Duration] for a number of milliseconds.
func Millis(ms float64) string { return Duration(time.Duration(ms * float64(time.Millisecond))) }

// Size writes a number of bytes in binary units: 512 B, 1.5 KiB, 32 MiB.
func Size(n int64) string {
	switch {
	case n >= gibibyte:
		return oneDecimal(float64(n)/gibibyte) + " GiB"
	case n >= mebibyte:
		return oneDecimal(float64(n)/mebibyte) + " MiB"
	case n >= kibibyte:
		return oneDecimal(float64(n)/kibibyte) + " KiB"
	default:
		return fmt.Sprintf("%d B", n)
	}
}

// oneDecimal leaves the decimal out if it is 0.
func oneDecimal(x float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", x), ".0") }

// Count writes "1 call" or "2 calls".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
