package lines_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpotel/mcpotel/internal/base/lines"
)

func gzipped(t *testing.T, text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func zstandard(t *testing.T, text string) string {
	w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	require.NoError(t, err)
	return string(w.EncodeAll([]byte(text), nil))
}

func utf16(t *testing.T, order unicode.Endianness, text string) string {
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func decode(t *testing.T, content string, from lines.Position) *lines.Reader {
	r, err := lines.Decode(strings.NewReader(content), "f", from)
	require.NoError(t, err)
	return r
}

// readAll returns the lines up to io.EOF.
func readAll(t *testing.T, r *lines.Reader) []string {
	var all []string
	for {
		line, err := r.Next()
		if errors.Is(err, io.EOF) {
			return all
		}
		require.NoError(t, err)
		all = append(all, line)
	}
}

// The offsets are those that the first release stored.
func TestReadsAndResumesHoweverItWasSaved(t *testing.T) {
	const text = "café\ntwo\n"
	for name, test := range map[string]struct {
		content    string
		afterFirst int64
		verbatim   bool
	}{
		"plain":           {content: text, afterFirst: 6, verbatim: true},
		"UTF-8 with BOM":  {content: "\ufeff" + text, afterFirst: 9, verbatim: true},
		"CRLF":            {content: "café\r\ntwo\r\n", afterFirst: 7, verbatim: true},
		"CR":              {content: "café\rtwo\r", afterFirst: 6, verbatim: true},
		"no last newline": {content: "café\ntwo", afterFirst: 6, verbatim: true},
		"DOS end of file": {content: text + "\x1a", afterFirst: 6, verbatim: true},
		"UTF-16 LE":       {content: utf16(t, unicode.LittleEndian, text), afterFirst: 6},
		"UTF-16 BE":       {content: utf16(t, unicode.BigEndian, text), afterFirst: 6},
		"gzip":            {content: gzipped(t, text), afterFirst: 6},
		"zstd":            {content: zstandard(t, text), afterFirst: 6},
		"gzip with BOM":   {content: gzipped(t, "\ufeff"+text), afterFirst: 9},
		"gzip of UTF-16":  {content: gzipped(t, utf16(t, unicode.LittleEndian, text)), afterFirst: 6},
	} {
		t.Run(name, func(t *testing.T) {
			r := decode(t, test.content, lines.Position{})
			require.Equal(t, test.verbatim, r.Verbatim)
			require.Regexp(t, "^café\n+two$", r.Head)

			first, err := r.Next()
			require.NoError(t, err)
			require.Equal(t, "café", first)
			require.Equal(t, lines.Position{Offset: test.afterFirst, Line: 1}, r.Position)

			resumed := decode(t, test.content, r.Position)
			require.Empty(t, resumed.Head)
			require.Equal(t, []string{"two"}, readAll(t, resumed))
			require.Equal(t, []string{"two"}, readAll(t, r))
			require.Equal(t, r.Position, resumed.Position)
		})
	}
}

func TestLineEndings(t *testing.T) {
	long := strings.Repeat("x", lines.HeadSize-1)
	for name, test := range map[string]struct {
		content string
		want    []string
		count   int64
	}{
		"nothing":                {content: ""},
		"blank lines count":      {content: "\n \n a \n\t\n", want: []string{"a"}, count: 4},
		"mixed":                  {content: "a\r\nb\rc\nd", want: []string{"a", "b", "c", "d"}, count: 4},
		"two CRs":                {content: "a\r\rb", want: []string{"a", "b"}, count: 3},
		"CRLF across buffers":    {content: long + "\r\nb", want: []string{long, "b"}, count: 2},
		"CR at a buffer's end":   {content: long + "\rb", want: []string{long, "b"}, count: 2},
		"longer than the buffer": {content: long + long + "\nb", want: []string{long + long, "b"}, count: 2},
		"invalid UTF-8 stays":    {content: "\xffa\n", want: []string{"\xffa"}, count: 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := decode(t, test.content, lines.Position{})
			require.Equal(t, test.want, readAll(t, r))
			require.Equal(t, lines.Position{Offset: int64(len(test.content)), Line: test.count}, r.Position)
		})
	}
}

func TestGrowingInputWaitsForTheEndOfALine(t *testing.T) {
	var input bytes.Buffer
	r := lines.Plain(&input, "f", lines.Position{})
	r.Growing = true

	for _, step := range []struct {
		write string
		want  []string
		at    lines.Position
	}{
		{write: "on"},
		{write: "e\r"},
		{write: "\ntwo\r", want: []string{"one"}, at: lines.Position{Offset: 5, Line: 1}},
		{write: "three", want: []string{"two"}, at: lines.Position{Offset: 9, Line: 2}},
	} {
		input.WriteString(step.write)
		require.Equal(t, step.want, readAll(t, r), "after %q", step.write)
		require.Equal(t, step.at, r.Position, "after %q", step.write)
	}

	r.Growing = false
	require.Equal(t, []string{"three"}, readAll(t, r))
}

func TestTruncatedArchiveIsATornFile(t *testing.T) {
	const trailerSize = 8
	archive := gzipped(t, "one\ntwo")
	r := decode(t, archive[:len(archive)-trailerSize], lines.Position{})
	require.Equal(t, []string{"one", "two"}, readAll(t, r))
}

func TestErrorComesAfterTheLinesBeforeIt(t *testing.T) {
	broken := errors.New("broken")
	r, err := lines.Decode(io.MultiReader(strings.NewReader("one\ntw"), iotest.ErrReader(broken)), "f", lines.Position{})
	require.NoError(t, err)

	line, err := r.Next()
	require.NoError(t, err)
	require.Equal(t, "one", line)

	_, err = r.Next()
	require.ErrorIs(t, r.Blame(err), broken)
	require.EqualError(t, r.Blame(err), "f:1: broken")
}

func TestErrorsNameTheFile(t *testing.T) {
	_, err := lines.Decode(strings.NewReader("\x1f\x8bno archive"), "a.gz", lines.Position{})
	require.EqualError(t, err, "a.gz: gzip: invalid header")

	_, err = lines.Decode(iotest.ErrReader(errors.New("broken")), "a", lines.Position{})
	require.EqualError(t, err, "a: broken")

	absent := filepath.Join(t.TempDir(), "absent")
	_, err = lines.Open(absent, lines.Position{})
	require.ErrorIs(t, err, os.ErrNotExist)
	require.ErrorContains(t, err, absent+": ")
}

func TestRestHasNoByteOrderMark(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.json")
	require.NoError(t, os.WriteFile(path, []byte("\ufeff{\r\n}"), 0o600))
	r, err := lines.Open(path, lines.Position{})
	require.NoError(t, err)

	rest, err := r.Rest()
	require.NoError(t, err)
	require.Equal(t, "{\r\n}", rest)
	require.NoError(t, r.Close())
}

func TestTypedDoesNotReadPastTheLine(t *testing.T) {
	for _, typed := range []string{"one\n", "\ufeffone\r\n", utf16(t, unicode.LittleEndian, "one\r\n")} {
		src := strings.NewReader("next\n")
		r := lines.Typed(io.MultiReader(strings.NewReader(typed), src), "stdin")

		line, err := r.Next()
		require.NoError(t, err)
		require.Equal(t, "one", line)
		require.Equal(t, len("next\n"), src.Len())
	}
}

func TestJoinedFilesWithMarksReadWhole(t *testing.T) {
	r, err := lines.Decode(strings.NewReader("\ufeffone\n\ufefftwo\n"), "joined", lines.Position{})
	require.NoError(t, err)

	for _, want := range []string{"one", "two"} {
		line, err := r.Next()
		require.NoError(t, err)
		require.Equal(t, want, line)
	}
}

func TestTrim(t *testing.T) {
	require.Equal(t, "a b", lines.Trim("\ufeff a b\r\n\x1a"))
}

func TestRestWithin(t *testing.T) {
	const limit = 2*lines.HeadSize + 1
	for size, wantWhole := range map[int]bool{0: true, lines.HeadSize: true, limit: true, limit + 1: false} {
		content := strings.Repeat("x", size)
		r, err := lines.Decode(strings.NewReader(content), "a", lines.Position{})
		require.NoError(t, err)

		text, whole, err := r.RestWithin(limit)
		require.NoError(t, err)
		require.Equal(t, wantWhole, whole, size)
		require.Equal(t, wantWhole, text == content, size)
	}
}
