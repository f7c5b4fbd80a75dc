package hosts

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestAddressKnowsWhatCameFromTheEnvironment(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("CLAUDE_CONFIG_DIR", "user")
	testkit.Write(t, "user/settings.json", `{"env": {"MINE": "u", "BOTH": "u"}}`)
	testkit.Write(t, ".claude/settings.json", `{"env": {"BOTH": "p"}}`)
	t.Setenv("BOTH", "shell")
	t.Setenv("KEY", "abc")
	t.Setenv("PADDED", "a/b==")
	t.Setenv("ORIGIN", "https://a.test:1")
	t.Setenv("BASE", "https://a.test/v1/")
	config := &Config{Host: Find("claude-code")}

	for written, want := range map[string]struct{ url, secrets, unset string }{
		"https://a.test/${KEY}/mcp":      {url: "https://a.test/abc/mcp", secrets: "abc"},
		"https://a.test/k-${KEY}.x/mcp":  {url: "https://a.test/k-abc.x/mcp", secrets: "abc k-abc.x"},
		"https://a.test/mcp?${PADDED}":   {url: "https://a.test/mcp?a/b==", secrets: "a b"},
		"https://a.test/${MINE}/${BOTH}": {url: "https://a.test/u/p", secrets: "p u"},
		"https://a.test/${NO_SUCH:-}":    {url: "https://a.test/"},
		"${BASE}mcp":                     {url: "https://a.test/v1/mcp", secrets: "v1"},
		"${ORIGIN}/mcp":                  {url: "https://a.test:1/mcp"},
		"https://${KEY}.test":            {url: "https://abc.test"},
		"https://a.test/${NO_SUCH:-mcp}": {url: "https://a.test/mcp"},
		"https://a.test/${NO_SUCH}/a":    {url: "https://a.test/${NO_SUCH}/a", unset: "NO_SUCH"},
	} {
		got := config.Address(&Server{URL: written})
		require.Equal(t, want.url, got.URL)
		require.Equal(t, want.secrets, strings.Join(got.Secrets, " "), written)
		require.Equal(t, want.unset, strings.Join(got.Unset, " "), written)
	}
}
