package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func writing(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

// contents maps the name of each file in dir, hidden ones too, to its content.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)

	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func TestWriteReplaces(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.txt")

	require.NoError(t, Write(path, writing("old")))
	require.NoError(t, Write(path, writing("new")))
	require.Equal(t, map[string]string{"a.txt": "new"}, contents(t, dir))
}

func TestAFailureLeavesTheOldFileAndNoOther(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.txt")
	require.NoError(t, Write(path, writing("old")))

	failure := errors.New("out of ink")
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 2*bufferSize))
		return failure
	})
	require.ErrorIs(t, err, failure)
	require.Equal(t, map[string]string{"a.txt": "old"}, contents(t, dir))
}

func TestTheErrorNamesTheWantedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "a.txt")
	err := Write(path, writing(""))
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, "create "+path+": ")
}

func TestWriteNewTakesTheFirstFreeName(t *testing.T) {
	dir := t.TempDir()
	for _, content := range []string{"first", "second", "third"} {
		require.NoError(t, WriteNew(filepath.Join(dir, "a.har"), writing(content)))
	}
	require.Equal(t, map[string]string{"a.har": "first", "a-2.har": "second", "a-3.har": "third"}, contents(t, dir))
}

func TestModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no Unix modes")
	}
	path := filepath.Join(t.TempDir(), "a.txt")
	stat := func() fs.FileInfo {
		info, err := os.Stat(path)
		require.NoError(t, err)
		return info
	}

	require.NoError(t, Write(path, writing("private")))
	require.Equal(t, fs.FileMode(0o600), stat().Mode().Perm())

	require.NoError(t, os.Chmod(path, 0o664))
	require.NoError(t, WriteLike(path, stat(), writing("shared")))
	require.Equal(t, fs.FileMode(0o664), stat().Mode().Perm())
}
