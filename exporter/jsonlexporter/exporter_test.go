package jsonlexporter

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// newTestExporter holds only one file open, so that two sessions take turns.
func newTestExporter(t *testing.T, dir string) *jsonlExporter {
	e, err := newExporter(&Config{Directory: dir, MaxOpenFiles: 1}, zap.NewNop())
	require.NoError(t, err)
	return e
}

func send(t *testing.T, e *jsonlExporter, entries []recording.Entry) {
	require.NoError(t, e.consume(t.Context(), framespan.Encode(entries)))
}

// crash lets go of the files as a killed process would.
func crash(e *jsonlExporter) {
	for _, f := range e.open.Values() {
		_ = f.file.Close()
	}
}

func TestOutputIsTheRecordingHoweverFramesArrive(t *testing.T) {
	script := testkit.Calls(10, 5) + `< "\xff"` + "\n! log\nend\n"
	both := testkit.Recording(t, script+"start\n"+script)
	entries := testkit.Entries(t, both)

	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 1))
		dir := t.TempDir()
		e := newTestExporter(t, dir)

		// Runs of frames come in any order and any number of times, and the collector may die between them.
		for range 12 {
			from := random.IntN(len(entries))
			to := min(len(entries), from+1+random.IntN(8))
			send(t, e, entries[from:to])
			if random.IntN(4) == 0 {
				crash(e)
				e = newTestExporter(t, dir)
			}
		}
		send(t, e, entries)

		files := testkit.ReadAll(dir)
		require.Len(t, files, 2)
		require.Equal(t, both, files[0]+files[1], "seed %d", seed)
		require.NoError(t, e.shutdown(t.Context()))
	}
}

func TestFindsItsPlaceAfterATornWrite(t *testing.T) {
	content := testkit.Recording(t, testkit.Calls(1, 5)+"end")
	entries := testkit.Entries(t, content)
	name := recording.FileName(testkit.Epoch, "files", entries[0].Session.ID)

	for size := 0; size < len(content); size += 7 {
		dir := t.TempDir()
		testkit.Write(t, filepath.Join(dir, name), content[:size])
		send(t, newTestExporter(t, dir), entries)
		require.Equal(t, []string{content}, testkit.ReadAll(dir), "torn at %d", size)
	}
}

func TestKeepsUnknownMembersAndStartsEveryFile(t *testing.T) {
	start := testkit.Recording(t, "start")
	later := `{"kind":"future","seq":9, "session":"00000000000000a1","time":"2026-01-01T09:00:00Z","new":1.0}` + "\n"
	dir := t.TempDir()
	e := newTestExporter(t, dir)
	send(t, e, testkit.Entries(t, start+"junk\n"+later)[1:])
	require.Equal(t, []string{start + later}, testkit.ReadAll(dir))
	require.NoError(t, e.shutdown(t.Context()))
}

func TestDoesNotAcknowledgeWhatItCannotWrite(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.WriteFile(dir, nil, 0o600))
	content := testkit.Recording(t, "end")
	e := newTestExporter(t, dir)
	require.Error(t, e.consume(t.Context(), framespan.Encode(testkit.Entries(t, content))))

	require.NoError(t, os.Remove(dir))
	send(t, e, testkit.Entries(t, content))
	require.Equal(t, []string{content}, testkit.ReadAll(dir))
}

func TestSortsAFileWhenItsGapsCloseOrItDoes(t *testing.T) {
	content := testkit.Recording(t, "! a\n! b\n! c\n! d")
	entries := testkit.Entries(t, content)
	lines := strings.SplitAfter(content, "\n")

	// Frames are given by their index. The start, which is 0, comes with each.
	for name, test := range map[string]struct{ sent, whileOpen, afterShutdown []int }{
		"in order":           {sent: []int{1, 2, 2}, whileOpen: []int{0, 1, 2}, afterShutdown: []int{0, 1, 2}},
		"a gap that closes":  {sent: []int{3, 1, 2}, whileOpen: []int{0, 1, 2, 3}, afterShutdown: []int{0, 1, 2, 3}},
		"a gap that remains": {sent: []int{4, 1}, whileOpen: []int{0, 4, 1}, afterShutdown: []int{0, 1, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			requireFile := func(indexes []int) {
				want := ""
				for _, i := range indexes {
					want += lines[i]
				}
				require.Equal(t, []string{want}, testkit.ReadAll(dir))
			}

			e := newTestExporter(t, dir)
			for _, i := range test.sent {
				send(t, e, entries[i:i+1])
			}
			requireFile(test.whileOpen)
			require.NoError(t, e.shutdown(t.Context()))
			requireFile(test.afterShutdown)
		})
	}
}

func TestDropsAMalformedSpanAndWritesTheRest(t *testing.T) {
	content := testkit.Recording(t, "! a\n! b")
	td := framespan.Encode(testkit.Entries(t, content)[:3])
	td.ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(1).Attributes().PutStr(attr.FrameLine, "junk")

	dir := t.TempDir()
	core, logs := observer.New(zap.WarnLevel)
	e, err := newExporter(&Config{Directory: dir, MaxOpenFiles: 1}, zap.New(core))
	require.NoError(t, err)
	require.NoError(t, e.consume(t.Context(), td))
	require.NoError(t, e.shutdown(t.Context()))

	lines := strings.SplitAfter(content, "\n")
	require.Equal(t, []string{lines[0] + lines[2]}, testkit.ReadAll(dir))
	require.Equal(t, 1, logs.FilterMessage("Dropped a malformed frame span").Len())
}

func TestValidate(t *testing.T) {
	require.NoError(t, (&Config{Directory: "d", MaxOpenFiles: 1}).Validate())
	require.EqualError(t, (&Config{MaxOpenFiles: 1}).Validate(), "directory is required")
	require.EqualError(t, (&Config{Directory: "d"}).Validate(), "max_open_files must be positive")
}
