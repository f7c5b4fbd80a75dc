package sqlitefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// The endings of the files that SQLite keeps beside a database in WAL mode.
const (
	walSuffix = "-wal"
	shmSuffix = "-shm"
)

// state is the files of a database at one time.
type state struct {
	// path is that of the main file, absolute and without links, since the others are beside that.
	path string
	// wal is nil if that file is missing or empty.
	main, wal fs.FileInfo
	hasSHM    bool
}

func stateOf(path string) (state, error) {
	main, err := os.Stat(path)
	if err != nil {
		return state{}, err
	}

	s := state{path: path, main: main}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		s.path = target
	}
	if absolute, err := filepath.Abs(s.path); err == nil {
		s.path = absolute
	}

	if wal, err := os.Stat(s.path + walSuffix); err == nil && wal.Size() > 0 {
		s.wal = wal
	}
	_, err = os.Stat(s.path + shmSuffix)
	s.hasSHM = err == nil
	return s, nil
}

// isShared reports whether the database is read by SQLite's own rules for readers beside a writer.
func (s state) isShared() bool { return s.wal != nil && s.hasSHM }

func (s state) equal(other state) bool {
	return s.hasSHM == other.hasSHM && isUnchanged(s.main, other.main) && isUnchanged(s.wal, other.wal)
}

func isUnchanged(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// modified is when either file was last written.
func (s state) modified() time.Time {
	if s.wal != nil && s.wal.ModTime().After(s.main.ModTime()) {
		return s.wal.ModTime()
	}
	return s.main.ModTime()
}
