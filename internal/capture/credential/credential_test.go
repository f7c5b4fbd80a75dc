package credential

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzReducer checks that a token's signature stays out of its facts, whatever it claims.
func FuzzReducer(f *testing.F) {
	for _, claims := range []string{`{"iss":"a","aud":["b"],"scope":"c d","exp":1800000000}`, `{"exp":1e300,"nbf":-1,"scp":[1]}`, `[`} {
		f.Add("Bearer ", claims)
	}
	f.Add("Basic ", "")
	const signature = "c2lnbmF0dXJlLW9mLXRoZS10b2tlbg"
	reducer := NewReducer()
	f.Fuzz(func(t *testing.T, scheme, claims string) {
		token := "eyJhbGciOiJub25lIn0." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + "." + signature
		facts, _ := reducer.Of(http.Header{"Authorization": {scheme + token}}, nil)
		recorded, err := json.Marshal(facts)
		require.NoError(t, err)
		require.Len(t, facts, 1)
		require.NotContains(t, string(recorded), signature)
	})
}
