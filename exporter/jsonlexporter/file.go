package jsonlexporter

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/mcpotel/mcpotel/internal/base/atomicfile"
	"github.com/mcpotel/mcpotel/internal/base/seqset"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

type line struct {
	// last is after seq for a line that stands for omitted frames.
	seq, last int64
	text      string
	ends      bool
}

func lineOf(e *recording.Entry) line {
	return line{e.Frame.Seq, e.Frame.Last(), e.Line, e.Frame.Kind == frame.End}
}

// sessionFile is the recording of one session. Frames that come out of order are
// appended like any others, and the file is sorted once the gaps have closed.
type sessionFile struct {
	path string
	file *os.File

	// The rest describes the first size bytes of the file.
	size     int64
	seen     seqset.Set
	ended    bool
	unsorted bool
}

func (f *sessionFile) append(lines []line) error {
	if err := f.ensureOpen(); err != nil {
		return err
	}
	size := 0
	for _, l := range lines {
		size += len(l.text) + 1
	}
	buf := make([]byte, 0, size)
	for _, l := range lines {
		if f.note(l) {
			buf = append(append(buf, l.text...), '\n')
		}
	}
	if _, err := f.file.Write(buf); err != nil {
		f.unsorted = false // nothing more is done to a file in an unknown state
		return errors.Join(err, os.Truncate(f.path, f.size))
	}
	if f.size += int64(len(buf)); f.unsorted && f.seen.Missing() == 0 {
		return f.close()
	}
	return nil
}

// note reports whether l is new.
func (f *sessionFile) note(l line) bool {
	late := l.seq < f.seen.Max()
	if !f.seen.AddRange(l.seq, l.last) {
		return false
	}
	f.ended, f.unsorted = f.ended || l.ends, f.unsorted || late
	return true
}

// ensureOpen opens the file, and finds its place from the file itself if that is not as it was left.
func (f *sessionFile) ensureOpen() error {
	info, err := os.Stat(f.path)
	asLeft := err == nil && info.Size() == f.size
	if f.file != nil {
		if asLeft {
			return nil
		}
		_ = f.file.Close()
	}
	if f.file, err = recording.OpenAppend(f.path); err != nil || asLeft {
		return err
	}
	*f = sessionFile{path: f.path, file: f.file}
	return f.scan(func(l line, _, size int64) {
		// Sorting also drops the torn line of a crash, whose frame was never acknowledged.
		if f.size += size; l.seq == 0 || !f.note(l) {
			f.unsorted = true
		}
	})
}

// scan visits each line with its place in the file. One that holds no frame has no seq.
func (f *sessionFile) scan(visit func(l line, offset, size int64)) error {
	in := bufio.NewReader(io.NewSectionReader(f.file, 0, 1<<62))
	for offset := int64(0); ; {
		text, err := in.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		parsed, _ := frame.Parse(text[:len(text)-1])
		visit(line{seq: parsed.Seq, last: parsed.Last(), ends: parsed.Kind == frame.End}, offset, int64(len(text)))
		offset += int64(len(text))
	}
}

func (f *sessionFile) close() error {
	if f.file == nil {
		return nil
	}
	defer func() {
		_ = f.file.Close()
		f.file = nil
	}()
	if !f.unsorted {
		return nil
	}

	type extent struct{ seq, last, offset, size int64 }
	var extents []extent
	err := f.scan(func(l line, offset, size int64) {
		if l.seq > 0 {
			extents = append(extents, extent{l.seq, l.last, offset, size})
		}
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(extents, func(a, b extent) int { return cmp.Compare(a.seq, b.seq) })
	extents = slices.CompactFunc(extents, func(a, b extent) bool { return a.seq == b.seq && a.last == b.last })
	err = atomicfile.Write(f.path, func(w io.Writer) error {
		buf := make([]byte, 32<<10)
		for _, e := range extents {
			if _, err := io.CopyBuffer(struct{ io.Writer }{w}, io.NewSectionReader(f.file, e.offset, e.size), buf); err != nil {
				return err
			}
		}
		return f.file.Close() // Windows cannot replace an open file
	})
	f.unsorted = err != nil
	return err
}
