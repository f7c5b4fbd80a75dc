package recording_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

func readLines(entries []recording.Entry) string {
	var b strings.Builder
	for _, e := range entries {
		switch {
		case e.Abandoned:
			b.WriteString("abandoned\n")
		case e.IsFrame():
			b.WriteString(e.Line + "\n")
		default:
			b.WriteString("unreadable\n")
		}
	}
	return b.String()
}

func TestReadsTheSameHoweverItWasSaved(t *testing.T) {
	clean := testkit.Recording(t, testkit.Calls(2, 100_000)+"! café\nend")
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, err := z.Write([]byte(clean))
	require.NoError(t, errors.Join(err, z.Close()))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)

	for name, saved := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "blank lines": "\n" + strings.ReplaceAll(clean, "\n", "\n \n"),
		"no last newline": strings.TrimSpace(clean), "CR": strings.ReplaceAll(clean, "\n", "\r"), "gzip": zipped.String(), "UTF-16": utf16,
	} {
		require.Equal(t, clean, readLines(testkit.Entries(t, saved)), name)
	}
}

func TestReadsOnPastADamagedStart(t *testing.T) {
	entries := testkit.Entries(t, testkit.Recording(t, "! a\nend")[10:])
	require.Len(t, entries, 3)
	require.Equal(t, "unknown", entries[0].Session.Start.Header.Label)
	require.Equal(t, recording.Entry{Session: entries[0].Session, Number: 1, Unreadable: "not JSON"}, entries[1])
}

type follower struct {
	recording.Follower
	t      *testing.T
	got    []recording.Entry
	refuse error
	warned []error
}

func follow(t *testing.T, path string) *follower {
	f := &follower{t: t}
	f.Paths = []string{path}
	f.Warn = func(err error) { f.warned = append(f.warned, err) }
	f.Use = func(batch []recording.Entry) error {
		if f.refuse == nil {
			f.got = append(f.got, batch...)
		}
		return f.refuse
	}
	return f
}

func (f *follower) news() string {
	f.got = nil
	f.Poll(f.t.Context())
	return readLines(f.got)
}

func TestFollowerWaitsForWholeLinesAndNoticesTheShimGo(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "later")
	f := follow(t, dir)
	require.Empty(t, f.news())

	file, err := recording.OpenAppend(filepath.Join(dir, "a.jsonl"))
	require.NoError(t, err)
	text, got := testkit.Recording(t, testkit.Calls(3, 10)), ""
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

func TestFollowerRetriesAndRereads(t *testing.T) {
	dir := t.TempDir()
	path, text := filepath.Join(dir, "a.jsonl"), testkit.Recording(t, "! one")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("hello\n"), 0o600))
	f := follow(t, dir)
	f.refuse = errors.New("full")
	require.Empty(t, f.news()+f.news())
	f.refuse = nil
	require.Equal(t, text, f.news(), "a fresh copy may still grow")
	require.Len(t, f.warned, 2)

	old := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(path, old, old))
	require.Equal(t, "abandoned\n", f.news())

	other := strings.ReplaceAll(testkit.Recording(t, "! two\nend"), "00a1", "00b2")
	require.NoError(t, os.WriteFile(path, []byte(other), 0o600))
	require.Equal(t, other, f.news())
}

func TestStoredMarkStillResumes(t *testing.T) {
	f := follow(t, testkit.Path("testdata/formats/v1/recording.jsonl"))
	f.Load = func(string) (mark recording.Mark) {
		require.NoError(t, json.Unmarshal([]byte(testkit.Read(testkit.Path("testdata/formats/v1/mark.json"))), &mark))
		return mark
	}
	require.Equal(t, 10, strings.Count(f.news(), "\n"))
	require.Equal(t, []any{int64(4), "files"}, []any{f.got[0].Number, f.got[0].Session.Start.Header.Label})
}

func FuzzReader(f *testing.F) {
	f.Add(testkit.Recording(f, testkit.Calls(1, 1)+"raw x\nend"))
	f.Add("\x1f\x8b")
	f.Fuzz(func(t *testing.T, content string) {
		reader, err := lines.Decode(strings.NewReader(content), "f", lines.Position{})
		if err != nil {
			return
		}
		if r, err := recording.FromLines(reader); err == nil {
			_ = r.Each(func(batch []recording.Entry) error {
				for _, e := range batch {
					require.NotNil(t, e.Session.Start.Header)
				}
				return nil
			})
		}
	})
}
