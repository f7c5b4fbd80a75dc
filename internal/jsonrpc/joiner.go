package jsonrpc

import (
	"strings"

	"github.com/mcpotel/mcpotel/internal/jsonscan"
)

// maxJoined bounds the memory that one stream's Joiner can hold.
const maxJoined = 1 << 20

// Joiner puts a pretty-printed message together again from lines that are noise one by one.
type Joiner struct {
	text  []byte
	check jsonscan.Checker
}

// Reset forgets the lines so far.
func (j *Joiner) Reset() { *j = Joiner{} }

// Add takes a line of noise, and returns the messages that it completes.
func (j *Joiner) Add(noise string) Line {
	if j.check.FeedString(noise + "\n"); j.check.Failed() && len(j.text) > 0 {
		j.Reset()
		return j.Add(noise)
	}
	if j.check.Failed() || len(j.text)+len(noise) > maxJoined {
		j.Reset()
		return Line{}
	}
	j.text = append(append(j.text, noise...), '\n')
	if !j.check.Complete() {
		return Line{}
	}
	line := ReadJSON(strings.ToValidUTF8(strings.TrimSpace(string(j.text)), "\ufffd"))
	line.Flaw = Spread
	j.Reset()
	return line
}
