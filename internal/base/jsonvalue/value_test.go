package jsonvalue

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Hash, Canonical and Decode must agree on which values are the same.
func TestSameValue(t *testing.T) {
	tests := []struct {
		name, a, b string
		same       bool
	}{
		{name: "order of members", a: `{"a":1,"b":[2]}`, b: ` { "b": [2], "a": 1 }`, same: true},
		{name: "spelling of numbers", a: `[1.0,1e2,0.50]`, b: `[1,100,5E-1]`, same: true},
		{name: "escapes", a: `{"\u0061":"\u00e9"}`, b: `{"a":"é"}`, same: true},
		{name: "order of elements", a: `[1,2]`, b: `[2,1]`},
		{name: "values swapped between names", a: `{"a":1,"b":2}`, b: `{"a":2,"b":1}`},
		{name: "last digit of a large integer", a: `9007199254740993`, b: `9007199254740992`},
		{name: "spelling of a huge number", a: `1e21`, b: `10e20`},
		{name: "number and string", a: `1`, b: `"1"`},
		{name: "literal and string", a: `true`, b: `"true"`},
		{name: "empty object and array", a: `{}`, b: `[]`},
		{name: "null and no member", a: `{"a":null}`, b: `{}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			a := gjson.Parse(test.a)
			b := gjson.Parse(test.b)
			require.Equal(t, test.same, Hash(a) == Hash(b), "Hash")
			require.Equal(t, test.same, Spell(Canonical(a)) == Spell(Canonical(b)), "Canonical")
			require.Equal(t, test.same, Spell(Decode(test.a)) == Spell(Decode(test.b)), "Decode")
		})
	}
}

func TestNoValueHashesAsAnEmptyObject(t *testing.T) {
	require.Equal(t, Hash(gjson.Parse(`{}`)), Hash(gjson.Result{}))
}

func TestDeepValuesHashAsTheyAreSpelled(t *testing.T) {
	nested := func(depth int, leaf string) uint64 {
		return Hash(gjson.Parse(strings.Repeat("[", depth) + leaf + strings.Repeat("]", depth)))
	}
	require.Equal(t, nested(maxHashDepth-1, "1"), nested(maxHashDepth-1, "1.0"))
	require.NotEqual(t, nested(maxHashDepth, "1"), nested(maxHashDepth, "1.0"))
}

func TestDecodeAndSpell(t *testing.T) {
	for raw, want := range map[string]string{
		`{"b": [1.50, null], "a": "<é>"}`: `{"a":"<é>","b":[1.5,null]}`,
		`null`:                            `null`,
		`{"cut`:                           "(absent)",
		``:                                "(absent)",
	} {
		require.Equal(t, want, Spell(Decode(raw)))
	}
}
