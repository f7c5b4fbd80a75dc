// Package credential reduces the credentials of an HTTP request to harmless facts.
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
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const (
	maxCredentials = 8
	maxClaims      = 100
)

// schemes are spelled out, because in an unknown one the first word may be the secret.
var schemes = []string{"Bearer", "DPoP", "Basic", "Digest", "Token", "ApiKey", "Api-Key", "Key", "Negotiate", "NTLM", "OAuth", "AWS4-HMAC-SHA256"}

// Reducer is safe for concurrent use.
type Reducer struct {
	// key is never stored, so that no one can test guesses against a fingerprint.
	key   []byte
	names *lru.Cache[string, bool]
}

// NewReducer returns a Reducer with fingerprints of its own.
func NewReducer() *Reducer {
	names, _ := lru.New[string, bool](1024) // fails only for a size below 1
	return &Reducer{[]byte(rand.Text()), names}
}

// Fingerprint is "" for "".
func (r *Reducer) Fingerprint(s string) string {
	if s == "" {
		return ""
	}
	mac := hmac.New(sha256.New, r.key)
	mac.Write([]byte(s))
	return hex.EncodeToString(mac.Sum(nil)[:6])
}

// IsName reports whether a header or parameter of this name holds a credential.
func (r *Reducer) IsName(name string) bool {
	is, known := r.names.Get(name)
	if !known {
		lower := strings.ToLower(name)
		is = secret.IsName(name) || slices.Contains([]string{"key", "sig", "signature", "authentication"}, lower) ||
			strings.Contains(lower, "jwt") || strings.Contains(lower, "oidc")
		r.names.Add(name, is)
	}
	return is
}

// Of returns the facts of a request's credentials, the likeliest first, and the texts that must not be recorded.
func (r *Reducer) Of(header http.Header, query url.Values) (facts []frame.Credential, secrets []string) {
	add := func(in, name, scheme, value string) {
		secrets = append(secrets, parts(value)...)
		if len(facts) < maxCredentials {
			facts = append(facts, frame.Credential{
				In: in, Name: text.Name(name), Scheme: scheme, Fingerprint: r.Fingerprint("=" + value), Placeholder: isPlaceholder(value), JWT: r.claims(value),
			})
		}
	}
	for _, value := range header["Authorization"] {
		scheme, token := splitScheme(value)
		if add("header", "Authorization", scheme, token); scheme == "Basic" {
			pair, _ := base64.StdEncoding.DecodeString(token)
			user, password, _ := strings.Cut(string(pair), ":")
			secrets = append(secrets, cmp.Or(password, user))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if value := query.Get(name); r.IsName(name) || r.claims(value) != nil {
			add(frame.InQuery, name, "", value)
			secrets = append(secrets, url.QueryEscape(value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		switch value := header.Get(name); {
		case name == "Authorization", strings.HasPrefix(name, "Mcp-"), strings.HasPrefix(name, "Sec-"), name == "Idempotency-Key":
		case name == "Dpop", name == "Proxy-Authorization":
			_, token := splitScheme(value)
			secrets = append(secrets, token)
		case name == "Cookie":
			for pair := range strings.SplitSeq(strings.Join(header[name], ";"), ";") {
				_, cookie, _ := strings.Cut(pair, "=")
				secrets = append(secrets, cookie)
			}
		case r.IsName(name):
			scheme, token := splitScheme(value)
			add("header", name, scheme, token)
		}
	}
	return facts, secrets
}

func splitScheme(value string) (scheme, token string) {
	word, rest, _ := strings.Cut(value, " ")
	if i := slices.IndexFunc(schemes, func(s string) bool { return strings.EqualFold(s, word) }); i >= 0 {
		return schemes[i], strings.TrimSpace(rest)
	}
	return "", value
}

// parts are a credential and the pieces of it that a server might quote.
func parts(value string) []string {
	if isPlaceholder(value) {
		return nil
	}
	found := []string{value}
	if at := strings.LastIndexAny(value, ". "); at >= 0 && len(value)-at > 16 {
		found = append(found, value[at+1:]) // a JWT's signature, or what follows an unknown scheme
	}
	return found
}

func isPlaceholder(value string) bool {
	return slices.Contains([]string{"", "undefined", "null", "None"}, value) || strings.HasPrefix(value, "${") && strings.HasSuffix(value, "}")
}

// claims is nil for what is no JWT.
func (r *Reducer) claims(token string) *frame.JWT {
	pieces := strings.Split(token, ".")
	if len(pieces) != 3 || !decode(pieces[0]).IsObject() {
		return nil
	}
	payload := decode(pieces[1])
	if !payload.IsObject() {
		return nil
	}
	c := payload.Map()
	jwt := &frame.JWT{
		Issuer: secret.Address(text.Name(c["iss"].Str)), Holder: r.Fingerprint(c["sub"].String()),
		IssuedAt: date(c["iat"]), NotBefore: date(c["nbf"]), Expires: date(c["exp"]),
	}
	for _, audience := range c["aud"].Array() {
		jwt.Audience = append(jwt.Audience, secret.Address(text.Name(audience.String())))
	}
	for _, name := range []string{"scope", "scp", "scopes"} {
		if c[name].Exists() && jwt.Scopes == nil {
			jwt.Scopes = []string{}
		}
		for _, item := range c[name].Array() {
			for scope := range strings.FieldsSeq(item.String()) {
				jwt.Scopes = append(jwt.Scopes, text.Name(scope))
			}
		}
	}
	jwt.Audience, jwt.Scopes = jwt.Audience[:min(len(jwt.Audience), maxClaims)], jwt.Scopes[:min(len(jwt.Scopes), maxClaims)]
	return jwt
}

func decode(piece string) gjson.Result {
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(piece, "="))
	if err != nil || len(data) > 64<<10 || !gjson.ValidBytes(data) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(data)
}

// date is zero for what is no time that JSON can hold, such as one in milliseconds.
func date(claim gjson.Result) time.Time {
	const year9999 = 253402300799
	if seconds := claim.Float(); seconds > 0 && seconds < year9999 {
		return time.Unix(int64(seconds), 0).UTC()
	}
	return time.Time{}
}
