package shim

import (
	"net/url"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// textKind says how eagerly secrets are looked for in a text.
type textKind int

const (
	// ordinaryText, such as a tool's result, would be spoiled by masking a word that only happens to match.
	ordinaryText textKind = iota
	// addressText is a URL, or metadata that is made of URLs.
	addressText
	// errorText is likely to quote the request, and does not suffer from a mask too many.
	errorText
)

// The shortest secrets that are masked, in bytes. docs/reference/privacy.md states them.
const (
	minCredential        = 12
	minSessionID         = 20
	minCredentialInError = 6
	minSessionIDInError  = 8
	minQueryValueInError = 8
)

// secrets are what a request carried that must not be recorded, even if the server says it back.
type secrets struct {
	credentials []string
	// ofTarget are those in its target's URL.
	ofTarget urlSecrets
	// sessionIDs are its Mcp-Session-Id, and whatever looks random in its URL.
	sessionIDs []string
	// queryValues are all those of its URL. They may be ordinary words, so they are masked only in errors and URLs.
	queryValues []string
	// issuedSessionID came with the response. It is set while the request's body may still be passing.
	issuedSessionID atomic.Pointer[string]
}

func (k *secrets) addQuery(query url.Values) {
	for name, values := range query {
		if isBare := strings.Trim(values[0], "=") == ""; isBare {
			values = append([]string{name}, values...)
		}
		k.queryValues = append(k.queryValues, values...)
		k.sessionIDs = append(k.sessionIDs, secret.KeysIn(strings.Join(values, " "))...)
	}
}

// mask masks the secrets in s, and reports whether there were any.
func (k *secrets) mask(s string, kind textKind) (masked string, found bool) {
	maskEach := func(secrets []string, minSize int) {
		for _, known := range secrets {
			if len(known) >= minSize && strings.Contains(s, known) {
				s = strings.ReplaceAll(s, known, secret.Mask)
				found = true
			}
		}
	}

	sessionIDs := k.sessionIDs
	if issued := k.issuedSessionID.Load(); issued != nil {
		sessionIDs = append([]string{*issued}, sessionIDs...)
	}

	if kind == errorText {
		maskEach(k.credentials, minCredentialInError)
		maskEach(sessionIDs, minSessionIDInError)
		maskEach(k.queryValues, minQueryValueInError)
	} else {
		maskEach(k.credentials, minCredential)
		maskEach(sessionIDs, minSessionID)
	}

	masked = k.ofTarget.mask(s, kind)
	if kind == addressText {
		masked = k.maskQueries(masked)
	}
	return masked, found || masked != s
}

// maskQueries masks the request's query values where s repeats them in a query.
func (k *secrets) maskQueries(s string) string {
	for _, value := range k.queryValues {
		if len(value) < minQueryValueInError {
			continue
		}
		for _, before := range []string{"?", "&", "="} {
			s = strings.ReplaceAll(s, before+value, before+secret.Mask)
		}
	}
	return s
}

// scrubbedURLs caches secret.Address, which is slow, since a client asks for the same few URLs again and again.
var scrubbedURLs, _ = lru.New[string, string](32) // fails only for a size below 1

// safeURL returns u as it is recorded.
func (k *secrets) safeURL(u *url.URL) string {
	whole := u.String()
	scrubbed, cached := scrubbedURLs.Get(whole)
	if !cached {
		scrubbed = secret.Address(whole)
		scrubbedURLs.Add(whole, scrubbed)
	}

	scrubbed, _ = k.mask(scrubbed, addressText)
	return text.Clip(scrubbed, maxHeaderValue)
}
