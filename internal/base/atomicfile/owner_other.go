//go:build !unix

package atomicfile

import "io/fs"

func copyOwner(string, fs.FileInfo) {}
