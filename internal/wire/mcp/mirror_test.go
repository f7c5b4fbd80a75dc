package mcp

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzHeaderValue(f *testing.F) {
	for _, seed := range []string{"plain", " padded ", "café", "=?base64?YQ==?=", "=?base64?=", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		DecodeHeader(value)
		if got, ok := DecodeHeader(EncodeHeader(value)); utf8.ValidString(value) {
			require.True(t, ok)
			require.Equal(t, value, got)
		}
	})
}
