package recording_test

import (
	"bytes"
	"compress/gzip"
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

// readLines has a line for each entry.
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

func writeFile(t *testing.T, content string) (path string) {
	path = filepath.Join(t.TempDir(), "a.jsonl")
	testkit.Write(t, path, content)
	return path
}

func readEntries(t *testing.T, r *recording.Reader) []recording.Entry {
	var entries []recording.Entry
	require.NoError(t, r.Each(func(batch []recording.Entry) error {
		entries = append(entries, batch...)
		return nil
	}))
	return entries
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
		"BOM":             "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":     "\n" + strings.ReplaceAll(clean, "\n", "\n \n"),
		"no last newline": strings.TrimSpace(clean),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"gzip":            zipped.String(),
		"UTF-16":          utf16,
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

func TestOffsetsAreThoseOfTheFile(t *testing.T) {
	clean := testkit.Recording(t, "! café\nend")
	for _, saved := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n\r\n")} {
		for _, e := range testkit.Entries(t, saved) {
			require.Equal(t, e.Line, strings.TrimSpace(saved[e.From:e.To]))
		}
	}
}

func TestCaptureHasNoOffsetsAndNoPosition(t *testing.T) {
	r, err := recording.Open(writeFile(t, `{"ts":1,"direction":"client->server","payload":{}}`), recording.Position{})
	require.NoError(t, err)
	defer r.Close()

	entries := readEntries(t, r)
	require.Len(t, entries, 3)
	require.Equal(t, "{}", entries[1].Frame.Body)
	require.Zero(t, entries[1].To)
	require.Zero(t, r.Position().Offset)
}

func TestGoesOnFromAPosition(t *testing.T) {
	whole := testkit.Recording(t, "! a\n! b\nend")
	cut := strings.Index(whole, `"b"`)
	first := recording.NewReader(strings.NewReader(whole[:cut]), "f", recording.Position{})
	first.SetGrowing(true)
	before := readEntries(t, first)

	at := first.Position()
	after := readEntries(t, recording.NewReader(strings.NewReader(whole[at.Offset:]), "f", at))
	require.Equal(t, whole, readLines(before)+readLines(after))
	require.Equal(t, int64(3), after[0].Number)
	require.Equal(t, "files", after[0].Session.Start.Header.Label)
}

func TestSaysWhyAFileCannotBeRead(t *testing.T) {
	for content, want := range map[string]string{
		"":                                       "1: this file is empty",
		"hello":                                  "1: this is not a recording;",
		"\x00\x01":                               "1: this is not a text file",
		"{\x00}\x00":                             "1: this looks like UTF-16 without a byte order mark",
		"\x00{\x00}":                             "1: this looks like UTF-16 without a byte order mark",
		`{"log":{"entries":[]}}`:                 "1: this is a HAR file",
		`{"resourceSpans":[]}`:                   "1: this file holds OTLP spans",
		`{"jsonrpc":"2.0"}`:                      "1: this file holds bare JSON-RPC messages",
		`[{"session":"a","seq":1,"kind":"end"}]`: "1: this recording was reformatted",
		`{"format":"mcpotel","version":2}`:       "1: this recording has format version 2",
		"\n" + `{"form`:                          "2: no frame can be read; this line is damaged (cut short)",
	} {
		path := writeFile(t, content)
		_, err := recording.FirstSession(path)
		require.ErrorContains(t, err, path+":"+want)
	}
}

func TestNewSession(t *testing.T) {
	entries := testkit.Entries(t, testkit.Recording(t, "end"))
	id := entries[0].Session.ID
	for name, test := range map[string]struct{ id, startLine, wantLabel, wantErr string }{
		"whole":           {id: id, startLine: entries[0].Line, wantLabel: "files"},
		"no start":        {id: id, wantLabel: "unknown"},
		"a path as id":    {id: "../a", wantErr: "no valid session id"},
		"damaged start":   {id: id, startLine: "x", wantErr: "not JSON"},
		"another's start": {id: "b2", startLine: entries[0].Line, wantErr: "the start frame is not this session's"},
		"no start frame":  {id: id, startLine: entries[1].Line, wantErr: "the start frame is not this session's"},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := recording.NewSession(test.id, "f", test.startLine)
			if test.wantErr != "" {
				require.EqualError(t, err, test.wantErr)
				return
			}
			require.NoError(t, err)
			require.Equal(t, test.wantLabel, s.Start.Header.Label)
		})
	}
}

func TestLastActive(t *testing.T) {
	modified := testkit.Epoch.Add(24 * time.Hour)
	for name, test := range map[string]struct {
		content string
		want    time.Time
	}{
		"looks past ticks and damage": {
			content: testkit.Recording(t, "wait 5s\n! a\ntick 1m\nraw {"),
			want:    testkit.Epoch.Add(5 * time.Second),
		},
		"no frames": {content: "hello", want: modified},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeFile(t, test.content)
			require.NoError(t, os.Chtimes(path, modified, modified))
			files, err := lines.List(path)
			require.NoError(t, err)
			require.WithinDuration(t, test.want, recording.LastActive(files[0]), time.Millisecond)
		})
	}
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
