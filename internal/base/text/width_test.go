package text

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPadGoesByDisplayWidth(t *testing.T) {
	for given, want := range map[string]string{
		"ab":       "ab    ",
		"検索":       "検索  ",
		"e\u0301":  "e\u0301     ",
		"too long": "too long",
	} {
		require.Equal(t, want, Pad(given, 6))
	}
}
