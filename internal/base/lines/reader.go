// Package lines reads files line by line, the same however they were saved.
package lines

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// HeadSize is how much of a file tells what it is.
	HeadSize = 64 << 10

	// maxLine is above the longest line that a shim writes. The rest of a longer one is skipped.
	maxLine = 768 << 20
	// keptBuffer is the largest buffer that outlives the line that needed it.
	keptBuffer = 4 << 20

	bom = "\ufeff"
)

// Position is a place between two lines. Offset is in the decoded text.
type Position struct {
	Offset int64 `json:"offset"`
	Line   int64 `json:"line"`
}

// Reader reads lines.
type Reader struct {
	Name string
	// Head is the start of the text, if reading began there.
	Head string
	// Growing says that the writer may add more. An unfinished line then waits for its rest.
	Growing bool
	// Verbatim says that the text is the bytes of a file, so that its offsets are the file's.
	Verbatim bool
	// Position is the place after the last line that was read.
	Position

	in      *bufio.Reader
	closer  io.Closer
	partial []byte
	skipped int64
}

// Open opens the file at path to read on from a position.
func Open(path string, from Position) (*Reader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	return Decode(f, path, from)
}

// Decode reads src, which is at its start, from a position. It takes over closing src, if that can be closed.
func Decode(src io.Reader, name string, from Position) (*Reader, error) {
	r := &Reader{Name: name, Position: from}
	r.closer, _ = src.(io.Closer)
	if err := r.start(src); err != nil {
		_ = r.Close()
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return r, nil
}

// Plain reads UTF-8 that is already at the position from.
func Plain(src io.Reader, name string, from Position) *Reader {
	return &Reader{Name: name, Position: from, in: bufio.NewReaderSize(src, HeadSize)}
}

// Typed reads lines as they come, without looking ahead, from a person or a program that waits for each answer.
func Typed(src io.Reader, name string) *Reader {
	return Plain(transform.NewReader(src, unicode.BOMOverride(transform.Nop)), name, Position{})
}

func (r *Reader) start(src io.Reader) (err error) {
	var plain bool
	if r.in, plain, err = decode(src); err != nil {
		return err
	}
	r.Verbatim = plain && src != io.Reader(os.Stdin)
	switch seeker, canSeek := src.(io.Seeker); {
	case r.Offset == 0:
		head, err := r.in.Peek(HeadSize)
		r.Head = Trim(string(head))
		if err != nil && !errors.Is(err, io.EOF) {
			if len(head) == 0 {
				return err
			}
			r.in = bufio.NewReader(io.MultiReader(bytes.NewReader(head), failingReader{err}))
		}
	case plain && canSeek:
		_, err = seeker.Seek(r.Offset, io.SeekStart)
		r.in.Reset(src)
	default:
		_, err = io.CopyN(io.Discard, r.in, r.Offset)
	}
	return err
}

// failingReader gives back the error that Peek took from a stream.
type failingReader struct{ err error }

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }

// decode undoes gzip, zstd, and the UTF-16 of a PowerShell redirect.
func decode(src io.Reader) (in *bufio.Reader, plain bool, err error) {
	in = bufio.NewReaderSize(src, HeadSize)
	var unpacked io.Reader
	switch magic, _ := in.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unpacked, err = gzip.NewReader(in)
	case string(magic) == "\x28\xb5\x2f\xfd":
		// Without goroutines of its own, the decoder needs no closing.
		unpacked, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
	}
	if err != nil {
		return nil, false, err
	}
	if unpacked != nil {
		in = bufio.NewReaderSize(unpacked, HeadSize)
	}
	var order unicode.Endianness
	switch magic, _ := in.Peek(2); string(magic) {
	case "\xff\xfe", "{\x00":
		order = unicode.LittleEndian
	case "\xfe\xff", "\x00{":
		order = unicode.BigEndian
	default:
		if head, _ := in.Peek(HeadSize); bytes.IndexByte(head, '\n') < 0 && bytes.Contains(head, []byte("}\r{")) {
			return bufio.NewReaderSize(oldMacLines{in}, HeadSize), false, nil
		}
		return in, unpacked == nil, nil
	}
	return bufio.NewReaderSize(transform.NewReader(in, unicode.UTF16(order, unicode.UseBOM).NewDecoder()), HeadSize), false, nil
}

// oldMacLines reads a file whose lines end in CR alone.
type oldMacLines struct{ io.Reader }

func (o oldMacLines) Read(p []byte) (int, error) {
	n, err := o.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

// Close closes the file, if there is one.
func (r *Reader) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Next returns the next line that is not blank, without the space around it, or io.EOF.
func (r *Reader) Next() (string, error) {
	for {
		line, err := r.raw()
		if line = Trim(line); line != "" || err != nil {
			return line, err
		}
	}
}

// Trim removes a byte order mark, the space around a text, and the end-of-file mark of DOS.
func Trim(s string) string { return strings.Trim(strings.TrimPrefix(s, bom), " \t\r\n\x1a") }

// Rest returns all the text that is left.
func (r *Reader) Rest() (string, error) {
	var rest strings.Builder
	_, err := io.Copy(&rest, r.in)
	return strings.TrimPrefix(rest.String(), bom), err
}

func (r *Reader) raw() (string, error) {
	for {
		part, err := r.in.ReadSlice('\n')
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = io.EOF // a truncated archive is a torn file
		}
		if err != nil || len(r.partial) > 0 {
			if len(r.partial) > maxLine {
				r.skipped += int64(len(part))
			} else {
				r.partial = append(r.partial, part...)
			}
			part = r.partial
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if lastLine := errors.Is(err, io.EOF) && !r.Growing && len(part) > 0; err != nil && !lastLine {
			return "", err
		}
		r.Offset += int64(len(part)) + r.skipped
		r.Line++
		if r.partial, r.skipped = r.partial[:0], 0; cap(r.partial) > keptBuffer {
			r.partial = nil
		}
		return string(part), nil
	}
}

// Blame says where reading failed.
func (r *Reader) Blame(err error) error { return fmt.Errorf("%s:%d: %w", r.Name, max(r.Line, 1), err) }
