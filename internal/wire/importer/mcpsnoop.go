package importer

import (
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const mcpsnoop = "mcpsnoop"

// mcpsnoopFormat is any number of sessions, each of which may start with a line of the direction "meta".
//
//	{"session_id":"A","server_label":"files","seq":2,"ts":"2026-01-01T09:00:01Z","direction":"c2s","raw":{...}}
var mcpsnoopFormat = format{recognise: recogniseSnoop, open: openSnoop}

func recogniseSnoop(head string) bool {
	return anyLine(head, func(line gjson.Result) bool {
		return line.Get("direction").Str != "" && line.Get("session_id").Exists() && line.Get("seq").Exists()
	})
}

func openSnoop(src *lines.Reader) Capture {
	sessions := &snoopSessions{shift: map[string]int64{}}
	return newLineCapture(src, sessions.translate)
}

// snoopLine is the members of a line.
type snoopLine map[string]gjson.Result

// snoopSessions keeps the steps between mcpsnoop's numbers, so that a jump reads as lost frames.
type snoopSessions struct {
	// shift is what to add to the numbers of each session that has started, since the start frame takes number 1.
	shift map[string]int64
}

func (s *snoopSessions) translate(parsed gjson.Result) ([]frame.Frame, error) {
	line := snoopLine(parsed.Map())
	if line["session_id"].Str == "" {
		return nil, errors.New("no valid session_id")
	}
	f := line.frame()

	shift, started := s.shift[f.Session]
	if started {
		f.Seq += shift
		return []frame.Frame{f}, nil
	}

	start := frame.Frame{Session: f.Session, Seq: 1, Time: f.Time, Kind: frame.Start, Header: line.header()}
	switch {
	case f.Seq > start.Seq: // the session's first lines are missing
		s.shift[f.Session] = 0
	case line.isMeta(): // the line becomes the start frame
		s.shift[f.Session] = start.Seq - f.Seq
		return []frame.Frame{start}, nil
	default: // the line makes room for the start frame
		s.shift[f.Session] = start.Seq + 1 - f.Seq
	}
	f.Seq += s.shift[f.Session]
	return []frame.Frame{start, f}, nil
}

func (l snoopLine) isMeta() bool { return l["direction"].Str == "meta" }

// frame has mcpsnoop's own number. A line that is not understood is a tick, so that its number is no gap.
func (l snoopLine) frame() frame.Frame {
	f := frame.Frame{Session: ids.Short(mcpsnoop, l["session_id"].Str), Seq: l["seq"].Int(), Kind: frame.Tick}
	f.Time, _ = time.Parse(time.RFC3339Nano, l["ts"].Str) // the reader of the frame reports a zero time

	body := l["raw"]
	if body.Type == gjson.Null {
		body = l["text"]
	}
	if !body.Exists() {
		return f
	}

	switch direction := l["direction"].Str; direction {
	case "c2s", "s2c":
		setMessage(&f, frame.Direction(direction), body)
		if l["truncated"].Bool() {
			f.Cut = true
			f.Size = int64(len(f.Body))
			f.Embedded = false
		}
	case "stderr":
		f.Kind = frame.Stderr
		f.Body = body.String()
		f.EOL = "\n"
	}
	return f
}

func (l snoopLine) header() *frame.Header {
	header := &frame.Header{Label: l["server_label"].Str, Transport: l["transport"].Str, Recorder: mcpsnoop}
	if !l.isMeta() {
		return header
	}

	var command []string
	for _, word := range l["raw"].Get("command").Array() {
		command = append(command, word.String())
	}
	header.Command = secret.Command(command)
	header.Cwd = l["raw"].Get("cwd").Str
	return header
}
