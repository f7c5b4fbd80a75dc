package secret

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// secretParameters are the names that hold credentials in a URL's query, though they would not elsewhere.
var secretParameters = []string{
	"key", "sig", "signature", "code", "state", "session", "sessionid", "session_id",
	"x-amz-signature", "x-amz-credential", "x-goog-signature",
}

// ScrubPayload is [Scrub] for the content of a message. It judges names by [IsKey],
// and leaves the harmless values of a URL's query.
func ScrubPayload(s string) string {
	if !mayHoldSecret(s) {
		return s
	}
	return withEscapeBreaks(s, func(s string) string { return scrub(s, IsKey, maskPayloadURL) })
}

func maskPayloadURL(url string) string {
	return maskURL(url, func(parameter string) bool {
		return IsKey(parameter) || slices.Contains(secretParameters, strings.ToLower(parameter))
	})
}

// hints are pieces of text in lower case. One of them, or an @, is in or next to every secret that scrub can find.
var hints = []string{
	// Parts of names.
	"key", "token", "secret", "pass", "pwd", "pat", "auth", "bearer", "basic", "dpop", "cookie", "credential",
	"jwt", "dsn", "card", "cvv", "cvc", "otp", "phrase",
	// URLs.
	"://",
	// Parts of the prefixes in knownToken.
	"eyj", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "npm_", "hf_", "ntn_", "sbp_", "lin_api", "whsec_",
	"k_live", "k_test", "sk-", "xox", "xapp-", "tvly-", "pplx-", "akia", "asia", "aiza", "ya29.",
}

// asciiPairs is a set of pairs of ASCII characters.
type asciiPairs [utf8.RuneSelf][utf8.RuneSelf]bool

// hintStarts holds the first two bytes of each hint, so that one look-up rules out most places in a text.
var hintStarts = sync.OnceValue(func() *asciiPairs {
	var starts asciiPairs
	for _, hint := range hints {
		starts[hint[0]][hint[1]] = true
	}
	return &starts
})

// mayHoldSecret is a quick test that spares most payloads the patterns, which are slow.
func mayHoldSecret(s string) bool {
	// Dropping a byte's high bit keeps it within the table. startsWithHint corrects a false hit.
	const lowBits = utf8.RuneSelf - 1

	s = strings.ToLower(s)
	starts := hintStarts()
	for i := 0; i+1 < len(s); i++ {
		if starts[s[i]&lowBits][s[i+1]&lowBits] && startsWithHint(s[i:]) {
			return true
		}
	}
	return strings.Contains(s, "@")
}

func startsWithHint(s string) bool {
	for _, hint := range hints {
		if hint[0] == s[0] && strings.HasPrefix(s, hint) { // the first test is only for speed
			return true
		}
	}
	return false
}
