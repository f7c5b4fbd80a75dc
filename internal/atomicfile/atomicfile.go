// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write replaces path with what fill writes, unless fill fails. The file is private to the user.
func Write(path string, fill func(io.Writer) error) error {
	// The leading dot hides the unfinished file from readers of the folder.
	tmp, err := os.CreateTemp(filepath.Dir(path), ".mcpotel-*")
	if err != nil {
		return &os.PathError{Op: "create", Path: path, Err: errors.Unwrap(err)}
	}
	w := bufio.NewWriterSize(tmp, 64<<10)
	if err = fill(w); err == nil {
		err = w.Flush()
	}
	if err = errors.Join(err, tmp.Close()); err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
	}
	return err
}
