package recording

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// tryLock locks f until it is closed. A file system without locks counts as success.
func tryLock(f *os.File, exclusive bool) bool {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	// Windows locks stop readers, so the locked byte lies far past any content.
	at := windows.Overlapped{OffsetHigh: 1 << 30}
	return !errors.Is(windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &at), windows.ERROR_LOCK_VIOLATION)
}
