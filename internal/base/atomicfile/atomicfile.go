// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write replaces path with what fill writes, unless fill fails. The file is private to the user.
func Write(path string, fill func(io.Writer) error) error {
	return write(path, fill, func(tmp string) error { return os.Rename(tmp, path) })
}

// WriteLike is Write for a file that keeps the mode and owner of the one that it replaces.
func WriteLike(path string, like fs.FileInfo, fill func(io.Writer) error) error {
	return write(path, fill, func(tmp string) error {
		if copyOwner(tmp, like); os.Chmod(tmp, like.Mode().Perm()) != nil {
			return fmt.Errorf("%s: its mode cannot be kept", path)
		}
		return os.Rename(tmp, path)
	})
}

// WriteNew is Write for a file that must replace none. It takes the first of path, NAME-2.EXT, NAME-3.EXT and so on that is free.
func WriteNew(path string, fill func(io.Writer) error) error {
	return write(path, fill, func(tmp string) error {
		defer os.Remove(tmp)
		ext := filepath.Ext(path)
		for n, name := 2, path; ; n, name = n+1, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, ext), n, ext) {
			err := os.Link(tmp, name)
			if _, statErr := os.Lstat(name); err != nil && errors.Is(statErr, fs.ErrNotExist) {
				return os.Rename(tmp, name) // the file system has no links
			} else if !errors.Is(err, fs.ErrExist) && (err == nil || statErr != nil) {
				return err
			}
		}
	})
}

func write(path string, fill func(io.Writer) error, publish func(tmp string) error) error {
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
		err = publish(tmp.Name())
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
	}
	return err
}
