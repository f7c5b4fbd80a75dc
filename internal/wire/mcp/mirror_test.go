package mcp

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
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

func TestAnAnnotatedPropertyMayBeNamedProperties(t *testing.T) {
	root := gjson.Parse(`{"items":{"properties":{"properties":{"type":"string","x-mcp-header":"A"}}}}`).Value()
	_, fault := MirroredParams(root)
	require.Equal(t, "at items.properties.properties is not reached through properties alone", fault)
}
