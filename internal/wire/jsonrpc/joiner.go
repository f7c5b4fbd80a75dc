package jsonrpc

import (
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
)

// maxJoined bounds the memory that one stream's Joiner can hold.
const maxJoined = 1 << 20

// Joiner puts a pretty-printed message together again from lines that are noise one by one.
type Joiner struct {
	text  []byte
	check jsonscan.Checker
	// unfinished says that a broken message has not yet reached a closing brace.
	unfinished bool
}

// After starts anew after a line that held messages.
func (j *Joiner) After(line *Line, body string) {
	*j = Joiner{unfinished: line.Flaw == Malformed && !closes(body)}
}

func closes(body string) bool { return strings.HasSuffix(strings.TrimSpace(body), "}") }

// Add takes a line that holds no message. It returns the messages that the line
// completes, and whether the line is a piece of one rather than other text.
func (j *Joiner) Add(noise string) (line Line, piece bool) {
	opens := strings.HasPrefix(noise, `{"jsonrpc"`) || strings.HasPrefix(noise, `{"result"`)
	piece = j.unfinished || opens
	unfinished := piece && !closes(noise)
	if j.check.FeedString(noise + "\n"); j.check.Failed() && len(j.text) > 0 {
		j.text, j.check = nil, jsonscan.Check(noise+"\n")
	}
	if j.check.Failed() || len(j.text)+len(noise) > maxJoined {
		*j = Joiner{unfinished: unfinished}
		return Line{}, piece
	}
	if j.text = append(append(j.text, noise...), '\n'); !j.check.Complete() {
		return Line{}, true
	}
	line = ReadJSON(strings.ToValidUTF8(strings.TrimSpace(string(j.text)), "\ufffd"))
	line.Flaw = Spread
	*j = Joiner{}
	return line, piece
}
