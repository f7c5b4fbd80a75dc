// Package atomicfile writes files that appear whole or not at all.
//
// The content goes into a hidden temporary file in the same folder, which gets its real name only when it is
// complete. A reader never sees half of it, and a failure leaves the old file as it was. Nothing is synced to disk.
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

const bufferSize = 64 << 10

// Write replaces path with what fill writes, unless fill fails. The file is private to the user.
func Write(path string, fill func(io.Writer) error) error {
	return write(path, fill, os.Rename)
}

// WriteLike is [Write] for a file that keeps the mode and owner of the one that it replaces.
func WriteLike(path string, like fs.FileInfo, fill func(io.Writer) error) error {
	return write(path, fill, func(tmp, path string) error {
		copyOwner(tmp, like)
		if err := os.Chmod(tmp, like.Mode().Perm()); err != nil {
			return fmt.Errorf("%s: its mode cannot be kept", path)
		}
		return os.Rename(tmp, path)
	})
}

// WriteNew is [Write] for a file that must replace none.
// It takes the first free name of NAME.EXT, NAME-2.EXT, NAME-3.EXT and so on.
func WriteNew(path string, fill func(io.Writer) error) error {
	return write(path, fill, linkToFreeName)
}

// write fills a temporary file, and has publish give it its name.
func write(path string, fill func(io.Writer) error, publish func(tmp, path string) error) error {
	// The leading dot hides the unfinished file from readers of the folder.
	tmp, err := os.CreateTemp(filepath.Dir(path), ".mcpotel-*")
	if err != nil {
		return &os.PathError{Op: "create", Path: path, Err: errors.Unwrap(err)}
	}

	err = fillAndClose(tmp, fill)
	if err == nil {
		err = publish(tmp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
	}
	return err
}

func fillAndClose(f *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(f, bufferSize)
	err := fill(w)
	if err == nil {
		err = w.Flush()
	}
	return errors.Join(err, f.Close())
}

// linkToFreeName publishes with a hard link. Unlike a rename, that fails if the name is taken,
// so two writers cannot get the same name.
func linkToFreeName(tmp, path string) error {
	defer os.Remove(tmp)

	for n := 1; ; n++ {
		name := numbered(path, n)
		linkErr := os.Link(tmp, name)
		if linkErr == nil {
			return nil
		}

		_, statErr := os.Lstat(name)
		if errors.Is(statErr, fs.ErrNotExist) {
			return os.Rename(tmp, name) // the name is free, so the file system has no hard links
		}
		if taken := statErr == nil || errors.Is(linkErr, fs.ErrExist); !taken {
			return linkErr
		}
	}
}

// numbered is the nth name to try: NAME.EXT, then NAME-2.EXT, and so on.
func numbered(path string, n int) string {
	if n == 1 {
		return path
	}
	ext := filepath.Ext(path)
	return fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, ext), n, ext)
}
