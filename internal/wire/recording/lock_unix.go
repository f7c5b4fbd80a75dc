//go:build unix

package recording

import (
	"errors"
	"os"
	"syscall"
)

// tryLock locks f until it is closed, and reports whether it could.
// A file system without locks counts as success.
func tryLock(f *os.File, mode lockMode) bool {
	how := syscall.LOCK_SH
	if mode == exclusiveLock {
		how = syscall.LOCK_EX
	}
	err := syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB)
	return !errors.Is(err, syscall.EWOULDBLOCK)
}
