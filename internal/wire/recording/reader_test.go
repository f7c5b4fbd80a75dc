package recording_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"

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
