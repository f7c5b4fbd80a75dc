package client

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// FuzzWords checks that whatever is accepted makes valid JSON.
func FuzzWords(f *testing.F) {
	for _, seed := range []string{"tools/call read path=/a n:=1", `tools/call read {"a":[1]} b=`, `{"jsonrpc":"2.0","id":1,"method":"ping"}`, "resources/read file:///a", "ping a.b=\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if words, err := ReadWords(strings.Split(typed, " ")); err == nil && words.Raw == "" {
			params := words.Params(func() map[string]gjson.Result { return nil })
			require.True(t, params == "" || gjson.Valid(params), params)
		}
	})
}
