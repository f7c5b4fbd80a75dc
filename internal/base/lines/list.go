package lines

import (
	"errors"
	"fmt"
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
// If some folder cannot be read, it returns the other files with the error.
func List(path string) ([]File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return []File{{Path: path, Info: info}}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}

	var files []File
	var errs []error
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		child := filepath.Join(path, entry.Name())
		if entry.IsDir() {
			below, err := List(child)
			files = append(files, below...)
			errs = append(errs, err)
			continue
		}
		// Links to files are followed. Links to folders are not, since they could form a circle.
		if info, err := os.Stat(child); err == nil && info.Mode().IsRegular() {
			files = append(files, File{Path: child, Info: info})
		}
	}
	return files, errors.Join(errs...)
}
