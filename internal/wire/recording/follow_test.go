package recording_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/base/follow"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// follower keeps what a recording.Follower delivers and warns of.
type follower struct {
	*recording.Follower
	t      *testing.T
	got    []recording.Entry
	refuse error
	warned []error
}

func newFollower(t *testing.T, path string) *follower {
	f := &follower{t: t}
	opts := follow.Options{
		Paths: []string{path},
		Warn:  func(err error) { f.warned = append(f.warned, err) },
	}
	f.Follower = recording.NewFollower(opts, func(batch []recording.Entry) error {
		if f.refuse == nil {
			f.got = append(f.got, batch...)
		}
		return f.refuse
	})
	return f
}

// news polls, and returns the lines that this delivered.
func (f *follower) news() string {
	f.got = nil
	require.NoError(f.t, f.Poll(f.t.Context()))
	return readLines(f.got)
}

// marks is a store in memory.
type marks map[string]recording.Mark

func (m marks) Load(path string) recording.Mark       { return m[path] }
func (m marks) Save(path string, mark recording.Mark) { m[path] = mark }

func TestFollowerWaitsForWholeLinesAndNoticesTheShimGo(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "later")
	f := newFollower(t, dir)
	require.Empty(t, f.news())

	file, err := recording.OpenAppend(filepath.Join(dir, "a.jsonl"))
	require.NoError(t, err)
	text := testkit.Recording(t, testkit.Calls(3, 10))
	var got string
	for _, b := range []byte(text + `{"torn`) {
		_, err := file.Write([]byte{b})
		require.NoError(t, err)
		got += f.news()
	}
	require.Equal(t, text, got)

	require.NoError(t, file.Close())
	require.Equal(t, "unreadable\nabandoned\n", f.news())
	require.Empty(t, f.news())
	require.Empty(t, f.warned)
}

func TestFollowerNoticesTheShimGoJustAfterItsFileWasReplaced(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.jsonl")
	f := newFollower(t, dir)
	file, err := recording.OpenAppend(path)
	require.NoError(t, err)
	_, err = file.WriteString(testkit.Recording(t, testkit.Calls(3, 10)))
	require.NoError(t, err)
	require.NotEmpty(t, f.news())

	require.NoError(t, file.Close())
	trimmed := testkit.Recording(t, "! one")
	testkit.Write(t, path, trimmed)

	require.Equal(t, trimmed+"abandoned\n", f.news())
}

func TestFollowerRetriesAndRereads(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.jsonl")
	text := testkit.Recording(t, "! one")
	testkit.Write(t, path, text)
	testkit.Write(t, filepath.Join(dir, "notes.txt"), "hello\n")

	f := newFollower(t, dir)
	f.refuse = errors.New("full")
	require.Empty(t, f.news()+f.news())
	f.refuse = nil
	require.Equal(t, text, f.news(), "a fresh copy may still grow")
	require.Len(t, f.warned, 2)

	old := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(path, old, old))
	require.Equal(t, "abandoned\n", f.news())

	other := strings.ReplaceAll(testkit.Recording(t, "! two\nend"), "00a1", "00b2")
	testkit.Write(t, path, other)
	require.Equal(t, other, f.news())
}

func TestFollowerWithOnceEndsOpenSessions(t *testing.T) {
	dir := t.TempDir()
	text := testkit.Recording(t, "! one")
	testkit.Write(t, filepath.Join(dir, "a.jsonl"), text)
	testkit.Write(t, filepath.Join(dir, "empty.jsonl"), "")

	var got []recording.Entry
	opts := follow.Options{Paths: []string{dir}, Once: true, Warn: func(err error) { t.Error(err) }}
	f := recording.NewFollower(opts, func(batch []recording.Entry) error {
		got = append(got, batch...)
		return nil
	})

	stopped, stop := context.WithCancel(t.Context())
	stop()
	require.NoError(t, f.Run(stopped, time.Hour))
	require.Empty(t, got)

	require.NoError(t, f.Drain(time.Minute))
	require.Equal(t, text+"abandoned\n", readLines(got))
}

func releasedMark(t *testing.T) (mark recording.Mark, stored string) {
	stored = testkit.Read(testkit.Path("testdata/formats/v1/mark.json"))
	require.NoError(t, json.Unmarshal([]byte(stored), &mark))
	return mark, strings.TrimSpace(stored)
}

func TestStoredMarkStillResumes(t *testing.T) {
	path := testkit.Path("testdata/formats/v1/recording.jsonl")
	mark, _ := releasedMark(t)
	f := newFollower(t, path)
	f.Marks = marks{path: mark}

	require.Equal(t, 10, strings.Count(f.news(), "\n"))
	require.Equal(t, int64(4), f.got[0].Number)
	require.Equal(t, "files", f.got[0].Session.Start.Header.Label)
}

func TestMarkIsStoredAsTheReleaseStoredIt(t *testing.T) {
	mark, stored := releasedMark(t)
	written, err := json.Marshal(mark)
	require.NoError(t, err)
	require.Equal(t, stored, string(written))
}
