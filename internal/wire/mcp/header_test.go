package mcp

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestEncodeHeader(t *testing.T) {
	for value, want := range map[string]string{
		"a b\tc":    "a b\tc",
		"":          "",
		"café":      "=?base64?Y2Fmw6k=?=",
		" a":        "=?base64?IGE=?=",
		"a\nb":      "=?base64?YQpi?=",
		"=?base64?": "=?base64?PT9iYXNlNjQ/?=",
	} {
		require.Equal(t, want, EncodeHeader(value))
	}
}

func TestDecodeHeader(t *testing.T) {
	tests := []struct {
		field, want string
		ok          bool
	}{
		{field: "plain?=", want: "plain?=", ok: true},
		{field: "=?base64?YQ==?=", want: "a", ok: true},
		{field: "=?base64?YQ==", want: "=?base64?YQ==", ok: true},
		{field: "=?base64?!?=", want: "=?base64?!?="},
	}
	for _, test := range tests {
		got, ok := DecodeHeader(test.field)
		require.Equal(t, test.want, got)
		require.Equal(t, test.ok, ok, test.field)
	}
}

func FuzzHeaderValue(f *testing.F) {
	for _, seed := range []string{"plain", " padded ", "café", "=?base64?YQ==?=", "=?base64?=", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		DecodeHeader(value) // must not panic

		got, ok := DecodeHeader(EncodeHeader(value))
		if utf8.ValidString(value) {
			require.True(t, ok)
			require.Equal(t, value, got)
		}
	})
}
