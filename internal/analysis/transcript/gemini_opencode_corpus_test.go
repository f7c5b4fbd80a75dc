package transcript_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/base/follow"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// inCorpus is the path of something among the real samples, without which the test is skipped.
func inCorpus(t *testing.T, name string) string {
	path := testkit.Path("../shared/corpus/" + name)
	if _, err := os.Stat(path); err != nil {
		t.Skip("the corpus is not beside the project")
	}
	return path
}

// readPath reads the transcripts in a file or a folder.
func readPath(t *testing.T, path string) collected {
	f := newFollower(t, path, transcript.FollowOptions{Options: follow.Options{Once: true}})
	require.NoError(t, f.Run(t.Context(), time.Hour))
	require.Empty(t, f.warned)
	return f.got
}

func tokensIn(usage gjson.Result) run.Tokens {
	return run.Tokens{
		Input:      usage.Get("input").Int(),
		Output:     usage.Get("output").Int(),
		CacheRead:  usage.Get("cache_read").Int(),
		CacheWrite: usage.Get("cache_write").Int(),
	}
}

func TestPublishedGeminiAndOpencodeTranscripts(t *testing.T) {
	dir := inCorpus(t, "more-transcripts")
	for name, want := range gjson.Parse(testkit.Read(filepath.Join(dir, "expected.json"))).Map() {
		if !strings.HasPrefix(name, "gemini-cli/") && !strings.HasPrefix(name, "opencode/") {
			continue
		}
		got := readPath(t, filepath.Join(dir, name))
		require.Equal(t, tokensIn(want.Get("tokens")), got.tokens(), name)

		calls := got.ofKind(attr.KindCall)
		require.Len(t, calls, int(want.Get("tool_calls").Int()), name)
		failed := slices.DeleteFunc(calls, func(c call.Span) bool { return !c.Failed() })
		require.Len(t, failed, int(want.Get("error_results").Int()+want.Get("unflagged_nonzero_exits").Int()), name)
	}
}

func TestGeminiAndOpencodeAgreeWithTheirModelAndTheWire(t *testing.T) {
	for name, test := range map[string]struct {
		// unwritten are the numbers of the responses that the host leaves out.
		unwritten []int64
		// stopped counts the calls of those that a notice tells of.
		stopped int
	}{
		"gemini/healthy":   {},
		"gemini/subagent":  {},
		"gemini/loop":      {unwritten: []int64{5, 6}, stopped: 1},
		"opencode/healthy": {unwritten: []int64{1}},
		"opencode/loop":    {unwritten: []int64{1}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := inCorpus(t, "hosts/"+name)
			var tokens run.Tokens
			calls := test.stopped
			for line := range strings.Lines(testkit.Read(filepath.Join(dir, "served.jsonl"))) {
				if served := gjson.Parse(line); !slices.Contains(test.unwritten, served.Get("n").Int()) {
					tokens = tokens.Plus(tokensIn(served.Get("usage")))
					calls += len(served.Get("calls").Array())
				}
			}

			got := readPath(t, filepath.Join(dir, "transcripts"))
			require.Equal(t, tokens, got.tokens())
			require.Len(t, got.calls(), calls)
			for _, span := range got {
				require.Equal(t, got[0].RunID(), span.RunID())
			}
			for _, recording := range testkit.ReadAll(filepath.Join(dir, "wire")) {
				requireRequestsWithinCalls(t, recording, got.ofKind(attr.KindCall))
			}
		})
	}
}

// requireRequestsWithinCalls checks that each request in a recording was made during exactly one call like it.
func requireRequestsWithinCalls(t *testing.T, recording string, calls collected) {
	server := gjson.Get(recording, "label").Str
	for line := range strings.Lines(recording) {
		request := gjson.Get(line, "message")
		if request.Get("method").Str != "tools/call" {
			continue
		}
		at := gjson.Get(line, "time").Time()
		isOther := func(c call.Span) bool {
			isAlike := c.Server() == server && c.Tool() == request.Get("params.name").Str &&
				c.Arguments() == request.Get("params.arguments").Raw
			return !isAlike || at.Before(c.Start()) || at.After(c.End())
		}
		require.Len(t, slices.DeleteFunc(slices.Clone(calls), isOther), 1, line)
	}
}
