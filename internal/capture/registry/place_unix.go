//go:build unix

package registry

import (
	"io/fs"
	"os"
	"slices"
	"syscall"
)

// places are where a registry may be, best first. /tmp is the same whatever became of the environment.
func places() []string { return slices.Compact([]string{"/tmp", os.TempDir()}) }

func isOwn(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
