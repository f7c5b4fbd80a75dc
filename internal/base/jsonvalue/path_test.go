package jsonvalue

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParsePath(t *testing.T) {
	for given, want := range map[string]Path{
		"a.b.0":         {"a", "b", "0"},
		"$.a[*].c":      {"a", "*", "c"},
		"$.result.a":    {"a"},
		"result":        {"result"},
		"a.result.next": {"a", "result", "next"},
	} {
		require.Equal(t, want, ParsePath(given, "result"), given)
	}
}

func TestRemove(t *testing.T) {
	const given = `{"a":[{"id":1,"n":2},{"id":3}],"b":4}`
	for path, want := range map[string]string{
		"b":      `{"a":[{"id":1,"n":2},{"id":3}]}`,
		"a.0":    `{"a":[null,{"id":3}],"b":4}`,
		"a.*.id": `{"a":[{"n":2},{}],"b":4}`,
		"*":      `{}`,
		"b.c":    given,
		"a.2":    given,
		"":       given,
	} {
		v := Decode(given)
		ParsePath(path).Remove(v)
		require.Equal(t, want, Spell(v), path)
	}
}
