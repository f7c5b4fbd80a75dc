package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Open opens the recording at path to read on from a position. The zero Position is its start.
func Open(path string, from Position) (*Reader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	r, err := open(f, path, from)
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	r.closer = f
	return r, nil
}

// FromStream reads a recording that is not a file, under the given name.
func FromStream(src io.Reader, name string) (*Reader, error) { return open(src, name, Position{}) }

func open(src io.Reader, name string, from Position) (*Reader, error) {
	in, plain, err := decode(src)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	switch seeker, canSeek := src.(io.Seeker); {
	case from.Offset == 0:
		head, peekErr := in.Peek(sniffSize)
		if len(head) == 0 && !errors.Is(peekErr, io.EOF) {
			return nil, fmt.Errorf("%s: %w", name, peekErr)
		}
		if err := recognise(string(head)); err != nil {
			return nil, fmt.Errorf("%s:1: %w", name, err)
		}
		if peekErr != nil && !errors.Is(peekErr, io.EOF) {
			in = bufio.NewReader(io.MultiReader(bytes.NewReader(head), failingReader{peekErr}))
		}
	case plain && canSeek:
		_, err = seeker.Seek(from.Offset, io.SeekStart)
		in.Reset(src)
	default:
		_, err = io.CopyN(io.Discard, in, from.Offset)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return NewReader(in, name, from), nil
}

// failingReader gives back the error that Peek took from a stream.
type failingReader struct{ err error }

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }

// decode undoes gzip, and the UTF-16 of a PowerShell redirect.
func decode(src io.Reader) (in *bufio.Reader, plain bool, err error) {
	in, plain = bufio.NewReaderSize(src, sniffSize), true
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, false, err
		}
		in, plain = bufio.NewReaderSize(unzipped, sniffSize), false
	}
	var order unicode.Endianness
	switch magic, _ := in.Peek(2); string(magic) {
	case "\xff\xfe", "{\x00":
		order = unicode.LittleEndian
	case "\xfe\xff", "\x00{":
		order = unicode.BigEndian
	default:
		return in, plain, nil
	}
	return bufio.NewReaderSize(transform.NewReader(in, unicode.UTF16(order, unicode.UseBOM).NewDecoder()), sniffSize), false, nil
}

// File is a file that may be a recording.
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
