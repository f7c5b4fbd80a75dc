package recording

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/frame"
)

const (
	// A batch ends at whichever of these it reaches first.
	batchEntries = 512
	batchBytes   = 1 << 20

	// maxLine is above the longest line that a shim writes.
	maxLine = frame.LargestMaxSize / 2 * 3
)

// Session is what every frame needs to know about its session.
type Session struct {
	ID   string
	File string
	// StartLine is the session's first line, or "" if that is missing. Start is it, parsed.
	StartLine string
	Start     frame.Frame
}

// NewSession describes a session from its start line, which may be missing.
func NewSession(id, file, startLine string) (*Session, error) {
	s := &Session{ID: id, File: file, StartLine: startLine}
	if !frame.ValidSession(id) {
		return nil, errors.New("no valid session id")
	}
	if startLine == "" {
		s.Start.Header = &frame.Header{Label: frame.UnknownLabel}
		return s, nil
	}
	var err error
	if s.Start, err = frame.Parse(startLine); err != nil {
		return nil, err
	}
	if s.Start.Kind != frame.Start || s.Start.Session != id {
		return nil, errors.New("the start frame is not this session's")
	}
	return s, nil
}

// Entry is a frame, a line that could not be read, or word that a session stops without an end frame.
type Entry struct {
	Session *Session
	// Number is the line's number in the file.
	Number int64

	// Line and Frame are set for a frame.
	Line  string
	Frame frame.Frame
	// Unreadable says what is wrong with the line.
	Unreadable string
	// Abandoned says that nothing more will come of this session.
	Abandoned bool
}

// IsFrame reports whether e holds a frame.
func (e *Entry) IsFrame() bool { return e.Line != "" }

// Position is a place between two lines, with what a reader needs to go on from there.
type Position struct {
	Offset int64 `json:"offset"`
	Line   int64 `json:"line"`
	// Open maps the id of each session that has not ended to its start line.
	Open map[string]string `json:"open,omitempty"`
}

// Reader reads a recording in batches.
type Reader struct {
	// Growing says that the writer may add more. The end of the input then ends
	// no session, an unfinished line waits for its rest, and reading can go on later.
	Growing bool

	in       *bufio.Reader
	name     string
	closer   io.Closer
	offset   int64
	line     int64
	partial  []byte
	skipped  int64 // bytes of an overlong line that were not kept
	open     map[string]*Session
	current  *Session
	homeless []Entry // unreadable lines that came before any session
}

// NewReader reads plain text that is already at the position from.
func NewReader(src io.Reader, name string, from Position) *Reader {
	r := &Reader{in: bufio.NewReaderSize(src, sniffSize), name: name, offset: from.Offset, line: from.Line, open: map[string]*Session{}}
	for id, startLine := range from.Open {
		if s, err := NewSession(id, name, startLine); err == nil {
			r.open[id], r.current = s, s
		}
	}
	return r
}

// Close closes the file, if the Reader opened one.
func (r *Reader) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Position is the place after the last batch.
func (r *Reader) Position() Position {
	p := Position{Offset: r.offset, Line: r.line, Open: make(map[string]string, len(r.open))}
	for id, s := range r.open {
		p.Open[id] = s.StartLine
	}
	return p
}

// Next returns the next entries, or io.EOF if there are none.
func (r *Reader) Next() ([]Entry, error) {
	var batch []Entry
	for from := r.offset; len(batch) == 0 || len(batch) < batchEntries && r.offset-from < batchBytes; {
		line, err := r.readLine()
		if errors.Is(err, io.EOF) {
			return r.atEnd(batch)
		}
		if err == nil {
			batch, err = r.add(batch, line)
		}
		if err != nil {
			return batch, fmt.Errorf("%s:%d: %w", r.name, max(r.line, 1), err)
		}
	}
	return batch, nil
}

// Each hands every batch to use, up to the end of the input.
func (r *Reader) Each(use func([]Entry) error) error {
	for {
		batch, err := r.Next()
		if len(batch) > 0 {
			if err := use(batch); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (r *Reader) readLine() (string, error) {
	for {
		part, err := r.in.ReadSlice('\n')
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = io.EOF // a truncated gzip file is a torn file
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
		r.offset += int64(len(part)) + r.skipped
		r.line++
		if r.partial, r.skipped = r.partial[:0], 0; cap(r.partial) > keptBuffer {
			r.partial = nil
		}
		return string(part), nil
	}
}

func (r *Reader) add(batch []Entry, line string) ([]Entry, error) {
	line = strings.Trim(strings.TrimPrefix(line, bom), " \t\r\n\x1a")
	if line == "" {
		return batch, nil
	}
	f, err := frame.Parse(line)
	if _, newer := errors.AsType[*frame.VersionError](err); newer {
		return batch, err
	}
	if err != nil {
		e := Entry{Session: r.current, Number: r.line, Unreadable: err.Error()}
		if r.current == nil {
			r.homeless = append(r.homeless, e)
			return batch, nil
		}
		return append(batch, e), nil
	}

	s := r.open[f.Session]
	switch {
	case f.Kind == frame.Start:
		s = &Session{ID: strings.Clone(f.Session), File: r.name, StartLine: line, Start: f}
	case s == nil && r.current != nil && r.current.ID == f.Session:
		s = r.current
	case s == nil:
		s, _ = NewSession(strings.Clone(f.Session), r.name, "") // Parse checked the id
	}
	r.open[s.ID], r.current = s, s
	if f.Kind == frame.End {
		delete(r.open, s.ID)
	}
	batch = append(batch, Entry{Session: s, Number: r.line, Line: line, Frame: f})
	for _, e := range r.homeless {
		e.Session = s
		batch = append(batch, e)
	}
	r.homeless = nil
	return batch, nil
}

func (r *Reader) atEnd(batch []Entry) ([]Entry, error) {
	if !r.Growing {
		if len(r.homeless) > 0 {
			first := r.homeless[0]
			return nil, fmt.Errorf("%s:%d: no frame can be read; this line is damaged (%s)", r.name, first.Number, first.Unreadable)
		}
		for _, id := range slices.Sorted(maps.Keys(r.open)) {
			batch = append(batch, Entry{Session: r.open[id], Number: r.line, Abandoned: true})
		}
		clear(r.open)
	}
	if len(batch) == 0 {
		return nil, io.EOF
	}
	return batch, nil
}
