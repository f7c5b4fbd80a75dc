// Package version says which build this is.
package version

import (
	"cmp"
	"runtime/debug"
)

// stamped is set by `make dist`.
var stamped string

// String is the release, or what the Go toolchain recorded of the source.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && stamped == "" {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return stamped
}
