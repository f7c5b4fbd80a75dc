package toolset

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
)

// A text that was scrubbed for a baseline ends in its true length, so that little can change under a mask.
// A digest would let guesses at a password be tested.
const lengthMark = " [unscrubbed length "

func lengthOf(s string) string { return lengthMark + strconv.Itoa(len(s)) + "]" }

// Scrubbed returns the definition with its texts made fit to commit. isKey knows the properties whose defaults are secrets.
func (d Definition) Scrubbed(scrub func(string) string, isKey func(string) bool) Definition {
	var walk func(v any, path []string) any
	walk = func(v any, path []string) any {
		if object, ok := v.(map[string]any); ok {
			out := make(map[string]any, len(object))
			for name, member := range object {
				out[name] = walk(member, append(path, name))
			}
			return out
		}
		if list, ok := v.([]any); ok {
			out := make([]any, len(list))
			for i := range list {
				out[i] = walk(list[i], path)
			}
			return out
		}
		s, _ := v.(string)
		switch {
		case s == "" || s == secret.Mask:
		case holdsSecret(path, isKey):
			return secret.Mask + lengthOf(s)
		case scrub(s) != s:
			return scrub(s) + lengthOf(s)
		}
		return v
	}
	return walk(map[string]any(d), nil).(map[string]any)
}

// holdsSecret reports whether path leads into the default, or an example, of a secret.
func holdsSecret(path []string, isKey func(string) bool) bool {
	at := slices.IndexFunc(path, secret.IsExample)
	return at > 0 && slices.ContainsFunc(path[at-1:], isKey)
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
		return secret.Covers(after, masked) || masked == secret.ScrubPayload(after)
	default:
		return strings.Contains(before, secret.Mask) && before == secret.ScrubPayload(after)
	}
}
