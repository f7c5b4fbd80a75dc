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

var lensDirections = map[string]frame.Direction{"client->server": frame.ToServer, "server->client": frame.ToClient}

// lens translates mcplens's lines, which are one session with no header.
type lens struct {
	label, session string
	seq            int64
}

// newLens takes the label from the handshake, or else from the file's name.
func newLens(reader *lines.Reader) *lens {
	name, _, _ := strings.Cut(filepath.Base(reader.Name), ".")
	for line := range strings.Lines(reader.Head) {
		if said := gjson.Get(lensBody(gjson.Parse(line)).String(), "result.serverInfo.name").Str; said != "" {
			return &lens{label: said}
		}
	}
	return &lens{label: name}
}

// lensBody prefers the bytes that were on the wire.
func lensBody(line gjson.Result) gjson.Result {
	if raw := line.Get("raw"); raw.Str != "" {
		return raw
	}
	return line.Get("payload")
}

func (l *lens) translate(line gjson.Result) ([]frame.Frame, error) {
	direction, body, seconds := lensDirections[line.Get("direction").Str], lensBody(line), line.Get("ts")
	switch {
	case direction == "" || body.Type == gjson.Null:
		return nil, nil
	case seconds.Type != gjson.Number:
		return nil, errors.New("no valid ts")
	}
	at := time.UnixMicro(int64(math.Round(seconds.Num * 1e6)))
	var frames []frame.Frame
	if l.seq == 0 {
		l.session, l.seq = ids.Short("mcplens", at.UTC().String(), body.String()), 1
		frames = append(frames, frame.Frame{Session: l.session, Seq: 1, Time: at, Kind: frame.Start,
			Header: &frame.Header{Label: cmp.Or(l.label, frame.UnknownLabel), Transport: "stdio", Recorder: "mcplens"}})
	}
	l.seq++
	f := frame.Frame{Session: l.session, Seq: l.seq, Time: at}
	setMessage(&f, direction, body)
	return append(frames, f), nil
}
