package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func TestAnOutputFileAppearsWholeOrNotAtAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	failHalfway := func(w io.Writer) error { return errors.Join(writeNew(w), io.ErrUnexpectedEOF) }

	require.ErrorIs(t, writeOutput(path, nil, failHalfway), io.ErrUnexpectedEOF)
	require.NoFileExists(t, path)

	testkit.Write(t, path, "old")
	require.ErrorIs(t, writeOutput(path, nil, failHalfway), io.ErrUnexpectedEOF)
	require.Equal(t, "old", testkit.Read(path))

	require.NoError(t, writeOutput(path, nil, writeNew))
	require.Equal(t, "new", testkit.Read(path))
}

func TestOutputThroughALink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	target := filepath.Join(t.TempDir(), "target")
	link := filepath.Join(t.TempDir(), "link")
	testkit.Write(t, target, "old")
	require.NoError(t, os.Symlink(target, link))

	require.ErrorContains(t, writeOutput(link, []string{"missing", target}, writeNew), "is an input")
	require.Equal(t, "old", testkit.Read(target))

	require.NoError(t, writeOutput(link, nil, writeNew))
	require.Equal(t, "new", testkit.Read(target))
	linksTo, err := os.Readlink(link)
	require.NoError(t, err)
	require.Equal(t, target, linksTo)
}

func TestIsWithin(t *testing.T) {
	for path, want := range map[string]bool{
		"runs":            true,
		"runs/new.jsonl":  true,
		"./runs/a/../b":   true,
		"runs/../b.jsonl": false,
		"runs2/new.jsonl": false,
	} {
		require.Equal(t, want, isWithin(path, "runs"), path)
	}
}

func TestJSONIsNotEscapedForHTML(t *testing.T) {
	var document, rows strings.Builder
	require.NoError(t, writeJSON(&document, []string{"<a>"}))
	require.NoError(t, writeJSONLines(&rows, []string{"<a>", "&"}))
	require.Equal(t, "[\n  \"<a>\"\n]\n", document.String())
	require.Equal(t, "\"<a>\"\n\"&\"\n", rows.String())
}
