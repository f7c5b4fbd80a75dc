package jsonrpc

// A line that is not one JSON value is searched from left to right for brackets. Where a whole object or array
// starts at one, it is read as messages, and the search goes on after it. Where none does, the rest of the line may
// be a broken message, of which at least the id is wanted, and the search goes on at the next byte. So
//
//	[info] ready {"jsonrpc":"2.0","id":1,"result":{}}
//
// misses at the [, finds a response at the {, and leaves "[info] ready" as noise.

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
)

const (
	// maxMisses bounds the search, since each miss can scan the rest of the line.
	maxMisses = 32
	// maxUTF16Start is how many bytes of a line must show that it is UTF-16. A byte order mark may come first.
	maxUTF16Start = 8
)

// readMisencoded reads a message that was encoded as JSON twice, or written in UTF-16.
func readMisencoded(body string) Line {
	isUTF16 := strings.Contains(body[:min(len(body), maxUTF16Start)], "{\x00")
	switch {
	case strings.HasPrefix(body, `"{`):
		body = gjson.Parse(body).Str
	case isUTF16:
		// Dropping the NULs decodes ASCII, which is enough to find the id.
		body = strings.ReplaceAll(body[strings.IndexByte(body, '{'):], "\x00", "")
	default:
		return Line{}
	}

	body = strings.TrimSpace(body)
	if !isOneValue(body) {
		return Line{}
	}
	line := ReadJSON(validUTF8(body))
	line.Flaw = Misencoded
	return line
}

// salvage finds messages among other text, and what is left of a broken one.
func salvage(body string) Line {
	s := salvager{body: body}
	s.search()

	if len(s.messages) == 0 && !s.endsWithValue {
		if m, ok := parseReplyEnd(body); ok {
			return Line{Messages: []Message{m}, Flaw: Malformed}
		}
	}
	if s.hasBroken {
		return Line{Messages: s.messages, Flaw: Malformed}
	}

	s.noise.WriteString(body[s.done:])
	noise := strings.TrimSpace(s.noise.String())
	if noise == "" {
		return Line{Messages: s.messages, Flaw: Glued}
	}
	return Line{Messages: s.messages, Flaw: Noisy, Noise: noise}
}

// salvager is the state of the search in one line.
type salvager struct {
	body     string
	messages []Message
	// hasBroken says that one of the messages is broken. It runs to the end of the line, so there is only one.
	hasBroken bool
	// endsWithValue says that the line ends with a whole object or array, as a log line with its fields does.
	endsWithValue bool
	// noise is the text in body[:done] that is part of no whole message.
	noise strings.Builder
	done  int
}

func (s *salvager) search() {
	at := 0
	misses := 0
	for misses < maxMisses {
		bracket := strings.IndexAny(s.body[at:], "{[")
		if bracket < 0 {
			return
		}
		at += bracket

		if size := jsonscan.Prefix(s.body[at:]); size > 0 {
			s.takeWhole(at, at+size)
			at += size
		} else {
			s.takeBroken(at)
			at++
			misses++
		}
	}
}

// takeWhole keeps the messages in body[start:end], which is valid JSON.
func (s *salvager) takeWhole(start, end int) {
	s.endsWithValue = strings.TrimSpace(s.body[end:]) == ""

	found := ReadJSON(validUTF8(s.body[start:end])).Messages
	if s.hasBroken {
		// Inside a broken message, an object with an id and a result may be mere data.
		found = slices.DeleteFunc(found, func(m Message) bool { return !m.Version.Exists() })
	}
	if len(found) == 0 {
		return
	}

	s.messages = append(s.messages, found...)
	s.noise.WriteString(s.body[s.done:start])
	s.done = end
}

// takeBroken keeps body[start:], if that is the line's first broken message.
func (s *salvager) takeBroken(start int) {
	if s.hasBroken {
		return
	}
	if m := parseBroken(s.body[start:]); m.Kind != NotAMessage {
		s.messages = append(s.messages, m)
		s.hasBroken = true
	}
}

// parseBroken reads text that starts with a bracket and is not valid JSON. Without an id, it is no message.
func parseBroken(raw string) Message {
	if isPythonDict := strings.HasPrefix(raw, "{'"); isPythonDict {
		raw = strings.ReplaceAll(raw, "'", `"`)
	}
	m := Message{Raw: raw, Broken: true}
	startsLikeObject := raw[0] == '{' && strings.HasPrefix(strings.TrimLeft(raw[1:], " \t"), `"`)
	if !startsLikeObject {
		return m
	}

	hasOthers := m.readMembers(raw)
	if m.ID == "" {
		// A stray quote derails the reading from the front, so try from the back.
		end, closesEnvelope := parseEnd(raw)
		switch {
		case end.Version.Exists():
			m.ID = end.ID
			m.Version = end.Version
		case m.Version.Exists() && closesEnvelope:
			m.ID = end.ID
		}
	}

	if m.ID != "" && (m.Version.Exists() || !hasOthers) {
		m.classify()
	}
	return m
}

// parseReplyEnd recognises the last line of a reply that a raw newline split, such as `more text"}]},"id":7}`.
// That line has the id, if the server writes it last.
func parseReplyEnd(body string) (Message, bool) {
	m, closesEnvelope := parseEnd(body)
	if m.ID == "" || m.Method != "" {
		return Message{}, false
	}
	continuesAnotherLine := closesEnvelope && !strings.HasPrefix(body, "{")
	if !m.Version.Exists() && !continuesAnotherLine {
		return Message{}, false
	}

	m.Raw = body
	m.Kind = Response
	m.Broken = true
	return m, true
}

// parseEnd reads the whole members at the end of a broken text. closesEnvelope says that they look like the last
// of a message, and not of its data: all are JSON-RPC's own, and an object such as the result ends just before them.
func parseEnd(raw string) (end Message, closesEnvelope bool) {
	members, before := trailingMembers(raw)
	hasOthers := end.readMembers(members)
	return end, !hasOthers && strings.HasSuffix(before, "}")
}
