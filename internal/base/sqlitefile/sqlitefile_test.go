package sqlitefile

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// writer is the program that owns a database. What it commits stays in the -wal until it closes.
type writer struct {
	*sql.DB
	t    *testing.T
	path string
}

func newWriter(t *testing.T) *writer {
	path := filepath.Join(t.TempDir(), "a.db")
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { require.NoError(t, db.Close()) })

	w := &writer{DB: db, t: t, path: path}
	w.run("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; CREATE TABLE words (word text)")
	w.run("INSERT INTO words VALUES ('one')")
	return w
}

func (w *writer) run(statements string) {
	_, err := w.ExecContext(w.t.Context(), statements)
	require.NoError(w.t, err)
}

const wordsQuery = "SELECT word FROM words ORDER BY rowid"

func scanWord(rows *sql.Rows) (word string, err error) {
	err = rows.Scan(&word)
	return word, err
}

func words(t *testing.T, path string) []string {
	found, err := Query(path, scanWord, wordsQuery)
	require.NoError(t, err)
	return found
}

// contents is the time and the bytes of each file in a folder.
func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		info, err := entry.Info()
		require.NoError(t, err)
		files[entry.Name()] = fmt.Sprintf("%v %x", info.ModTime(), data)
	}
	return files
}

func copyFile(t *testing.T, from, to string, mode os.FileMode) {
	data, err := os.ReadFile(from)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(to, data, mode))
}

func TestReadingLeavesTheFolderAsItWas(t *testing.T) {
	for name, test := range map[string]struct {
		checkpoint bool
		beside     []string
		junkWAL    bool
	}{
		"closed":                  {checkpoint: true},
		"with an empty -wal":      {checkpoint: true, beside: []string{walSuffix, shmSuffix}},
		"after a crash":           {beside: []string{walSuffix, shmSuffix}},
		"copied without its -shm": {beside: []string{walSuffix}},
		"with a -wal of no use":   {checkpoint: true, junkWAL: true},
	} {
		for _, mode := range []os.FileMode{0o700, 0o500} {
			t.Run(fmt.Sprint(name, ", ", mode), func(t *testing.T) {
				w := newWriter(t)
				if test.checkpoint {
					w.run("PRAGMA wal_checkpoint(TRUNCATE)")
				}
				dir := t.TempDir()
				path := filepath.Join(dir, "50% #1.db")
				for _, suffix := range append(test.beside, "") {
					copyFile(t, w.path+suffix, path+suffix, mode)
				}
				if test.junkWAL {
					require.NoError(t, os.WriteFile(path+walSuffix, []byte("junk"), mode))
				}
				require.NoError(t, os.Chmod(dir, mode))
				t.Cleanup(func() { require.NoError(t, os.Chmod(dir, 0o700)) })
				before := contents(t, dir)

				require.Equal(t, []string{"one"}, words(t, path))
				Close()
				require.Equal(t, before, contents(t, dir))
			})
		}
	}
}

func TestReaderAndWriterDoNotWaitForEachOther(t *testing.T) {
	w := newWriter(t)
	w.run("BEGIN IMMEDIATE; INSERT INTO words VALUES ('two')")
	require.Equal(t, []string{"one"}, words(t, w.path))
	w.run("COMMIT")

	// The writer has no busy timeout, so it would fail if it had to wait.
	writeMeanwhile := func(rows *sql.Rows) (string, error) {
		w.run("INSERT INTO words VALUES ('more')")
		return scanWord(rows)
	}
	found, err := Query(w.path, writeMeanwhile, wordsQuery)
	require.NoError(t, err)
	require.Equal(t, []string{"one", "two"}, found)

	var busy, frames, moved int
	require.NoError(t, w.QueryRowContext(t.Context(), "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved))
	require.Zero(t, busy, "no lock outlasts a query")
	require.Len(t, words(t, w.path), 4)
}

func TestAReadingWithoutALockIsRepeatedAfterAChange(t *testing.T) {
	w := newWriter(t)
	w.run("PRAGMA wal_checkpoint(TRUNCATE)")

	writeOnce := func(rows *sql.Rows) (string, error) {
		w.run("INSERT INTO words SELECT 'two' WHERE (SELECT count(*) FROM words) = 1")
		return scanWord(rows)
	}
	found, err := Query(w.path, writeOnce, wordsQuery)
	require.NoError(t, err)
	require.Equal(t, []string{"one", "two"}, found)
}

func TestTheWALIsFoundThroughALink(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link.db")
	if err := os.Symlink(newWriter(t).path, link); err != nil {
		t.Skip("links cannot be made here:", err)
	}
	require.Equal(t, []string{"one"}, words(t, link))
}

func TestCacheReadsAgainAfterAChange(t *testing.T) {
	w := newWriter(t)
	cache := NewCache(func(db *sql.DB) ([]string, error) { return Rows(db, scanWord, wordsQuery) })
	_, ok := cache.Peek(w.path)
	require.False(t, ok)

	found, err := cache.Get(w.path)
	require.NoError(t, err)
	require.Equal(t, []string{"one"}, found)

	w.run("INSERT INTO words VALUES ('two')")
	_, ok = cache.Peek(w.path)
	require.False(t, ok)
	found, err = cache.Get(w.path)
	require.NoError(t, err)
	require.Equal(t, []string{"one", "two"}, found)
}

func TestIsAndErrors(t *testing.T) {
	dir := t.TempDir()
	for name, test := range map[string]struct {
		content, err string
		is           bool
	}{
		"text":    {content: strings.Repeat("x", 4096), err: "not a database"},
		"damaged": {content: magic + strings.Repeat("x", 4096-len(magic)), err: "not a database", is: true},
		"empty":   {err: "no such table"},
	} {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte(test.content), 0o600))
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, test.is, Is(path, info), name)

		_, err = Query(path, scanWord, wordsQuery)
		require.ErrorContains(t, err, path+": ")
		require.ErrorContains(t, err, test.err)
		require.Equal(t, test.is, Is(path, info), name)
	}

	_, err := Query(filepath.Join(dir, "absent"), scanWord, wordsQuery)
	require.ErrorIs(t, err, os.ErrNotExist)
}
