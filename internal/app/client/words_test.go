package client

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestParams(t *testing.T) {
	tool := gjson.Parse(`{"inputSchema":{"properties":{
		"text":  {"type":"string"},
		"maybe": {"anyOf":[{"type":"string"},{"type":"null"}]},
		"size":  {"enum":["1","2"]},
		"limit": {"type":"integer"}}}}`)

	for typed, test := range map[string]struct {
		want        string
		needsSchema bool
	}{
		"ping":                          {want: ""},
		"tools/list cursor=2 n=2":       {want: `{"cursor":"2","n":2}`},
		"tools/call 7":                  {want: `{"name":"7","arguments":{}}`},
		"tools/call name=find":          {want: `{"name":"find"}`},
		"tools/call find text=a=b":      {want: `{"name":"find","arguments":{"text":"a=b"}}`},
		"tools/call find text:=42":      {want: `{"name":"find","arguments":{"text":42}}`},
		`tools/call find {"a":1} a=b`:   {want: `{"name":"find","arguments":{"a":"b"}}`},
		"prompts/get plan days=3 n:=3":  {want: `{"name":"plan","arguments":{"days":"3","n":3}}`},
		"resources/read file:///a?b=c":  {want: `{"uri":"file:///a?b=c"}`},
		"tasks/get 12 verbose=true":     {want: `{"taskId":"12","verbose":true}`},
		"logging/setLevel debug":        {want: `{"level":"debug"}`},
		"tools/call unlisted text=true": {want: `{"name":"unlisted","arguments":{"text":true}}`, needsSchema: true},
		"tools/call find text=1 maybe=1 size=1 limit=1": {
			want: `{"name":"find","arguments":{"text":"1","maybe":"1","size":"1","limit":1}}`, needsSchema: true,
		},
	} {
		t.Run(typed, func(t *testing.T) {
			words, err := ReadWords(strings.Fields(typed))
			require.NoError(t, err)

			listed := false
			params := words.Params(func() map[string]gjson.Result {
				listed = true
				return map[string]gjson.Result{"find": tool}
			})
			require.Equal(t, test.want, params)
			require.Equal(t, test.needsSchema, listed)
		})
	}
}

func TestRawWordsKeepTheirBytes(t *testing.T) {
	words, err := ReadWords([]string{` [{"id":1.0, "method":"ping"}] `})
	require.NoError(t, err)
	require.Equal(t, `[{"id":1.0, "method":"ping"}]`, words.Raw)
}

func TestWordsThatAreRefused(t *testing.T) {
	for typed, want := range map[string]string{
		`{"method":`:           "this is not valid JSON",
		`{"a":1}`:              "this is no JSON-RPC message",
		`{} {}`:                "raw JSON-RPC is one argument",
		"tools/call a=1":       "tools/call needs its name: mcpotel call tools/call NAME …",
		"tools/call find b":    `"b" is not NAME=VALUE`,
		"ping =1":              `"=1" is not NAME=VALUE`,
		"tools/call find a:=b": "the value of a is not valid JSON; for text, write a=…",
		"tools/call find {a}":  "does the shell need quotes around it?",
	} {
		_, err := ReadWords(strings.Fields(typed))
		require.ErrorContains(t, err, want, typed)
	}
}

// FuzzWords checks that whatever is accepted makes valid JSON.
func FuzzWords(f *testing.F) {
	f.Add("tools/call read path=/a n:=1")
	f.Add(`tools/call read {"a":[1]} b=`)
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)
	f.Add("resources/read file:///a")
	f.Add("ping a.b=\xff")

	f.Fuzz(func(t *testing.T, typed string) {
		words, err := ReadWords(strings.Split(typed, " "))
		if err != nil || words.Raw != "" {
			return
		}
		params := words.Params(func() map[string]gjson.Result { return nil })
		require.True(t, params == "" || gjson.Valid(params), params)
	})
}
