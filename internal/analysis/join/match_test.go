package join_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

// sent is a call of Gemini CLI, which sends no id, at a second of the process p1.
func sent(second float64, edit ...func(*toolCall)) toolCall {
	c := toolCall{client: "gemini-cli-mcp-client", process: "p1", at: time.Duration(second * float64(time.Second))}
	for _, apply := range edit {
		apply(&c)
	}
	return c
}

// told is a call in a transcript of Gemini CLI, which lasts for half a second. Its id is its conversation.
func told(conversation string, second float64, edit ...func(*toolCall)) toolCall {
	c := sent(second)
	c.client = "gemini-cli"
	c.process = ""
	c.conversation = conversation
	c.id = conversation
	c.lasts = time.Second / 2
	for _, apply := range edit {
		apply(&c)
	}
	return c
}

func TestCallsWithoutIDs(t *testing.T) {
	byOtherProcess := func(c *toolCall) { c.process = "p2" }
	withArguments := func(c *toolCall) { c.arguments = `{"a":1}` }
	inFolder := func(dir string) func(*toolCall) { return func(c *toolCall) { c.dir = dir } }
	named := func(server, tool string) func(*toolCall) {
		return func(c *toolCall) {
			c.server = server
			c.tool = tool
		}
	}

	// want has, for each call on the wire, its conversation, "-" for none, or "?" if that is ambiguous.
	tests := map[string]struct {
		onWire, inTranscript []toolCall
		want                 string
	}{
		"while it was open":    {[]toolCall{sent(1.2)}, []toolCall{told("A", 1)}, "A"},
		"just ahead of that":   {[]toolCall{sent(0.7)}, []toolCall{told("A", 1)}, "A"},
		"at another time":      {[]toolCall{sent(9)}, []toolCall{told("A", 1)}, "-"},
		"with other arguments": {[]toolCall{sent(1, withArguments)}, []toolCall{told("A", 1)}, "-"},
		"by another host": {
			[]toolCall{sent(1, func(c *toolCall) { c.client = "opencode" })}, []toolCall{told("A", 1)}, "-",
		},
		"by no known host": {
			[]toolCall{sent(1, func(c *toolCall) { c.client = "my-agent" })}, []toolCall{told("A", 1)}, "-",
		},
		"a name split in the wrong place": {
			[]toolCall{sent(1, named("my_docs", "find"))}, []toolCall{told("A", 1, named("my", "docs_find"))}, "A",
		},
		"one tool on two servers": {
			[]toolCall{sent(1, named("b", "find")), sent(1.1, named("a", "find"))},
			[]toolCall{
				told("A", 1, named("a", "find"), func(c *toolCall) { c.id = "of-a" }),
				told("A", 1, named("b", "find"), func(c *toolCall) { c.id = "of-b" }),
			},
			"of-b of-a",
		},
		"arguments that the host changed": {
			[]toolCall{sent(1), sent(5, withArguments)}, []toolCall{told("A", 1), told("A", 5)}, "A A",
		},
		"a second conversation in the process": {
			[]toolCall{sent(1), sent(5)}, []toolCall{told("A", 1), told("B", 5)}, "A B",
		},

		"two conversations at once": {[]toolCall{sent(1.2)}, []toolCall{told("A", 1), told("B", 1.1)}, "?"},
		"only one of them open":     {[]toolCall{sent(1.2)}, []toolCall{told("A", 1), told("B", 1.3)}, "A"},
		"one of them in this folder": {
			[]toolCall{sent(1)}, []toolCall{told("A", 1, inFolder("/other")), told("B", 1, inFolder("/app"))}, "B",
		},
		"a later call tells": {
			[]toolCall{sent(1.1), sent(1.2, byOtherProcess), sent(5), sent(8, byOtherProcess)},
			[]toolCall{told("A", 1), told("B", 1), told("B", 5), told("A", 8)},
			"B A B A",
		},
		"two processes for one call": {
			[]toolCall{sent(1.1), sent(1.2, byOtherProcess)}, []toolCall{told("A", 1)}, "? ?",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			joined, rest := joinBoth(batchOf(wire, test.onWire...), batchOf(transcript, test.inTranscript...))

			all := slices.Concat(joined, rest)
			all = slices.DeleteFunc(all, func(c call.Span) bool { return c.Session() != wire })
			slices.SortFunc(all, func(a, b call.Span) int { return a.Start().Compare(b.Start()) })
			var got []string
			for _, c := range all {
				verdict := cmp.Or(c.ToolCallID(), "-")
				for f := range finding.Of(c) {
					require.Equal(t, "capture.ambiguous", f.Rule)
					verdict = "?"
				}
				got = append(got, verdict)
			}
			require.Equal(t, test.want, strings.Join(got, " "))
		})
	}
}

func TestAnAmbiguousCallIsNotSaidToBeLost(t *testing.T) {
	joined, _ := joinBoth(
		batchOf(wire, sent(1), sent(5), sent(9)),
		batchOf(transcript, told("A", 1), told("B", 5), told("A", 9), told("B", 9)))
	for _, c := range joined {
		require.Empty(t, c.WorstRule())
	}
}

func TestAnIDThatTwoThreadsShare(t *testing.T) {
	joined, rest := joinBoth(
		batchOf(wire, toolCall{id: "call_1", client: "codex-mcp-client", conversation: "mine"}),
		batchOf(transcript, toolCall{id: "call_1", conversation: "other"}, toolCall{id: "call_1", conversation: "mine"}))

	require.Empty(t, rest)
	require.Equal(t, transcript, joined[0].Session())
	require.Equal(t, wire, joined[1].Session())
}
