package jsonrpc

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
)

func readMisencoded(body string) Line {
	switch {
	case strings.HasPrefix(body, `"{`):
		body = gjson.Parse(body).Str
	case strings.Contains(body[:min(len(body), 8)], "{\x00"):
		body = strings.ReplaceAll(body[strings.IndexByte(body, '{'):], "\x00", "")
	default:
		return Line{}
	}
	if body = strings.TrimSpace(body); jsonscan.Prefix(body) != len(body) {
		return Line{}
	}
	line := ReadJSON(strings.ToValidUTF8(body, "\ufffd"))
	line.Flaw = Misencoded
	return line
}

// salvage finds messages among other text, and what is left of broken ones.
func salvage(body string) Line {
	// Each miss can scan the rest of the line, so their number is bounded.
	const maxMisses = 32
	var (
		line   Line
		noise  strings.Builder
		broken bool
		logged bool // the line ends with a whole object
		done   int
	)
	for at, misses := 0, 0; misses < maxMisses; {
		next := strings.IndexAny(body[at:], "{[")
		if next < 0 {
			break
		}
		at += next
		size := jsonscan.Prefix(body[at:])
		if size == 0 {
			if m := parseBroken(body[at:]); !broken && m.Kind != NotAMessage {
				line.Messages, broken = append(line.Messages, m), true
			}
			at, misses = at+1, misses+1
			continue
		}
		found := ReadJSON(strings.ToValidUTF8(body[at:at+size], "\ufffd")).Messages
		// Inside a broken message, an object with an id and a result may be mere data.
		found = slices.DeleteFunc(found, func(m Message) bool { return broken && !m.Version.Exists() })
		if len(found) > 0 {
			line.Messages = append(line.Messages, found...)
			noise.WriteString(body[done:at])
			done = at + size
		}
		at += size
		logged = strings.TrimSpace(body[at:]) == ""
	}
	if len(line.Messages) == 0 && !logged {
		// The last line of a reply that holds a raw newline still has its id, where that is written last.
		members, before := trailingMembers(body)
		var m Message
		if foreign := m.readMembers(members); m.ID != "" && m.Method == "" && (m.Version.Exists() || !foreign && strings.HasSuffix(before, "}") && body[0] != '{') {
			m.Raw, m.Kind, m.Broken = body, Response, true
			line.Messages, broken = []Message{m}, true
		}
	}

	noise.WriteString(body[done:])
	switch line.Noise = strings.TrimSpace(noise.String()); {
	case broken:
		line.Flaw, line.Noise = Malformed, ""
	case line.Noise == "":
		line.Flaw = Glued
	default:
		line.Flaw = Noisy
	}
	return line
}

func parseBroken(raw string) Message {
	if strings.HasPrefix(raw, "{'") { // a printed Python dict
		raw = strings.ReplaceAll(raw, "'", `"`)
	}
	m := Message{Raw: raw, Broken: true}
	if raw[0] != '{' || !strings.HasPrefix(strings.TrimLeft(raw[1:], " \t"), `"`) {
		return m
	}
	foreign := m.readMembers(raw)
	if m.ID == "" {
		// A stray quote derails the reading from the front, so try from the back.
		var end Message
		members, before := trailingMembers(raw)
		if endsForeign := end.readMembers(members); end.Version.Exists() {
			m.ID, m.Version = end.ID, end.Version
		} else if m.Version.Exists() && !endsForeign && strings.HasSuffix(before, "}") {
			m.ID = end.ID
		}
	}
	if m.ID != "" && (m.Version.Exists() || !foreign) {
		m.classify()
	}
	return m
}
