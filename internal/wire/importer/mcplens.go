package importer

import (
	"cmp"
	"errors"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const mcplens = "mcplens"

// mcplensFormat is one session without a header, in lines such as
//
//	{"ts":1767258000.25,"direction":"client->server","payload":{...}}
var mcplensFormat = format{recognise: recogniseLens, open: openLens}

func recogniseLens(head string) bool {
	return anyLine(head, func(line gjson.Result) bool { return lensDirection(line) != "" })
}

func openLens(src *lines.Reader) Capture {
	session := &lensSession{label: lensLabel(src)}
	return newLineCapture(src, session.translate)
}

// lensLabel is the server's name in the handshake, or else the file's name.
func lensLabel(src *lines.Reader) string {
	for line := range strings.Lines(src.Head) {
		message := lensBody(gjson.Parse(line)).String()
		if name := gjson.Get(message, "result.serverInfo.name").Str; name != "" {
			return name
		}
	}
	stem, _, _ := strings.Cut(filepath.Base(src.Name), ".")
	return cmp.Or(stem, frame.UnknownLabel)
}

// lensDirection is "" for a line that holds no message.
func lensDirection(line gjson.Result) frame.Direction {
	switch line.Get("direction").Str {
	case "client->server":
		return frame.ToServer
	case "server->client":
		return frame.ToClient
	default:
		return ""
	}
}

// lensBody prefers the bytes that were on the wire.
func lensBody(line gjson.Result) gjson.Result {
	if raw := line.Get("raw"); raw.Str != "" {
		return raw
	}
	return line.Get("payload")
}

// lensSession numbers the frames of a file.
type lensSession struct {
	label, id string
	// seq is the number of the last frame, or 0 before the start frame.
	seq int64
}

func (s *lensSession) translate(line gjson.Result) ([]frame.Frame, error) {
	direction := lensDirection(line)
	body := lensBody(line)
	if direction == "" || body.Type == gjson.Null {
		return nil, nil
	}
	seconds := line.Get("ts")
	if seconds.Type != gjson.Number {
		return nil, errors.New("no valid ts")
	}
	at := time.UnixMicro(int64(math.Round(seconds.Num * 1e6)))

	var frames []frame.Frame
	if s.seq == 0 {
		// The id derives from the first message, so a copy of the file is the same session.
		s.id = ids.Short(mcplens, at.UTC().String(), body.String())
		start := s.nextFrame(at)
		start.Kind = frame.Start
		start.Header = &frame.Header{Label: s.label, Transport: "stdio", Recorder: mcplens}
		frames = append(frames, start)
	}

	message := s.nextFrame(at)
	setMessage(&message, direction, body)
	return append(frames, message), nil
}

func (s *lensSession) nextFrame(at time.Time) frame.Frame {
	s.seq++
	return frame.Frame{Session: s.id, Seq: s.seq, Time: at}
}
