package jsonlexporter

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

func open(t *testing.T, dir string) *jsonlExporter {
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
		random, dir := rand.New(rand.NewPCG(seed, 1)), t.TempDir()
		e := open(t, dir)
		for range 12 {
			from := random.IntN(len(entries))
			send(t, e, entries[from:min(len(entries), from+1+random.IntN(8))])
			if random.IntN(4) == 0 {
				crash(e)
				e = open(t, dir)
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
	text := testkit.Recording(t, testkit.Calls(1, 5)+"end")
	entries := testkit.Entries(t, text)
	for size := 0; size < len(text); size += 7 {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, recording.FileName(testkit.Epoch, "files", entries[0].Session.ID)), []byte(text[:size]), 0o600))
		send(t, open(t, dir), entries)
		require.Equal(t, []string{text}, testkit.ReadAll(dir), "torn at %d", size)
	}
}

func TestKeepsUnknownMembersAndStartsEveryFile(t *testing.T) {
	start := testkit.Recording(t, "start")
	later := `{"kind":"future","seq":9, "session":"00000000000000a1","time":"2026-01-01T09:00:00Z","new":1.0}` + "\n"
	dir := t.TempDir()
	e := open(t, dir)
	send(t, e, testkit.Entries(t, start+"junk\n"+later)[1:])
	require.Equal(t, []string{start + later}, testkit.ReadAll(dir))
	require.NoError(t, e.shutdown(t.Context()))
}

func TestDoesNotAcknowledgeWhatItCannotWrite(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.WriteFile(dir, nil, 0o600))
	text := testkit.Recording(t, "end")
	e := open(t, dir)
	require.Error(t, e.consume(t.Context(), framespan.Encode(testkit.Entries(t, text))))

	require.NoError(t, os.Remove(dir))
	send(t, e, testkit.Entries(t, text))
	require.Equal(t, []string{text}, testkit.ReadAll(dir))
}
