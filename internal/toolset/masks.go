package toolset

import (
	"strconv"
	"strings"

	"github.com/mcpotel/mcpotel/internal/jsondiff"
	"github.com/mcpotel/mcpotel/internal/secret"
)

// A text that was scrubbed for a baseline ends in its true length, so that little can change under a mask.
// A digest would let guesses at a password be tested.
const lengthMark = " [unscrubbed length "

func lengthOf(s string) string { return lengthMark + strconv.Itoa(len(s)) + "]" }

// Scrubbed returns the definition with its texts made fit to commit.
func (d Definition) Scrubbed(scrub func(string) string) Definition {
	return jsondiff.MapLeaves(map[string]any(d), func(leaf any) any {
		if s, ok := leaf.(string); ok {
			if scrubbed := scrub(s); scrubbed != s {
				return scrubbed + lengthOf(s)
			}
		}
		return leaf
	}).(map[string]any)
}

// sameText allows for either side having been scrubbed.
func sameText(before string, other any) bool {
	after, isText := other.(string)
	masked, _, measured := strings.Cut(before, lengthMark)
	switch {
	case !isText:
		return false
	case measured && strings.HasSuffix(before, lengthOf(after)) && secret.Covers(masked, after):
		return true
	case strings.Contains(after, secret.Mask):
		return secret.Covers(after, masked)
	default:
		return strings.Contains(before, secret.Mask) && before == secret.ScrubPayload(after)
	}
}
