package jsonrpc

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// Flaw is what is wrong with a line that holds messages all the same.
type Flaw int

// The flaws of a line.
const (
	Sound      Flaw = iota
	Cut             // the recorder kept only its two ends
	TooDeep         // it nests past the limit
	BadUTF8         // it is JSON but for its encoding
	Noisy           // other text shares the line
	Glued           // several messages share the line
	Misencoded      // it is a JSON string, or UTF-16
	Malformed       // it is not JSON
	Spread          // the message takes several lines
)

// Line is what can be made out of one frame. Without messages, it is noise.
type Line struct {
	Messages []Message
	Batch    bool
	Flaw     Flaw
	// Noise is the other text of a Noisy line.
	Noise string
}

// Read finds the messages in a message frame.
func Read(f *frame.Frame, maxDepth int) Line {
	if f.Cut {
		return readCut(f.Body, f.Tail)
	}
	// An embedded message is valid, and too short a one cannot be too deep.
	if f.Embedded && len(f.Body) <= 2*maxDepth {
		return ReadJSON(f.Body)
	}
	check := jsonscan.Check(f.Body)
	if !check.Complete() {
		if line := readMisencoded(f.Body); len(line.Messages) > 0 {
			return line
		}
		return salvage(f.Body)
	}
	body, flaw := strings.TrimSpace(f.Body), Sound
	if !check.ASCII() && !utf8.ValidString(body) {
		body, flaw = strings.ToValidUTF8(body, "\ufffd"), BadUTF8
	}
	if check.Depth() > maxDepth {
		flaw = TooDeep
	}
	line := ReadJSON(body)
	line.Flaw = flaw
	return line
}

// ReadJSON reads a message or a batch.
func ReadJSON(body string) Line {
	var line Line
	add := func(raw string) {
		if m := Parse(raw); m.Kind != NotAMessage {
			line.Messages = append(line.Messages, m)
		}
	}
	if line.Batch = strings.HasPrefix(body, "["); !line.Batch {
		add(body)
		return line
	}
	for element := range gjson.Parse(body).Values() {
		add(element.Raw)
	}
	return line
}

// OneLine is safe for JSON, in which a line break can only be space.
func OneLine(raw string) string {
	if !strings.ContainsAny(raw, "\r\n") {
		return raw
	}
	return strings.NewReplacer("\r", "", "\n", "").Replace(raw)
}
