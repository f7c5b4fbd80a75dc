package importer

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// cassette is mcp-recorder's one JSON document. It has only latencies, so its calls are laid end to end.
type cassette struct {
	lines  *lines.Reader
	frames []numbered
	loaded bool
}

func (c *cassette) Next() (Line, error) {
	if !c.loaded {
		c.loaded = true
		if err := c.load(); err != nil {
			return Line{}, err
		}
	}
	if len(c.frames) == 0 {
		return Line{}, io.EOF
	}
	first := c.frames[0]
	c.frames = c.frames[1:]
	return first.line(), nil
}

func (c *cassette) load() error {
	text, err := c.lines.Rest()
	if err != nil {
		return err
	}
	text = strings.TrimRight(text, " \t\r\n\x1a")
	if _, err := parse(text); err != nil {
		return fmt.Errorf("this mcp-recorder cassette is %w", err)
	}
	metadata := gjson.Get(text, "metadata")
	at, err := time.Parse(time.RFC3339Nano, metadata.Get("recorded_at").Str)
	if err != nil {
		at = time.Unix(0, 0)
	}
	header := &frame.Header{Label: metadata.Get("server_info.name").Str, Transport: "stdio", Recorder: "mcp-recorder"}
	if strings.HasPrefix(metadata.Get("server_url").Str, "http") {
		header.Transport = "http"
	}
	session := ids.Short("mcp-recorder", gjson.Get(text, "@ugly").Raw)

	counted := 0
	c.lines.Line = 1
	add := func(f frame.Frame, from gjson.Result) {
		if from.Index > counted {
			c.lines.Line, counted = c.lines.Line+int64(strings.Count(text[counted:from.Index], "\n")), from.Index
		}
		f.Session, f.Seq, f.Time = session, int64(len(c.frames)+1), at
		c.frames = append(c.frames, numbered{Frame: f, number: c.lines.Line})
	}
	message := func(dir frame.Direction, body gjson.Result) {
		if body.Type == gjson.JSON {
			var f frame.Frame
			setMessage(&f, dir, body.Get("@ugly"))
			add(f, body)
		}
	}
	add(frame.Frame{Kind: frame.Start, Header: header}, gjson.Result{})
	for _, interaction := range gjson.Get(text, "interactions").All() {
		message(frame.ToServer, interaction.Get("request"))
		at = at.Add(time.Duration(max(0, interaction.Get("latency_ms").Num) * float64(time.Millisecond)))
		message(frame.ToClient, interaction.Get("response"))
	}
	return nil
}
