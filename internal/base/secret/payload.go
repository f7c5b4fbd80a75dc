package secret

import (
	"slices"
	"strings"
	"sync"
)

// secretParameters are the names in a query that hold credentials, though they would not elsewhere.
var secretParameters = strings.Fields("key sig signature code state session sessionid session_id x-amz-signature x-amz-credential x-goog-signature")

// ScrubPayload is Scrub for the content of a message. It leaves the harmless values of a URL's query.
func ScrubPayload(s string) string {
	if !mayHoldSecret(s) {
		return s
	}
	return pastEscapes(s, func(s string) string {
		return scrub(s, IsKey, func(url string) string {
			return maskURL(url, func(name string) bool { return IsKey(name) || slices.Contains(secretParameters, strings.ToLower(name)) })
		})
	})
}

// One of hints, or an @, is in every secret that Scrub can find, or next to it.
var hints = strings.Fields("key token secret pass pwd pat auth bearer basic dpop cookie credential jwt dsn card cvv cvc otp phrase " +
	":// eyj ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ ntn_ sbp_ lin_api whsec_ k_live k_test sk- xox xapp- tvly- pplx- akia asia aiza ya29.")

// mayHoldSecret spares most of a large text the patterns, which are slow.
func mayHoldSecret(s string) bool {
	s = strings.ToLower(s)
	starts := hintStarts()
	for i := 0; i+1 < len(s); i++ {
		if starts[s[i]&0x7f][s[i+1]&0x7f] && slices.ContainsFunc(hints, func(hint string) bool { return hint[0] == s[i] && strings.HasPrefix(s[i:], hint) }) {
			return true
		}
	}
	return strings.Contains(s, "@")
}

// hintStarts marks the first two bytes of each.
var hintStarts = sync.OnceValue(func() *[128][128]bool {
	var starts [128][128]bool
	for _, hint := range hints {
		starts[hint[0]][hint[1]] = true
	}
	return &starts
})
