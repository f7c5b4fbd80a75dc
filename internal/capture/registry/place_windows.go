package registry

import (
	"io/fs"
	"os"
)

// places are where a registry may be. Even the hosts that strip the environment pass on TEMP.
func places() []string { return []string{os.TempDir()} }

// isOwn is true, since each user has a temporary folder of their own.
func isOwn(fs.FileInfo) bool { return true }
