package recording

import (
	"io"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/importer"
)

// Open opens the recording at path to read on from a position. The zero Position is its start.
func Open(path string, from Position) (*Reader, error) {
	src, err := lines.Open(path, from.Position)
	if err != nil {
		return nil, err
	}
	if from.Offset > 0 {
		return newReader(src, from), nil
	}
	return recogniseReader(newReader(src, from))
}

// FromLines reads a recording, or another recorder's capture, from its start. It takes over closing src.
func FromLines(src *lines.Reader) (*Reader, error) {
	return recogniseReader(newReader(src, Position{}))
}

// NewReader reads plain text that is already at the position from.
func NewReader(src io.Reader, name string, from Position) *Reader {
	return newReader(lines.Plain(src, name, from.Position), from)
}

// recogniseReader readies r, which is at the start of its file, for a recording or a capture. Otherwise it closes r.
func recogniseReader(r *Reader) (*Reader, error) {
	err := recognise(r.src.Head)
	if err == nil {
		return r, nil
	}
	r.capture = importer.Recognise(r.src)
	if r.capture != nil {
		return r, nil
	}
	_ = r.Close()
	return nil, r.src.Blame(err)
}
