package glob

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCompile(t *testing.T) {
	tests := []struct {
		pattern, name   string
		whole, anywhere bool
	}{
		{pattern: "search", name: "search", whole: true, anywhere: true},
		{pattern: "SEARCH", name: "Search", whole: true, anywhere: true},
		{pattern: "search", name: "web_search_v2", anywhere: true},
		{pattern: "web*", name: "web_search", whole: true, anywhere: true},
		{pattern: "*search", name: "web_search_v2", anywhere: true},
		{pattern: "w*s*2", name: "web_search_v2", whole: true, anywhere: true},
		{pattern: "a*b*c", name: "acb"},
		{pattern: "ab*ba", name: "aba"}, // the pieces may not overlap
		{pattern: "a?c", name: "abc"},
		{pattern: "*", name: "x", whole: true, anywhere: true},
		{pattern: "*", name: ""},
		{pattern: "", name: "x", anywhere: true},
	}
	for _, test := range tests {
		t.Run(test.pattern+" on "+test.name, func(t *testing.T) {
			const whole, anywhere = true, false
			require.Equal(t, test.whole, Compile(test.pattern, whole)(test.name), "as the whole name")
			require.Equal(t, test.anywhere, Compile(test.pattern, anywhere)(test.name), "anywhere")
		})
	}
}

func TestRule(t *testing.T) {
	for pattern, want := range map[string]bool{
		"loop.repeat": true,
		"loop":        true,
		"loop.":       true,
		"loop.*":      true,
		"*.repeat":    true,
		"loo":         false,
		"repeat":      false,
		"loop.cycle":  false,
	} {
		require.Equal(t, want, Rule(pattern)("loop.repeat"), pattern)
	}
}

func TestTool(t *testing.T) {
	tests := []struct {
		pattern, tool string
		want          bool
	}{
		{pattern: "search", tool: "search", want: true},
		{pattern: "web/search", tool: "search", want: true},
		{pattern: "mcp__web__search", tool: "search", want: true},
		{pattern: "web/*", tool: "search", want: true},
		{pattern: "se?r[a-c]h", tool: "search", want: true},
		{pattern: "a*c", tool: "a/b/c", want: true},
		{pattern: "odd[", tool: "odd[", want: true},
		{pattern: "other/search", tool: "search"},
		{pattern: "Search", tool: "search"},
	}
	for _, test := range tests {
		require.Equal(t, test.want, Tool(test.pattern, "web", test.tool), test.pattern)
	}
}

func TestDistance(t *testing.T) {
	tests := []struct {
		word, choice string
		want         int
	}{
		{word: "st", choice: "status", want: 0},
		{word: "statuses", choice: "status", want: 0},
		{word: "s", choice: "status", want: 5},
		{word: "statis", choice: "status", want: 1},
	}
	for _, test := range tests {
		require.Equal(t, test.want, Distance(test.word, test.choice), test.word)
	}
}

func TestNearest(t *testing.T) {
	choices := []string{"server", "status", "tool"}
	require.Equal(t, "status", Nearest("stauts", choices))
	require.Equal(t, "tool", Nearest("tools", choices))
	require.Equal(t, "ab", Nearest("ax", []string{"ab", "ac"}), "the first wins a tie")
}
