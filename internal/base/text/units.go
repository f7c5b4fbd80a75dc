package text

import (
	"fmt"
	"strings"
	"time"
)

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
