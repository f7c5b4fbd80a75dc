package text

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInert(t *testing.T) {
	require.Equal(t, `\x1b[2J\n\t\u202eé`, Inert("\x1b[2J\n\t\u202eé"))
	require.Equal(t, `it's "a\b"`, Inert(`it's "a\b"`))
}

func TestClip(t *testing.T) {
	tests := []struct {
		name, given string
		limit       int
		want        string
	}{
		{name: "at the limit", given: "abc", limit: 3, want: "abc"},
		{name: "past the limit", given: "abcd", limit: 3, want: "abc…"},
		{name: "in a character", given: "aéb", limit: 2, want: "a…"},
		{name: "in the first character", given: "€", limit: 2, want: "…"},
		{name: "not UTF-8", given: "a\xffb", limit: 10, want: `a\xffb`},
		{name: "no character starts", given: strings.Repeat("\x80", 9), limit: 6, want: `\x80\x80…`},
	}
	for _, test := range tests {
		require.Equal(t, test.want, Clip(test.given, test.limit), test.name)
	}
}

func TestName(t *testing.T) {
	longest := strings.Repeat("n", 256)
	require.Equal(t, longest, Name(longest))
	require.Equal(t, longest+"…", Name(longest+"n"))
}

func TestExcerpt(t *testing.T) {
	require.Equal(t, "login failed: token=[redacted]", Excerpt("  login failed:\n\ttoken=abc\n"))
	require.Equal(t, strings.Repeat("x", 200)+"…", Excerpt(strings.Repeat("x", 5000)))
}

func TestExcerptScrubsBeforeItCuts(t *testing.T) {
	tokenAcrossTheCut := strings.Repeat("a ", 94) + "ghp_" + strings.Repeat("x", 36)
	require.NotContains(t, Excerpt(tokenAcrossTheCut), "ghp_")
}
