package toolset

// A baseline is meant to be committed, so the secrets in its definitions are masked. A mask matches any text,
// so a server could hide a change under it. A masked text therefore ends in the length of the original:
//
//	"Use the key [redacted] [unscrubbed length 52]"
//
// A digest would catch more, but it would let guesses at a password be tested.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/wire/schema"
)

const lengthMark = " [unscrubbed length "

func lengthSuffix(original string) string {
	return lengthMark + strconv.Itoa(len(original)) + "]"
}

// Scrubbed returns a copy of the definition that is fit to commit. scrub masks the secrets in a text.
// isKey reports whether a property of that name is a secret, whose default and examples are then masked whole.
func (d Definition) Scrubbed(scrub func(string) string, isKey func(string) bool) Definition {
	m := masker{scrub: scrub, isKey: isKey}
	return m.mask(schema.Object(d), nil).(schema.Object)
}

// masker holds the arguments of [Definition.Scrubbed].
type masker struct {
	scrub func(text string) string
	isKey func(name string) bool
}

// mask returns a copy of v with its secrets masked. path has the names of the members that lead to v.
func (m masker) mask(v any, path []string) any {
	switch v := v.(type) {
	case schema.Object:
		masked := make(schema.Object, len(v))
		for name, member := range v {
			masked[name] = m.mask(member, append(path, name))
		}
		return masked
	case []any:
		masked := make([]any, len(v))
		for i, element := range v {
			masked[i] = m.mask(element, path)
		}
		return masked
	case string:
		return m.maskText(v, path)
	default:
		return v
	}
}

func (m masker) maskText(s string, path []string) string {
	if s == "" || s == secret.Mask {
		return s
	}
	if holdsSecret(path, m.isKey) {
		return secret.Mask + lengthSuffix(s)
	}
	if scrubbed := m.scrub(s); scrubbed != s {
		return scrubbed + lengthSuffix(s)
	}
	return s
}

// holdsSecret reports whether path leads into the default, or an example, of a secret.
// The secret's name may come just before that keyword, or after it: password.default, or login.default.password.
func holdsSecret(path []string, isKey func(string) bool) bool {
	keyword := slices.IndexFunc(path, secret.IsExample)
	return keyword > 0 && slices.ContainsFunc(path[keyword-1:], isKey)
}

// sameText reports whether two texts that differ may be the same but for masks.
// The earlier may come from a baseline, and either from a recording that was scrubbed.
func sameText(before string, other any) bool {
	after, isText := other.(string)
	if !isText {
		return false
	}

	masked, _, hasLength := strings.Cut(before, lengthMark)
	if hasLength && strings.HasSuffix(before, lengthSuffix(after)) && secret.Covers(masked, after) {
		return true
	}
	if strings.Contains(after, secret.Mask) {
		return secret.Covers(after, masked) || masked == secret.ScrubPayload(after)
	}
	return strings.Contains(before, secret.Mask) && before == secret.ScrubPayload(after)
}
