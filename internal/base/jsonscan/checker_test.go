package jsonscan

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
)

func TestAwkward(t *testing.T) {
	for input, want := range map[string]bool{
		`["\ud83d\ude00"]`: false,
		`["\uD83D\uDE00"]`: false,
		`["\\ud800"]`:      false,
		"[1]\r":            false,
		`["\r"]`:           false,

		`["\ud800"]`:             true,
		`["\udc00"]`:             true,
		`["\ud800\n"]`:           true,
		`["\ud800\u0041"]`:       true,
		`["\ud800\ud800\udc00"]`: true,
		"[\r1]":                  true,
	} {
		c := Check(input)
		require.True(t, c.Complete(), input)
		require.Equal(t, want, c.TripsReaders(), input)
	}
}

func TestDepth(t *testing.T) {
	c := Check(`{"a":[[],[{"[":0}]]}`)
	require.Equal(t, 4, c.Depth())
}

func TestUnfinishedIsNotFailed(t *testing.T) {
	for input, wantFailed := range map[string]bool{
		``:        false,
		`{"a":tr`: false,
		`["\u00`:  false,
		`[1e`:     false,
		`"a"`:     true,
		`{"a":tx`: true,
		`[] []`:   true,
	} {
		c := Check(input)
		require.False(t, c.Complete(), input)
		require.Equal(t, wantFailed, c.Failed(), input)
	}
}

func TestResetForgetsAll(t *testing.T) {
	c := Check("[[\n\"é\"x")
	c.Reset()
	c.Feed([]byte(`{}`))

	require.True(t, c.Complete())
	require.True(t, c.ASCII())
	require.False(t, c.TripsReaders())
	require.Equal(t, 1, c.Depth())
}

func TestPrefix(t *testing.T) {
	require.Equal(t, 9, Prefix(`{"a":"}"} more`))
	require.Zero(t, Prefix(`{"a":`))
	require.Zero(t, Prefix(`x{}`))
}

// longStrings are objects that put each kind of byte at each place in a block.
func longStrings() []string {
	middles := []string{`\n`, `\\`, `\\\"`, `\\\\"`, `\/`, `\u00e9`, `\ud800`, `\x`, "\t", "é", `","b":"`}
	var objects []string
	for pad := range 90 {
		for _, middle := range middles {
			objects = append(objects, `{"a":"`+strings.Repeat("x", pad)+middle+strings.Repeat(`y\t`, 40)+`"}`)
		}
	}
	return objects
}

// FuzzChecker compares with encoding/json, wherever the input is split.
func FuzzChecker(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5e+3,0,true,false,null,"x\n\u00e9"],"b":{}}`, ` [ ] `,
		`[01]`, `[1.]`, `[-]`, `[1e]`, `[1,]`, `{"a"}`, `{,}`, `[}`, `[tru]`, `{"a":1}x`, `7`, ``,
		`["a long string with a \" quote and a \\ in it"]`,
		"[\"a long string with a \t tab\"]",
		`["a long string, né"]`,
		`["\x"]`, `["\u12g4"]`,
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

		const depthLimitOfEncodingJSON = 10_000
		if c.Depth() < depthLimitOfEncodingJSON {
			trimmed := strings.TrimLeft(input, " \t\r\n")
			isContainer := strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[")
			require.Equal(t, isContainer && json.Valid([]byte(input)), c.Complete())
		}

		unsplit := Check(input)
		require.Equal(t, unsplit.TripsReaders(), c.TripsReaders())

		if c.Complete() {
			isASCII := !strings.ContainsFunc(input, func(r rune) bool { return r > unicode.MaxASCII })
			require.Equal(t, isASCII, c.ASCII())
		}
	})
}
