package text

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWireTextStaysText(t *testing.T) {
	require.Equal(t, `\x1b[2J\n\t\u202eé`, Inert("\x1b[2J\n\t\u202eé"))
	require.Equal(t, `a\xffb`, Clip("a\xffb", 10))
	require.Equal(t, "a…", Clip("aéb", 2))
}

func TestExcerptScrubsBeforeItCuts(t *testing.T) {
	require.NotContains(t, Excerpt(strings.Repeat("a ", 94)+"ghp_"+strings.Repeat("x", 36)), "ghp_")
}

func TestUnits(t *testing.T) {
	require.Equal(t, []string{"545µs", "1.2ms", "123ms", "1.2s", "1m4s", "1.5 KiB", "32 MiB"}, []string{
		Duration(545400), Duration(1234567), Duration(123456789), Duration(1234567890), Duration(64400 * time.Millisecond), Size(1536), Size(32 << 20),
	})
}
