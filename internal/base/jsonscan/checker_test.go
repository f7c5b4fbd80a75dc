package jsonscan

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestReportsWhatReadersChokeOn(t *testing.T) {
	for input, awkward := range map[string]bool{
		`["\ud83d\ude00"]`: false, `["\\ud800"]`: false, "[1]\r": false, `["\r"]`: false,
		`["\ud800"]`: true, `["\udc00"]`: true, `["\ud800\n"]`: true, `["\ud800\u0041"]`: true, `["\ud800\ud800\udc00"]`: true, "[\r1]": true,
	} {
		c := Check(input)
		require.True(t, c.Complete(), input)
		require.Equal(t, awkward, c.Awkward(), input)
	}
	c := Check(`{"a":[[],[{"[":0}]]}`)
	require.Equal(t, 4, c.Depth())
}

func TestPrefix(t *testing.T) {
	require.Equal(t, 9, Prefix(`{"a":"}"} more`))
	require.Zero(t, Prefix(`{"a":`))
	require.Zero(t, Prefix(`x{}`))
}

// longStrings put each kind of byte at each place in a block.
func longStrings() (seeds []string) {
	for pad := range 90 {
		for _, middle := range []string{`\n`, `\\`, `\\\"`, `\\\\"`, `\/`, `\u00e9`, `\ud800`, `\x`, "\t", "é", `","b":"`} {
			seeds = append(seeds, `{"a":"`+strings.Repeat("x", pad)+middle+strings.Repeat(`y\t`, 40)+`"}`)
		}
	}
	return seeds
}

// FuzzMembers compares with gjson. What is not valid must only not crash.
func FuzzMembers(f *testing.F) {
	for _, seed := range append(longStrings(), `{}`, `[]`, ` { "a" : [1, {"b":"]"}] , "\u0061":-1e3,"c":null } `, `[1 , "a",[[]],true]`, `{"a":1,"b":"cut`, `{"a":}`) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		var got, want []any
		for name, value := range Members(input) {
			got = append(got, name, value)
		}
		elements := slices.Collect(Elements(input))
		if !json.Valid([]byte(input)) {
			return
		}
		switch root := gjson.Parse(input); {
		case root.IsObject():
			for name, value := range root.All() {
				want = append(want, name.Str, value)
			}
			require.Equal(t, want, got)
		case root.IsArray():
			require.True(t, slices.EqualFunc(root.Array(), elements, func(a, b gjson.Result) bool { return a.Raw == b.Raw && a.Str == b.Str }))
		}
	})
}

// FuzzChecker compares with encoding/json, wherever the input is split.
func FuzzChecker(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5e+3,0,true,false,null,"x\n\u00e9"],"b":{}}`, `[01]`, `[1.]`, `[-]`, `[1e]`, `[1,]`, `{"a"}`, `{,}`, `[}`, `[tru]`, `{"a":1}x`,
		`["a long string with a \" quote and a \\ in it"]`, "[\"a long string with a \t tab\"]", `["a long string, né"]`, `["\x"]`, `["\u12g4"]`, `7`, ``, ` [ ] `,
	} {
		for split := range len(seed) + 1 {
			f.Add(seed, uint(split))
		}
	}
	for _, seed := range longStrings() {
		f.Add(seed, uint(len(seed)/3))
	}
	f.Fuzz(func(t *testing.T, input string, split uint) {
		var c Checker
		at := int(split % uint(len(input)+1))
		c.FeedString(input[:at])
		c.FeedString(input[at:])
		trimmed := strings.TrimLeft(input, " \t\r\n")
		container := strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[")
		if c.Depth() < 10_000 { // where encoding/json gives up
			require.Equal(t, container && json.Valid([]byte(input)), c.Complete())
		}
		whole := Check(input)
		require.Equal(t, whole.Awkward(), c.Awkward())
		if c.Complete() {
			require.Equal(t, !strings.ContainsFunc(input, func(r rune) bool { return r > 0x7f }), c.ASCII())
		}
	})
}
