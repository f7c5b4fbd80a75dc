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

const mcpRecorder = "mcp-recorder"

// mcpRecorderFormat is one JSON document, a cassette. It has latencies but no times, so its calls are laid end to end.
//
//	{"metadata":{...},"interactions":[{"request":{...},"response":{...},"latency_ms":18}]}
var mcpRecorderFormat = format{recognise: recogniseCassette, open: openCassette}

func recogniseCassette(head string) bool {
	document := gjson.Parse(head)
	return document.Get("interactions").IsArray() && document.Get("metadata").IsObject()
}

func openCassette(src *lines.Reader) Capture { return &cassette{src: src} }

// cassette translates the whole document when its first line is asked for.
type cassette struct {
	src    *lines.Reader
	loaded bool
	// frames are those that Next has not returned yet.
	frames []cassetteFrame

	// The rest is the state of loading.
	document string
	session  string
	now      time.Time
	// counted is the index in document up to which src.Line has counted the lines.
	counted int
}

// cassetteFrame is a frame, and the number of the line on which its message starts.
type cassetteFrame struct {
	frame.Frame
	number int64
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
	return lineOf(&first.Frame, first.number), nil
}

func (c *cassette) load() error {
	text, err := c.src.Rest()
	if err != nil {
		return err
	}
	c.document = strings.TrimRight(text, lines.Space)
	if err := checkJSON(c.document); err != nil {
		return fmt.Errorf("this %s cassette is %w", mcpRecorder, err)
	}

	metadata := gjson.Get(c.document, "metadata")
	c.now, err = time.Parse(time.RFC3339Nano, metadata.Get("recorded_at").Str)
	if err != nil {
		c.now = time.Unix(0, 0)
	}
	// The id derives from the content without its white space, so a reformatted copy is the same session.
	c.session = ids.Short(mcpRecorder, gjson.Get(c.document, "@ugly").Raw)
	c.src.Line = 1
	c.add(frame.Frame{Kind: frame.Start, Header: cassetteHeader(metadata)})

	for _, interaction := range gjson.Get(c.document, "interactions").All() {
		c.addMessage(frame.ToServer, interaction.Get("request"))
		millis := max(0, interaction.Get("latency_ms").Num)
		c.now = c.now.Add(time.Duration(millis * float64(time.Millisecond)))
		c.addMessage(frame.ToClient, interaction.Get("response"))
	}
	c.document = ""
	return nil
}

func cassetteHeader(metadata gjson.Result) *frame.Header {
	header := &frame.Header{Label: metadata.Get("server_info.name").Str, Transport: "stdio", Recorder: mcpRecorder}
	if strings.HasPrefix(metadata.Get("server_url").Str, "http") {
		header.Transport = "http"
	}
	return header
}

// addMessage passes over a null, which an interaction has where nothing was sent.
func (c *cassette) addMessage(dir frame.Direction, body gjson.Result) {
	if body.Type != gjson.JSON {
		return
	}
	if body.Index > c.counted {
		c.src.Line += int64(strings.Count(c.document[c.counted:body.Index], "\n"))
		c.counted = body.Index
	}

	var f frame.Frame
	setMessage(&f, dir, body.Get("@ugly"))
	c.add(f)
}

func (c *cassette) add(f frame.Frame) {
	f.Session = c.session
	f.Seq = int64(len(c.frames) + 1)
	f.Time = c.now
	c.frames = append(c.frames, cassetteFrame{Frame: f, number: c.src.Line})
}
