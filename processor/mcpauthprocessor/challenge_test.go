package mcpauthprocessor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// formatChallenges writes a header in one spelling, with the parameters sorted and quoted.
func formatChallenges(challenges []challenge) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	var items []string
	for _, c := range challenges {
		var params []string
		for _, name := range slices.Sorted(maps.Keys(c.params)) {
			params = append(params, fmt.Sprintf(`%s="%s"`, name, escape.Replace(c.params[name])))
		}
		items = append(items, strings.TrimSpace(c.scheme+" "+c.token68+strings.Join(params, ", ")))
	}
	return strings.Join(items, ", ")
}

var wellFormed = []struct{ field, want string }{
	{field: `Bearer`, want: `bearer`},
	{
		field: `Basic realm="a, b", BEARER Error = invalid_token,, scope="", DPoP algs="ES256"`,
		want:  `basic realm="a, b", bearer error="invalid_token", scope="", dpop algs="ES256"`,
	},
	{
		field: `Negotiate YWJj/+==, Bearer realm="say \"hi\""`,
		want:  `negotiate YWJj/+==, bearer realm="say \"hi\""`,
	},
	{
		field: `Bearer resource_metadata=https://a.test/b?c=d`,
		want:  `bearer resource_metadata="https://a.test/b?c=d"`,
	},
	{
		field: `, Basic , Bearer error_description="scope=x, Basic"`,
		want:  `basic, bearer error_description="scope=x, Basic"`,
	},
}

func TestWellFormedChallenges(t *testing.T) {
	for _, test := range wellFormed {
		challenges, err := parseChallenges([]string{test.field})
		require.NoError(t, err, test.field)
		require.Equal(t, test.want, formatChallenges(challenges))
	}
}

func TestMalformedChallenges(t *testing.T) {
	errorByField := map[string]string{
		``:                   "empty",
		`realm="a"`:          "no scheme",
		`Basic YQ==, a=1`:    "no scheme",
		`Bearer a="1" b="2"`: "no comma follows the value of a",
		`Bearer a="1`:        "not closed",
		`Bearer a=1, A=2`:    "a twice",
		`Bearer a=1, b=`:     "b has no value",
		`Bearer "x"`:         "not name=value",
		`Bearer: x`:          "no space",
		`"Bearer"`:           "where a name should",
	}
	for field, want := range errorByField {
		_, err := parseChallenges([]string{field})
		require.ErrorContains(t, err, want, field)
	}
}

func TestWhichChallengeIsAboutOAuth(t *testing.T) {
	tests := []struct{ field, sent, want string }{
		{field: `Basic, DPoP, Bearer`, sent: "", want: "dpop"},
		{field: `Basic, DPoP, Bearer`, sent: "Bearer", want: "bearer"},
		{field: `Bearer, DPoP error=invalid_token`, sent: "Bearer", want: "dpop"},
	}
	for _, test := range tests {
		challenges, err := parseChallenges([]string{test.field})
		require.NoError(t, err)
		require.Equal(t, test.want, oauthChallenge(challenges, test.sent).scheme, "%+v", test)
	}
	require.Nil(t, oauthChallenge([]challenge{{scheme: "basic"}}, "Basic"))
}

// FuzzChallenges checks that whatever parses can be written out and read back.
func FuzzChallenges(f *testing.F) {
	for _, test := range wellFormed {
		f.Add(test.field)
	}
	f.Fuzz(func(t *testing.T, field string) {
		challenges, err := parseChallenges([]string{field})
		if err != nil {
			return
		}
		again, err := parseChallenges([]string{formatChallenges(challenges)})
		require.NoError(t, err)
		require.Equal(t, challenges, again)
	})
}
