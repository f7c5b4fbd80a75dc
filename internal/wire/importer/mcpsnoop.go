package importer

import (
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// snoop translates mcpsnoop's lines. It keeps their numbers, so that a jump reads as lost frames.
type snoop struct {
	// shift is 1 for a session that has no meta line, and was given a start.
	shift map[string]int64
}

func (s *snoop) translate(line gjson.Result) ([]frame.Frame, error) {
	m := line.Map()
	if m["session_id"].Str == "" {
		return nil, errors.New("no valid session_id")
	}
	f := frame.Frame{Session: ids.Short("mcpsnoop", m["session_id"].Str), Seq: m["seq"].Int(), Kind: frame.Tick}
	f.Time, _ = time.Parse(time.RFC3339Nano, m["ts"].Str) // reading the frame reports it
	body := m["raw"]
	if !body.Exists() || body.Type == gjson.Null {
		body = m["text"]
	}

	var frames []frame.Frame
	if _, known := s.shift[f.Session]; !known {
		if s.shift == nil {
			s.shift = map[string]int64{}
		}
		start := frame.Frame{Session: f.Session, Seq: 1, Time: f.Time, Kind: frame.Start, Header: snoopHeader(m)}
		if s.shift[f.Session] = 0; f.Seq <= 1 && m["direction"].Str != "meta" {
			s.shift[f.Session] = 2 - f.Seq
		}
		if frames = append(frames, start); f.Seq <= 1 && m["direction"].Str == "meta" {
			s.shift[f.Session] = 1 - f.Seq
			return frames, nil
		}
	}
	f.Seq += s.shift[f.Session]

	// What is not understood stays a tick, which holds its number.
	switch direction := frame.Direction(m["direction"].Str); {
	case !body.Exists():
	case direction == frame.ToServer || direction == frame.ToClient:
		if setMessage(&f, direction, body); m["truncated"].Bool() {
			f.Cut, f.Size, f.Embedded = true, int64(len(f.Body)), false
		}
	case string(direction) == string(frame.Stderr):
		f.Kind, f.Body, f.EOL = frame.Stderr, body.String(), "\n"
	}
	return append(frames, f), nil
}

func snoopHeader(m map[string]gjson.Result) *frame.Header {
	h := &frame.Header{Label: m["server_label"].Str, Transport: m["transport"].Str, Recorder: "mcpsnoop"}
	if m["direction"].Str == "meta" {
		for _, word := range m["raw"].Get("command").Array() {
			h.Command = append(h.Command, word.String())
		}
		h.Command, h.Cwd = secret.Command(h.Command), m["raw"].Get("cwd").Str
	}
	return h
}
