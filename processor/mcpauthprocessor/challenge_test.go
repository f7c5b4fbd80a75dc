package mcpauthprocessor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func write(challenges []challenge) string {
	var items []string
	for _, c := range challenges {
		var params []string
		for _, name := range slices.Sorted(maps.Keys(c.params)) {
			params = append(params, fmt.Sprintf(`%s="%s"`, name, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(c.params[name])))
		}
		items = append(items, strings.TrimSpace(c.scheme+" "+c.token68+strings.Join(params, ", ")))
	}
	return strings.Join(items, ", ")
}

var wellFormed = map[string]string{
	`Bearer`: `bearer`,
	`Basic realm="a, b", BEARER Error = invalid_token,, scope="", DPoP algs="ES256"`: `basic realm="a, b", bearer error="invalid_token", scope="", dpop algs="ES256"`,
	`Negotiate YWJj/+==, Bearer realm="say \"hi\""`:                                  `negotiate YWJj/+==, bearer realm="say \"hi\""`,
	`Bearer resource_metadata=https://a.test/b?c=d`:                                  `bearer resource_metadata="https://a.test/b?c=d"`,
	`, Basic , Bearer error_description="scope=x, Basic"`:                            `basic, bearer error_description="scope=x, Basic"`,
}

func TestChallenges(t *testing.T) {
	for field, want := range wellFormed {
		found, err := parseChallenges([]string{field})
		require.NoError(t, err, field)
		require.Equal(t, want, write(found))
	}
	for field, want := range map[string]string{
		``: "empty", `realm="a"`: "no scheme", `Bearer a="1" b="2"`: "no comma follows the value of a", `Bearer a="1`: "not closed",
		`Bearer a=1, A=2`: "a twice", `Bearer a=1, b=`: "b has no value", `Bearer "x"`: "not name=value", `Bearer: x`: "no space", `"Bearer"`: "where a name should",
	} {
		_, err := parseChallenges([]string{field})
		require.ErrorContains(t, err, want, field)
	}
}

func FuzzChallenges(f *testing.F) {
	for field := range wellFormed {
		f.Add(field)
	}
	f.Fuzz(func(t *testing.T, field string) {
		if found, err := parseChallenges([]string{field}); err == nil {
			again, err := parseChallenges([]string{write(found)})
			require.NoError(t, err)
			require.Equal(t, found, again)
		}
	})
}
