package credential

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const signature = "c2lnbmF0dXJlLW9mLXRoZS10b2tlbg"

func jwtWith(claims string) string {
	return "eyJhbGciOiJub25lIn0." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + "." + signature
}

func TestOf(t *testing.T) {
	for name, test := range map[string]struct {
		header http.Header
		query  url.Values
		// facts are without their fingerprints.
		facts   []frame.Credential
		secrets []string
	}{
		"a known scheme": {
			header:  http.Header{"Authorization": {"bearer  abc"}},
			facts:   []frame.Credential{{In: "header", Name: "Authorization", Scheme: "Bearer"}},
			secrets: []string{"abc"},
		},
		"an unknown scheme": {
			header:  http.Header{"Authorization": {"Mine 0123456789abcdef"}},
			facts:   []frame.Credential{{In: "header", Name: "Authorization"}},
			secrets: []string{"Mine 0123456789abcdef", "0123456789abcdef"},
		},
		"basic, with its password": {
			header:  http.Header{"Authorization": {"Basic dTpw"}},
			facts:   []frame.Credential{{In: "header", Name: "Authorization", Scheme: "Basic"}},
			secrets: []string{"dTpw", "p"},
		},
		"a variable that was not set": {
			header: http.Header{"Authorization": {"Bearer ${TOKEN}"}},
			facts:  []frame.Credential{{In: "header", Name: "Authorization", Scheme: "Bearer", Placeholder: true}},
		},
		"the query ahead of other headers": {
			header:  http.Header{"X-Api-Key": {"abc"}},
			query:   url.Values{"sig": {"a/b"}, "page": {"2"}},
			facts:   []frame.Credential{{In: "query", Name: "sig"}, {In: "header", Name: "X-Api-Key"}},
			secrets: []string{"a/b", "a%2Fb", "abc"},
		},
		"secrets without facts": {
			header:  http.Header{"Cookie": {"a=1; b=2", "c=3"}, "Dpop": {"proof"}, "Proxy-Authorization": {"Basic p"}},
			secrets: []string{"1", "2", "3", "proof", "p"},
		},
		"no credentials": {
			header: http.Header{"Sec-Websocket-Key": {"a"}, "Idempotency-Key": {"b"}, "Mcp-Param-Token": {"c"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			facts, secrets := NewReducer().Of(test.header, test.query)
			for i := range facts {
				require.Len(t, facts[i].Fingerprint, 12)
				facts[i].Fingerprint = ""
			}
			require.Equal(t, test.facts, facts)
			require.Equal(t, test.secrets, secrets)
		})
	}
}

func TestCredentialsPastTheLimitAreStillSecrets(t *testing.T) {
	facts, secrets := NewReducer().Of(http.Header{"Authorization": strings.Fields("a b c d e f g h i j")}, nil)
	require.Len(t, facts, maxCredentials)
	require.Len(t, secrets, 10)
}

func TestFingerprintsMatchOnlyWithinAReducer(t *testing.T) {
	r := NewReducer()
	first := r.Fingerprint("a")
	require.Equal(t, first, r.Fingerprint("a"))
	require.NotEqual(t, first, r.Fingerprint("b"))
	require.NotEqual(t, first, NewReducer().Fingerprint("a"))
	require.Empty(t, r.Fingerprint(""))
}

func TestClaims(t *testing.T) {
	r := NewReducer()
	for payload, want := range map[string]*frame.JWT{
		`{"iss":"https://id.test","aud":"api"}`: {Issuer: "https://id.test", Audience: []string{"api"}},
		`{"sub":"ann"}`:                         {Holder: r.Fingerprint("ann")},
		`{"scope":"a b","scp":["c"]}`:           {Scopes: []string{"a", "b", "c"}},
		`{"scope":""}`:                          {Scopes: []string{}},
		`{"exp":86400}`:                         {Expires: time.Date(1970, 1, 2, 0, 0, 0, 0, time.UTC)},
		`{"exp":1800000000000,"nbf":-1}`:        {},
		`["no object"]`:                         nil,
		`{`:                                     nil,
	} {
		require.Equal(t, want, r.claims(jwtWith(payload)), payload)
	}
	require.Nil(t, r.claims("www.example.com"))
}

// FuzzReducer checks that a token's signature stays out of its facts, whatever it claims.
func FuzzReducer(f *testing.F) {
	for _, claims := range []string{
		`{"iss":"a","aud":["b"],"scope":"c d","exp":1800000000}`,
		`{"exp":1e300,"nbf":-1,"scp":[1]}`,
		`[`,
	} {
		f.Add("Bearer ", claims)
	}
	f.Add("Basic ", "")

	reducer := NewReducer()
	f.Fuzz(func(t *testing.T, scheme, claims string) {
		facts, _ := reducer.Of(http.Header{"Authorization": {scheme + jwtWith(claims)}}, nil)
		recorded, err := json.Marshal(facts)
		require.NoError(t, err)
		require.Len(t, facts, 1)
		require.NotContains(t, string(recorded), signature)
	})
}
