// Package importer reads the captures of other recorders as the lines of a recording.
package importer

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// Line is a line of a recording, made from the line Number of a file.
type Line struct {
	Text   string
	Number int64
	// Damage says why that line could not be read.
	Damage error
}

// Capture is another recorder's file.
type Capture interface {
	// Next returns io.EOF at the end.
	Next() (Line, error)
}

// Recognise returns nil unless lines are the start of a capture.
func Recognise(reader *lines.Reader) Capture {
	if doc := gjson.Parse(reader.Head); doc.Get("interactions").IsArray() && doc.Get("metadata").IsObject() {
		return &cassette{lines: reader}
	}
	for line := range strings.Lines(reader.Head) {
		switch direction := gjson.Get(line, "direction").Str; {
		case !strings.HasPrefix(strings.TrimSpace(line), "{"):
		case direction != "" && gjson.Get(line, "session_id").Exists() && gjson.Get(line, "seq").Exists():
			return &byLine{lines: reader, translate: new(snoop).translate}
		case lensDirections[direction] != "":
			return &byLine{lines: reader, translate: newLens(reader).translate}
		}
	}
	return nil
}

// numbered is a frame, or damage, and where it came from.
type numbered struct {
	frame.Frame
	number int64
	damage error
}

func (n *numbered) line() Line {
	if n.damage != nil {
		return Line{Number: n.number, Damage: n.damage}
	}
	return Line{Text: string(frame.Append(nil, &n.Frame)), Number: n.number}
}

var errNotJSON = errors.New("not JSON")

// parse takes bad UTF-8 in a string, which mcpsnoop writes.
func parse(text string) (gjson.Result, error) {
	switch check := jsonscan.Check(text); {
	case check.Failed():
		return gjson.Result{}, errNotJSON
	case !check.Complete():
		return gjson.Result{}, errors.New("cut short")
	}
	return gjson.Parse(text), nil
}

// setMessage makes f a message: the text of a string, or else the JSON as it stands.
func setMessage(f *frame.Frame, dir frame.Direction, body gjson.Result) {
	f.Kind, f.Dir, f.Body, f.EOL = frame.Message, dir, body.Raw, "\n"
	if body.Type == gjson.String {
		f.Body = strings.TrimRight(body.Str, "\r\n")
	}
	check := jsonscan.Check(f.Body)
	f.Embedded = frame.Embeddable(f.Body, &check)
}
