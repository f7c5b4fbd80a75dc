package recording

import (
	"io"

	"github.com/mcpotel/mcpotel/internal/base/textfile"
	"github.com/mcpotel/mcpotel/internal/wire/peer"
)

// Open opens the recording at path to read on from a position. The zero Position is its start.
func Open(path string, from Position) (*Reader, error) {
	lines, err := textfile.Open(path, from.Position)
	if err != nil {
		return nil, err
	}
	return read(lines, from)
}

// FromLines reads a recording, or another recorder's capture, from its start. It takes over closing lines.
func FromLines(lines *textfile.Reader) (*Reader, error) { return read(lines, Position{}) }

// NewReader reads plain text that is already at the position from.
func NewReader(src io.Reader, name string, from Position) *Reader {
	return newReader(textfile.Plain(src, name, from.Position), from)
}

func read(lines *textfile.Reader, from Position) (*Reader, error) {
	r := newReader(lines, from)
	if from.Offset > 0 {
		return r, nil
	}
	if err := recognise(lines.Head); err != nil {
		if r.capture = peer.Recognise(lines); r.capture == nil {
			_ = lines.Close()
			return nil, lines.Blame(err)
		}
	}
	return r, nil
}
