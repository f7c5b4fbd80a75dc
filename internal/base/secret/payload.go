package secret

import (
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// keyKinds make "key" a credential in a payload, where most keys are those of a table or a cache.
var keyKinds = strings.Fields("api access auth authorization secret private signing encryption license master ssh client app subscription service account session")

// secretParameters are the names in a query that hold credentials, though they would not elsewhere.
var secretParameters = strings.Fields("key sig signature code state session sessionid session_id x-amz-signature x-amz-credential x-goog-signature")

var knownKeys = sync.OnceValue(func() *lru.Cache[string, bool] {
	cache, _ := lru.New[string, bool](4096) // fails only for a size below 1
	return cache
})

// IsKey is IsName for a member of a payload, where a mask too many spoils what someone wants to read.
func IsKey(name string) bool {
	if len(name) < 3 || len(name) > 128 {
		return false
	}
	is, known := knownKeys().Get(name)
	if !known {
		words := Words(name)
		is = IsName(name) || IsField(name) && len(words) > 0 && words[0] != "pin"
		if n := len(words); n > 1 && words[n-1] == "key" && name != strings.ToUpper(name) {
			is = slices.Contains(keyKinds, words[n-2])
		}
		knownKeys().Add(strings.Clone(name), is)
	}
	return is
}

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

// MaskNamed masks the value of each NAME=value or "NAME": value whose name hides picks.
func MaskNamed(s string, hides func(name string) bool) string {
	return pastEscapes(s, func(s string) string { return maskNamed(s, namedValue(), hides) })
}

// KeyBlock follows a private key that a log spreads over many lines.
type KeyBlock bool

// Holds takes the next line of a log, and reports whether that is the data of a key.
func (k *KeyBlock) Holds(line string) bool {
	isData := bool(*k) && !strings.Contains(line, "-----END") && (!strings.Contains(strings.TrimSpace(line), " ") || strings.Contains(line, ": "))
	*k = KeyBlock(isData || strings.Contains(line, "PRIVATE KEY-----") && strings.Contains(line, "-----BEGIN") && !strings.Contains(line, "-----END"))
	return isData
}
