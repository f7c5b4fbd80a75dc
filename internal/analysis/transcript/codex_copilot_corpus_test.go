package transcript_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

func (c collected) failures() int {
	return len(slices.DeleteFunc(c.ofKind(attr.KindCall), func(c call.Span) bool { return !c.Failed() }))
}

func TestPublishedCopilotTranscripts(t *testing.T) {
	dir := inCorpus(t, "more-transcripts")
	expected := gjson.Parse(testkit.Read(filepath.Join(dir, "expected.json"))).Map()
	for _, name := range []string{"copilot-cli/failed-command.jsonl", "copilot-cli/subagent.jsonl"} {
		want := expected[name]
		got := readPath(t, filepath.Join(dir, name))
		require.Equal(t, tokensIn(want.Get("tokens")), got.tokens(), name)
		require.Len(t, got.calls(), int(want.Get("tool_calls").Int()), name)
		require.EqualValues(t, want.Get("error_results").Int()+want.Get("unflagged_nonzero_exits").Int(), got.failures())
	}
}

func TestCodexAndCopilotAgreeWithTheirModelAndTheWire(t *testing.T) {
	for name, want := range map[string]struct{ calls, failures int }{
		"codex/healthy":        {calls: 5},
		"codex/editloop":       {calls: 8},
		"codex/loop":           {calls: 6, failures: 6},
		"codex/subagent":       {calls: 8, failures: 4},
		"codex/plain/healthy":  {calls: 5},
		"codex/plain/loop":     {calls: 6, failures: 6},
		"codex/plain/subagent": {calls: 8, failures: 4},
		"copilot/healthy":      {calls: 5},
		"copilot/loop":         {calls: 6, failures: 6},
		"copilot/subagent":     {calls: 7, failures: 4},
	} {
		t.Run(name, func(t *testing.T) {
			dir := inCorpus(t, "hosts/"+name)
			var served run.Tokens
			for line := range strings.Lines(testkit.Read(filepath.Join(dir, "served.jsonl"))) {
				served = served.Plus(tokensIn(gjson.Get(line, "usage")))
			}

			got := readPath(t, filepath.Join(dir, "transcripts"))
			require.Equal(t, served, got.tokens())
			require.Len(t, got.calls(), want.calls)
			require.Equal(t, want.failures, got.failures())
			for _, span := range got {
				require.Equal(t, got[0].RunID(), span.RunID())
			}
			for _, recording := range testkit.ReadAll(filepath.Join(dir, "wire")) {
				requireRequestsWithinCalls(t, recording, got.ofKind(attr.KindCall))
			}
		})
	}
}
