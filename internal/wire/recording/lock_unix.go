//go:build unix

package recording

import (
	"errors"
	"os"
	"syscall"
)

// tryLock locks f until it is closed. A file system without locks counts as success.
func tryLock(f *os.File, exclusive bool) bool {
	how := syscall.LOCK_SH
	if exclusive {
		how = syscall.LOCK_EX
	}
	return !errors.Is(syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
