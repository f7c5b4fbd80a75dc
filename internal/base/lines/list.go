package lines

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// File is a file that was found.
type File struct {
	Path string
	Info fs.FileInfo
}

// List returns path if it is a file, and otherwise the files below it that are not hidden, by name.
func List(path string) ([]File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return []File{{path, info}}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var files []File
	var errs []error
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			below, err := List(child)
			files, errs = append(files, below...), append(errs, err)
		default:
			// Stat follows links to files. Links to folders could form a circle.
			if info, err := os.Stat(child); err == nil && info.Mode().IsRegular() {
				files = append(files, File{child, info})
			}
		}
	}
	return files, errors.Join(errs...)
}

// Fingerprint is a file's first bytes, which tell a replaced file from a grown one.
func Fingerprint(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, 96))
}
