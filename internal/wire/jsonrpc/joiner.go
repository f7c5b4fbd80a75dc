package jsonrpc

// A server that pretty-prints its replies sends lines that are each noise:
//
//	{
//	  "jsonrpc": "2.0", "id": 1, "result": {}
//	}
//
// A Joiner holds such lines for as long as they could still become one JSON value, and reads it when they have.
// It also follows a message that will never be valid, because a raw newline split one of its strings.
// The later lines of that are pieces of a payload, and must not be quoted as if they were a log.

import (
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
)

// maxJoined bounds the memory that one stream's Joiner can hold.
const maxJoined = 1 << 20

// Joiner puts a message together again from the lines of one stream. The zero value is ready for use.
type Joiner struct {
	// held is the lines so far, which check has read.
	held  []byte
	check jsonscan.Checker
	// inBroken says that a broken message has not yet reached a line that ends with a brace.
	inBroken bool
}

// After starts anew after a line that held messages. body is its text.
func (j *Joiner) After(line *Line, body string) {
	*j = Joiner{inBroken: line.Flaw == Malformed && !endsWithBrace(body)}
}

// Add takes a line that holds no message. It returns the messages that the line completes, if any.
// piece says that the line is, or may yet be, a piece of a message rather than other text.
func (j *Joiner) Add(noise string) (line Line, piece bool) {
	startsMessage := strings.HasPrefix(noise, `{"jsonrpc"`) || strings.HasPrefix(noise, `{"result"`)
	piece = j.inBroken || startsMessage

	j.check.FeedString(noise + "\n")
	if j.check.Failed() && len(j.held) > 0 {
		// The held lines have come to nothing, but this one may start a value of its own.
		j.held = nil
		j.check = jsonscan.Check(noise + "\n")
	}
	if j.check.Failed() || len(j.held)+len(noise) > maxJoined {
		*j = Joiner{inBroken: piece && !endsWithBrace(noise)}
		return Line{}, piece
	}

	j.held = append(j.held, noise...)
	j.held = append(j.held, '\n')
	if !j.check.Complete() {
		return Line{}, true
	}

	line = ReadJSON(validUTF8(strings.TrimSpace(string(j.held))))
	line.Flaw = Spread
	*j = Joiner{}
	return line, piece
}

func endsWithBrace(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), "}") }
