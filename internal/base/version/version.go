// Package version says which build this is.
package version

import (
	"cmp"
	"runtime/debug"
)

// stamped is the release, which `make dist` sets with a linker flag.
var stamped string

// String is the release, or what the Go toolchain recorded of the source.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return ""
}
