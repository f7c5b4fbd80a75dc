package recording

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// tryLock locks f until it is closed, and reports whether it could.
// A file system without locks counts as success.
func tryLock(f *os.File, mode lockMode) bool {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if mode == exclusiveLock {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	// Windows locks stop readers, so the locked byte lies far past any content.
	at := windows.Overlapped{OffsetHigh: 1 << 30}
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &at)
	return !errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
