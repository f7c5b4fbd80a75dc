// Package credential reduces the credentials of an HTTP request to harmless facts.
//
// A recording must never hold a credential, yet a failed login cannot be explained without knowing
// something of it. So the shim keeps where it was sent, its scheme, a fingerprint that tells it from
// the others of the session, and what a JWT claims. "Authorization: Bearer eyJ..." becomes
//
//	{"in":"header","name":"Authorization","scheme":"Bearer","fingerprint":"3f2a9c01b7de","jwt":{"scopes":["read"]}}
package credential

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const (
	// maxCredentials is how many of one request have their facts recorded.
	maxCredentials  = 8
	fingerprintSize = 6
	nameCacheSize   = 1024
	// minLastPart is the least length at which the last part of a credential is a secret by itself.
	minLastPart = 16

	inHeader = "header"
)

// schemes are listed, because in an unknown one the first word may be the secret.
var schemes = []string{
	"Bearer", "DPoP", "Basic", "Digest", "Token", "ApiKey", "Api-Key", "Key",
	"Negotiate", "NTLM", "OAuth", "AWS4-HMAC-SHA256",
}

// Reducer turns credentials into facts. It is safe for concurrent use.
type Reducer struct {
	// key is never stored, so that no one can test guesses against a fingerprint.
	key []byte
	// names caches IsName.
	names *lru.Cache[string, bool]
}

// NewReducer returns a Reducer whose fingerprints match those of no other.
func NewReducer() *Reducer {
	names, _ := lru.New[string, bool](nameCacheSize) // fails only for a size below 1
	return &Reducer{key: []byte(rand.Text()), names: names}
}

// Fingerprint returns a short keyed hash of s. It is "" for "".
func (r *Reducer) Fingerprint(s string) string {
	if s == "" {
		return ""
	}
	mac := hmac.New(sha256.New, r.key)
	mac.Write([]byte(s))
	return hex.EncodeToString(mac.Sum(nil)[:fingerprintSize])
}

// IsName reports whether a header or query parameter of this name holds a credential.
func (r *Reducer) IsName(name string) bool {
	holds, cached := r.names.Get(name)
	if !cached {
		holds = isCredentialName(name)
		r.names.Add(name, holds)
	}
	return holds
}

func isCredentialName(name string) bool {
	lower := strings.ToLower(name)
	switch lower {
	case "key", "sig", "signature", "authentication":
		return true
	}
	return secret.IsName(name) || strings.Contains(lower, "jwt") || strings.Contains(lower, "oidc")
}

// Of returns the facts of a request's credentials, and the texts that must not be recorded.
// The credential that a server is most likely to judge comes first.
func (r *Reducer) Of(header http.Header, query url.Values) (facts []frame.Credential, secrets []string) {
	found := collection{reducer: r}
	for _, value := range header["Authorization"] {
		found.addAuthorization(value)
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		found.addParameter(name, query.Get(name))
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		found.addHeader(name, header)
	}
	return found.facts, found.secrets
}

// collection gathers the credentials of one request.
type collection struct {
	reducer *Reducer
	facts   []frame.Credential
	secrets []string
}

func (c *collection) addAuthorization(value string) {
	scheme, token := splitScheme(value)
	c.add(inHeader, "Authorization", scheme, token)

	if scheme == "Basic" {
		// A server may quote the decoded password. An API key is often sent as a user without one.
		pair, _ := base64.StdEncoding.DecodeString(token)
		user, password, _ := strings.Cut(string(pair), ":")
		c.secrets = append(c.secrets, cmp.Or(password, user))
	}
}

func (c *collection) addParameter(name, value string) {
	if c.reducer.IsName(name) || c.reducer.claims(value) != nil {
		c.add(frame.InQuery, name, "", value)
		c.secrets = append(c.secrets, url.QueryEscape(value))
	}
}

// addHeader looks at any header but Authorization.
func (c *collection) addHeader(name string, header http.Header) {
	// The names of these can look like a credential's, as Sec-Websocket-Key does.
	harmless := strings.HasPrefix(name, "Mcp-") || strings.HasPrefix(name, "Sec-") || name == "Idempotency-Key"
	if harmless || name == "Authorization" {
		return
	}

	switch {
	case name == "Dpop", name == "Proxy-Authorization":
		// These are secret, but are not what the server knows its client by.
		_, token := splitScheme(header.Get(name))
		c.secrets = append(c.secrets, token)
	case name == "Cookie":
		for pair := range strings.SplitSeq(strings.Join(header[name], ";"), ";") {
			_, cookie, _ := strings.Cut(pair, "=")
			c.secrets = append(c.secrets, cookie)
		}
	case c.reducer.IsName(name):
		scheme, token := splitScheme(header.Get(name))
		c.add(inHeader, name, scheme, token)
	}
}

func (c *collection) add(in, name, scheme, value string) {
	c.secrets = append(c.secrets, quotableParts(value)...)
	if len(c.facts) == maxCredentials {
		return
	}
	c.facts = append(c.facts, frame.Credential{
		In:          in,
		Name:        text.Name(name),
		Scheme:      scheme,
		Fingerprint: c.reducer.Fingerprint("=" + value), // with the prefix, an empty credential has one too
		Placeholder: isPlaceholder(value),
		JWT:         c.reducer.claims(value),
	})
}

// splitScheme takes a known scheme off the front of a header's value, and returns it in its usual spelling.
func splitScheme(value string) (scheme, token string) {
	word, rest, _ := strings.Cut(value, " ")
	for _, known := range schemes {
		if strings.EqualFold(known, word) {
			return known, strings.TrimSpace(rest)
		}
	}
	return "", value
}

// quotableParts returns a credential, and the part of it that a server might quote alone:
// a JWT's signature, or what follows an unknown scheme.
func quotableParts(value string) []string {
	if isPlaceholder(value) {
		return nil
	}
	parts := []string{value}
	if at := strings.LastIndexAny(value, ". "); at >= 0 && len(value[at+1:]) >= minLastPart {
		parts = append(parts, value[at+1:])
	}
	return parts
}

// isPlaceholder reports whether value is what a client sends when a variable was not set.
func isPlaceholder(value string) bool {
	switch value {
	case "", "undefined", "null", "None":
		return true
	}
	return strings.HasPrefix(value, "${") && strings.HasSuffix(value, "}")
}
