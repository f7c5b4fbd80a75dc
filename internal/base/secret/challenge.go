package secret

import (
	"strings"
)

var challengeSecret = lazy(`(?i)\b(nonce|opaque|\w*token)(\s*=\s*)("(?:[^"\\]|\\.)*"|[^\s,"]+)`)

// Challenge masks the secrets in a WWW-Authenticate field. Unlike Scrub, it keeps the grammar and the scopes.
func Challenge(s string) string {
	s = Tokens(urls().ReplaceAllStringFunc(s, Address))
	return challengeSecret().ReplaceAllStringFunc(s, func(match string) string {
		parts := challengeSecret().FindStringSubmatch(match)
		if strings.HasPrefix(parts[3], `"`) {
			return parts[1] + parts[2] + `"` + Mask + `"`
		}
		return parts[1] + parts[2] + strings.Trim(Mask, "[]")
	})
}
