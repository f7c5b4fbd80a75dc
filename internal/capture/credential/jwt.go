package credential

import (
	"encoding/base64"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const (
	// maxClaimValues is how many audiences, and how many scopes, are recorded.
	maxClaimValues = 100
	// maxSegmentSize is the largest header or payload that is read.
	maxSegmentSize = 64 << 10
)

// claims returns what a JWT says of itself, or nil if token is none. The signature is not checked.
func (r *Reducer) claims(token string) *frame.JWT {
	segments := strings.Split(token, ".") // header, payload and signature
	if len(segments) != 3 || !decodeSegment(segments[0]).IsObject() {
		return nil
	}
	payload := decodeSegment(segments[1])
	if !payload.IsObject() {
		return nil
	}

	claims := payload.Map()
	return &frame.JWT{
		Issuer:    secret.Address(text.Name(claims["iss"].Str)),
		Audience:  audiences(claims["aud"]),
		Scopes:    scopes(claims),
		Holder:    r.Fingerprint(claims["sub"].String()),
		IssuedAt:  numericDate(claims["iat"]),
		NotBefore: numericDate(claims["nbf"]),
		Expires:   numericDate(claims["exp"]),
	}
}

// decodeSegment returns the JSON in one segment of a JWT, or the zero Result.
func decodeSegment(segment string) gjson.Result {
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(segment, "="))
	if err != nil || len(data) > maxSegmentSize || !gjson.ValidBytes(data) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(data)
}

// audiences reads a claim that is a string or a list of them.
func audiences(claim gjson.Result) []string {
	var found []string
	for _, audience := range claim.Array() {
		found = append(found, secret.Address(text.Name(audience.String())))
	}
	return found[:min(len(found), maxClaimValues)]
}

// scopes reads each claim that issuers use for them, as a list or as words in a string.
// It is nil if the token has no such claim, and empty if the claim is.
func scopes(claims map[string]gjson.Result) []string {
	var found []string
	for _, name := range []string{"scope", "scp", "scopes"} {
		if claims[name].Exists() && found == nil {
			found = []string{}
		}
		for _, item := range claims[name].Array() {
			for scope := range strings.FieldsSeq(item.String()) {
				found = append(found, text.Name(scope))
			}
		}
	}
	return found[:min(len(found), maxClaimValues)]
}

// numericDate reads seconds since 1970. It is zero for a time that RFC 3339 cannot hold, such as one in milliseconds.
func numericDate(claim gjson.Result) time.Time {
	const endOfYear9999 = 253402300799
	if seconds := claim.Float(); seconds > 0 && seconds < endOfYear9999 {
		return time.Unix(int64(seconds), 0).UTC()
	}
	return time.Time{}
}
