package recording

import (
	"io"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/importer"
)

// Open opens the recording at path to read on from a position. The zero Position is its start.
func Open(path string, from Position) (*Reader, error) {
	reader, err := lines.Open(path, from.Position)
	if err != nil {
		return nil, err
	}
	return read(reader, from)
}

// FromLines reads a recording, or another recorder's capture, from its start. It takes over closing lines.
func FromLines(reader *lines.Reader) (*Reader, error) { return read(reader, Position{}) }

// NewReader reads plain text that is already at the position from.
func NewReader(src io.Reader, name string, from Position) *Reader {
	return newReader(lines.Plain(src, name, from.Position), from)
}

func read(reader *lines.Reader, from Position) (*Reader, error) {
	r := newReader(reader, from)
	if from.Offset > 0 {
		return r, nil
	}
	if err := recognise(reader.Head); err != nil {
		if r.capture = importer.Recognise(reader); r.capture == nil {
			_ = reader.Close()
			return nil, reader.Blame(err)
		}
	}
	return r, nil
}
