// Package sqlitefile reads an SQLite database that another program owns, and may be writing in WAL mode.
//
// Opened in the usual read-only way, such a database gets a -wal and a -shm file if it has none, has its -shm written
// to, and cannot be read in a read-only folder. So the way to open it depends on the files that are there:
//
//	no -wal, or an empty one   All is in the main file. It is opened as immutable, which takes no lock.
//	-wal and -shm              Both are opened read-only. A query holds a reader's lock, which stops no writer.
//	-wal alone                 Only a copy is like that. It is opened without locks, and indexed in memory.
//
// Without a lock nothing guards against a writer that starts meanwhile, so such a reading counts only if the files
// have not changed. Otherwise it is done again.
package sqlitefile

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

const (
	magic = "SQLite format 3\x00"
	// minPageSize divides the size of every database.
	minPageSize = 512
	// attempts is how often a reading is tried while the files keep changing.
	attempts = 4
)

var errUnsteady = errors.New("the database kept changing while it was read")

// Is reports whether the file at path, of which info is known, is an SQLite database.
func Is(path string, info fs.FileInfo) bool {
	mayBe := info.Mode().IsRegular() && info.Size() > 0 && info.Size()%minPageSize == 0
	if !mayBe || strings.Contains(info.Name(), ".json") {
		return false
	}

	shared.Lock()
	defer shared.Unlock()
	// Closing any descriptor of a file drops all of this process's locks on it.
	if shared.current != nil && os.SameFile(info, shared.current.state.main) {
		return shared.current.hasMagic
	}
	return hasMagic(path)
}

func hasMagic(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()

	head, _ := io.ReadAll(io.LimitReader(f, int64(len(magic))))
	return bytes.Equal(head, []byte(magic))
}

// Query is [Rows] for the database at path.
func Query[T any](path string, scan func(*sql.Rows) (T, error), query string, args ...any) (rows []T, err error) {
	_, err = readAt(path, func(db *sql.DB) (err error) {
		rows, err = Rows(db, scan, query, args...)
		return err
	})
	return rows, err
}

// readAt calls read until a reading counts, and returns what the files were like before that one.
func readAt(path string, read func(*sql.DB) error) (state, error) {
	shared.Lock()
	defer shared.Unlock()

	for range attempts {
		before, err := stateOf(path)
		if err != nil {
			return state{}, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		err = read(shared.connect(before))

		after, _ := stateOf(path)
		isProtected := err == nil && before.isShared()
		if !isProtected && !before.equal(after) {
			continue
		}
		if err != nil {
			return before, fmt.Errorf("%s: %w", path, err)
		}
		return before, nil
	}
	return state{}, fmt.Errorf("%s: %w", path, errUnsteady)
}

// Rows returns what scan makes of each row of a query.
func Rows[T any](db *sql.DB, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(context.Background(), query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	var all []T
	for rows.Next() {
		row, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
