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

// Line is what can be made out of one frame. Without messages, it is noise, and its Flaw means nothing.
type Line struct {
	Messages []Message
	// Batch says that the line is a JSON array.
	Batch bool
	Flaw  Flaw
	// Noise is the other text that shares the line with its messages.
	Noise string
}

// add keeps m if it is a message.
func (l *Line) add(m Message) {
	if m.Kind != NotAMessage {
		l.Messages = append(l.Messages, m)
	}
}

// Read finds the messages in a message frame. A line that nests deeper than maxDepth has the flaw TooDeep.
func Read(f *frame.Frame, maxDepth int) Line {
	if f.Cut {
		return readCut(f.Body, f.Tail)
	}

	// The usual case needs no check: an embedded body is valid, and each level of nesting takes two brackets.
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

	body := strings.TrimSpace(f.Body)
	flaw := Sound
	if !check.ASCII() && !utf8.ValidString(body) {
		body = validUTF8(body)
		flaw = BadUTF8
	}
	if check.Depth() > maxDepth {
		flaw = TooDeep
	}

	line := ReadJSON(body)
	line.Flaw = flaw
	return line
}

// ReadJSON reads a message or a batch, without looking for flaws.
func ReadJSON(body string) Line {
	line := Line{Batch: strings.HasPrefix(body, "[")}
	if !line.Batch {
		line.add(Parse(body))
		return line
	}
	for element := range gjson.Parse(body).Values() {
		line.add(Parse(element.Raw))
	}
	return line
}

// OneLine removes the line breaks from valid JSON. They can only be space there, so the value stays the same.
func OneLine(raw string) string {
	if !strings.ContainsAny(raw, "\r\n") {
		return raw
	}
	return strings.NewReplacer("\r", "", "\n", "").Replace(raw)
}

// isOneValue reports whether s is exactly one object or array, or is empty.
func isOneValue(s string) bool { return jsonscan.Prefix(s) == len(s) }

func validUTF8(s string) string { return strings.ToValidUTF8(s, "\ufffd") }
