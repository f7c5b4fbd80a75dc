package viewer

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func libraryOf(folder string) *Library {
	return &Library{
		Select: func() (*input.Selection, error) {
			return input.Resolve([]string{folder}, input.Scope{}, func(error) {})
		},
		Options: func() engine.Options { return engine.Options{Redact: &redact.Stage{Purpose: redact.Report}} },
	}
}

// requireAgreement checks that each run, analysed alone, is as it is among all of the input.
func requireAgreement(t *testing.T, folder string) int {
	l := libraryOf(folder)
	runs, err := l.list()
	require.NoError(t, err)
	for _, listed := range runs {
		a, err := l.run(listed.ID, "")
		require.NoError(t, err)
		shown := a.document().Run
		require.Equal(t, []any{listed.Counts, listed.Findings, listed.Tokens}, []any{shown.Counts, shown.Findings, shown.Tokens}, listed.Files)
	}
	return len(runs)
}

func TestAForkIsReadWithItsParent(t *testing.T) {
	dir := t.TempDir()
	const history = `{"timestamp":"2026-01-01T09:00:00Z","type":"session_meta","payload":{"id":"a","timestamp":"2026-01-01T09:00:00Z"}}
{"timestamp":"2026-01-01T09:00:01Z","type":"response_item","payload":{"type":"function_call","name":"shell","arguments":"{}","call_id":"1"}}
{"timestamp":"2026-01-01T09:00:02Z","type":"response_item","payload":{"type":"function_call_output","call_id":"1","output":"one"}}
`
	testkit.Write(t, filepath.Join(dir, "a.jsonl"), history)
	testkit.Write(t, filepath.Join(dir, "b.jsonl"), `{"timestamp":"2026-01-01T10:00:00Z","type":"session_meta","payload":{"id":"b","forked_from_id":"a","timestamp":"2026-01-01T10:00:00Z"}}
`+history+`{"timestamp":"2026-01-01T10:00:01Z","type":"response_item","payload":{"type":"function_call","name":"shell","arguments":"{}","call_id":"2"}}
{"timestamp":"2026-01-01T10:00:02Z","type":"response_item","payload":{"type":"function_call_output","call_id":"2","output":"two"}}
`)
	require.Equal(t, 2, requireAgreement(t, dir))
}

// Two calls in each of two processes are a loop only when they are analysed together, as runs does.
func TestAResumedConversationIsListedWhole(t *testing.T) {
	dir := t.TempDir()
	for process := range 2 {
		script := fmt.Sprintf(`start {"session":"a%d","after":"%[1]ds","client":{"id":"c%[1]d"}}`, process)
		for id := range 2 {
			script += fmt.Sprintf(`
				> {~"id":%d,"method":"tools/call","params":{"name":"search","arguments":{"q":"tea"},"_meta":{"threadId":"t1"}}}
				< {~"id":%[1]d,"result":{"content":[{"type":"text","text":"three shops sell it"}]}}`, id)
		}
		testkit.Write(t, filepath.Join(dir, fmt.Sprint(process, ".jsonl")), testkit.Recording(t, script+"\nend"))
	}

	runs, err := libraryOf(dir).list()

	require.NoError(t, err)
	require.Len(t, runs, 1)
	require.EqualValues(t, 4, runs[0].Calls)
	require.Equal(t, 1, runs[0].Findings)
	require.Equal(t, 1, requireAgreement(t, dir))
}

func TestRunsOfTheCorpusReadAloneAsTogether(t *testing.T) {
	for _, folder := range []string{"transcripts", "captures"} {
		folder = testkit.Path("../shared/corpus/" + folder)
		if _, err := os.Stat(folder); err != nil {
			t.Skip("the corpus is not beside the project")
		}
		require.NotZero(t, requireAgreement(t, folder))
	}
}
