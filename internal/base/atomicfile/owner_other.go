//go:build !unix

package atomicfile

import "io/fs"

// copyOwner does nothing where files have no Unix owner.
func copyOwner(string, fs.FileInfo) {}
