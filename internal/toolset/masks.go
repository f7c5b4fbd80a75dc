package toolset

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mcpotel/mcpotel/internal/secret"
)

// A text that was scrubbed for a baseline ends in its true length, so that little can change under a mask.
// A digest would let guesses at a password be tested.
const lengthMark = " [unscrubbed length "

func lengthOf(s string) string { return lengthMark + strconv.Itoa(len(s)) + "]" }

// Scrubbed returns the definition with its texts made fit to commit.
func (d Definition) Scrubbed(scrub func(string) string) Definition {
	return mapLeaves(map[string]any(d), func(leaf any) any {
		if s, ok := leaf.(string); ok {
			if scrubbed := scrub(s); scrubbed != s {
				return scrubbed + lengthOf(s)
			}
		}
		return leaf
	}).(map[string]any)
}

// sameText allows for either side having been scrubbed.
func sameText(before, after string) bool {
	masked, _, measured := strings.Cut(before, lengthMark)
	switch {
	case before == after:
		return true
	case measured && strings.HasSuffix(before, lengthOf(after)) && covers(masked, after):
		return true
	case strings.Contains(after, secret.Mask):
		return covers(after, masked)
	default:
		return strings.Contains(before, secret.Mask) && before == secret.ScrubPayload(after)
	}
}

// covers reports whether masked is text with some parts masked.
func covers(masked, text string) bool {
	if len(masked) > 64<<10 || strings.Count(masked, secret.Mask) > 64 {
		return masked == text
	}
	pattern, err := regexp.Compile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(masked), regexp.QuoteMeta(secret.Mask), ".+") + "$")
	return err == nil && pattern.MatchString(text)
}
