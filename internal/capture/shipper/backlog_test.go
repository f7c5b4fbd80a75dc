package shipper

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestABacklogResumesAtItsCursor(t *testing.T) {
	testkit.Home(t)
	entries := record(t, "> one\n> two\nend")
	session := entries[0].Session
	session.File = filepath.Join(t.TempDir(), "run.jsonl")
	testkit.Write(t, session.File, "")
	c := startCollector(t, nil)
	s, _ := newShipper(t, c.url, Access{})

	// ship is one run of `mcpotel send`, on the recording's first n frames.
	ship := func(n int) (sent int64) {
		backlog := Backlog{Shipper: s, Resume: true}
		require.NoError(t, backlog.Ship(t.Context(), slices.Clone(entries[:n])))
		return backlog.Frames
	}

	require.Equal(t, int64(2), ship(2))
	require.Equal(t, []Cursor{{Version: 1, Session: session.ID, File: session.File, Collector: c.url, Seq: 2}}, s.Waiting())

	require.Equal(t, int64(2), ship(4))
	require.Empty(t, s.Waiting())

	require.Zero(t, ship(4))
	require.Equal(t, linesOf(entries), c.lines())
}

func TestABacklogThatFailsMovesNoCursor(t *testing.T) {
	testkit.Home(t)
	c := startCollector(t, func(request) int { return http.StatusServiceUnavailable })
	s, _ := newShipper(t, c.url, Access{})

	backlog := Backlog{Shipper: s, Patience: time.Nanosecond}
	require.ErrorContains(t, backlog.Ship(t.Context(), record(t, "end")), "503")
	require.Zero(t, backlog.Frames)
	require.Empty(t, Cursors())
}

func TestWhichCursorsAreWaiting(t *testing.T) {
	testkit.Home(t)
	s, _ := newShipper(t, "http://c.test", Access{})
	file := filepath.Join(t.TempDir(), "run.jsonl")
	testkit.Write(t, file, "")

	waiting := Cursor{Version: 1, Session: "waiting", File: file, Collector: s.Collector}
	for _, c := range []Cursor{
		waiting,
		{Session: "done", File: file, Collector: s.Collector, Done: true},
		{Session: "deleted", File: file + ".gone", Collector: s.Collector},
		{Session: "elsewhere", File: file, Collector: "http://other.test"},
	} {
		require.NoError(t, c.save())
	}
	dir, err := home.CursorsDir()
	require.NoError(t, err)
	testkit.Write(t, filepath.Join(dir, "damaged"+cursorSuffix(s.Collector)), "{")
	copied := filepath.Join(dir, "copied"+cursorSuffix(s.Collector))
	require.NoError(t, os.WriteFile(copied, []byte(testkit.Read(filepath.Join(dir, waiting.fileName()))), 0o600))

	require.Equal(t, []Cursor{waiting}, s.Waiting())
	require.Len(t, Cursors(), 4)

	waiting.Remove()
	require.Empty(t, s.Waiting())
}
