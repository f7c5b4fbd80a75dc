package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/importer"
)

const (
	batchEntries = 512
	// entryBytes is the size that an entry may have, on average, before it makes its batch shorter.
	entryBytes = 2 << 10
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
	// From and To are the bytes of the file that hold the line. They are 0 unless the file is plain text in our format.
	From, To int64
	// Unreadable says what is wrong with the line.
	Unreadable string
	// Abandoned says that nothing more will come of this session.
	Abandoned bool
}

// IsFrame reports whether e holds a frame.
func (e *Entry) IsFrame() bool { return e.Line != "" }

// Position is a place between two lines, with what a reader needs to go on from there.
type Position struct {
	lines.Position
	// Open maps the id of each session that has not ended to its start line.
	Open map[string]string `json:"open,omitempty"`
}

// Reader reads a recording in batches.
type Reader struct {
	lines *lines.Reader
	// capture is set for another recorder's file.
	capture   importer.Capture
	open      map[string]*Session
	current   *Session
	from      int64   // where the line being read begins
	lastBatch int     // how long that was, as a guess at the next
	homeless  []Entry // unreadable lines that came before any session
}

func newReader(reader *lines.Reader, from Position) *Reader {
	r := &Reader{lines: reader, open: map[string]*Session{}}
	for id, startLine := range from.Open {
		if s, err := NewSession(id, reader.Name, startLine); err == nil {
			r.open[id], r.current = s, s
		}
	}
	return r
}

// SetGrowing says whether the writer may add more. The end of the input then ends
// no session, an unfinished line waits for its rest, and reading can go on later.
func (r *Reader) SetGrowing(growing bool) { r.lines.Growing = growing }

// Close closes the file, if there is one.
func (r *Reader) Close() error { return r.lines.Close() }

// Position is the place after the last batch. A capture can only be read from its start.
func (r *Reader) Position() Position {
	p := Position{Open: make(map[string]string, len(r.open))}
	if r.capture == nil {
		p.Position = r.lines.Position
	}
	for id, s := range r.open {
		p.Open[id] = s.StartLine
	}
	return p
}

// next returns up to about limit entries, or io.EOF if there are none.
func (r *Reader) next(limit int) ([]Entry, error) {
	batch := make([]Entry, 0, min(limit, r.lastBatch))
	defer func() { r.lastBatch = len(batch) }()
	for from := r.lines.Offset; len(batch) == 0 || len(batch) < limit && r.lines.Offset-from < int64(limit)*entryBytes; {
		r.from = r.lines.Offset
		line, err := r.readLine()
		if errors.Is(err, io.EOF) {
			return r.atEnd(batch)
		}
		if err == nil {
			batch, err = r.add(batch, line)
		}
		if err != nil {
			return batch, r.lines.Blame(err)
		}
	}
	return batch, nil
}

// Each hands every batch to use, up to the end of the input.
func (r *Reader) Each(use func([]Entry) error) error {
	for {
		batch, err := r.next(batchEntries)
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

func (r *Reader) readLine() (importer.Line, error) {
	if r.capture != nil {
		return r.capture.Next()
	}
	text, err := r.lines.Next()
	return importer.Line{Text: text, Number: r.lines.Line}, err
}

func (r *Reader) add(batch []Entry, read importer.Line) ([]Entry, error) {
	line := read.Text
	f, err := frame.Parse(line)
	if _, newer := errors.AsType[*frame.VersionError](err); newer {
		return batch, err
	}
	if err = cmp.Or(read.Damage, err); err != nil {
		e := Entry{Session: r.current, Number: read.Number, Unreadable: err.Error()}
		if r.current == nil {
			r.homeless = append(r.homeless, e)
			return batch, nil
		}
		return append(batch, e), nil
	}

	s := r.open[f.Session]
	switch {
	case f.Kind == frame.Start:
		s = &Session{ID: strings.Clone(f.Session), File: r.lines.Name, StartLine: line, Start: f}
	case s == nil && r.current != nil && r.current.ID == f.Session:
		s = r.current
	case s == nil:
		s, _ = NewSession(strings.Clone(f.Session), r.lines.Name, "") // Parse checked the id
	}
	r.open[s.ID], r.current = s, s
	if f.Kind == frame.End {
		delete(r.open, s.ID)
	}
	entry := Entry{Session: s, Number: read.Number, Line: line, Frame: f}
	if r.capture == nil && r.lines.Verbatim {
		entry.From, entry.To = r.from, r.lines.Offset
	}
	batch = append(batch, entry)
	for _, e := range r.homeless {
		e.Session = s
		batch = append(batch, e)
	}
	r.homeless = nil
	return batch, nil
}

func (r *Reader) atEnd(batch []Entry) ([]Entry, error) {
	if !r.lines.Growing {
		if len(r.homeless) > 0 {
			first := r.homeless[0]
			return nil, fmt.Errorf("%s:%d: no frame can be read; this line is damaged (%s)", r.lines.Name, first.Number, first.Unreadable)
		}
		for _, id := range slices.Sorted(maps.Keys(r.open)) {
			batch = append(batch, Entry{Session: r.open[id], Number: r.lines.Line, Abandoned: true})
		}
		clear(r.open)
	}
	if len(batch) == 0 {
		return nil, io.EOF
	}
	return batch, nil
}
