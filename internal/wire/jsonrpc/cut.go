package jsonrpc

// Of a line that is too large, a recording keeps the head and the tail. The head is read from the front as far as
// it goes. But some SDKs write the id last, so the tail matters too, and that starts in the middle of some value.
// It is tried at each comma, with an opening bracket in the comma's place, until that gives valid JSON:
//
//	tail                  xxx"}],"isError":true},"id":7}
//	at the first comma          {"isError":true},"id":7}    not valid
//	at the second                               {"id":7}    valid: these are the last members

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// maxNoiseBeforeCut is how far into a cut line its message is looked for.
const maxNoiseBeforeCut = 1024

func readCut(head, tail string) Line {
	head = strings.TrimSpace(head)

	var line Line
	if strings.HasPrefix(head, "[") {
		line = ReadJSON(head)
		line.Messages = append(line.Messages, trailingElements(tail, line.Messages)...)
	} else if start := objectStart(head); start >= 0 {
		line.Noise = head[:start]
		line.add(parseCut(head[start:], tail))
	}
	line.Flaw = Cut
	return line
}

// objectStart is the index at which an object starts in the head of a cut line, or -1.
func objectStart(head string) int {
	if strings.HasPrefix(head, "{") {
		return 0
	}
	return strings.Index(head[:min(len(head), maxNoiseBeforeCut)], `{"`)
}

// parseCut reads a message from its two ends.
func parseCut(head, tail string) Message {
	m := Message{Raw: head}
	m.readMembers(head)
	members, before := trailingMembers(tail)
	m.readMembers(members)

	// isError usually follows the content that was cut. It decides the call's outcome, so it is worth more than the head.
	endsWithIsError := strings.HasSuffix(strings.ReplaceAll(before, " ", ""), `"isError":true}`)
	if m.Result.Exists() && endsWithIsError {
		m.Result = gjson.Parse(`{"isError":true}`)
	}

	m.classify()
	return m
}

// trailingMembers returns, as an object, the whole members at the end of an object whose start is lost.
// before is the text up to them.
func trailingMembers(tail string) (members, before string) {
	tail = strings.TrimSpace(tail[max(0, len(tail)-frame.TailSize):])
	for i := range len(tail) {
		if tail[i] != ',' {
			continue
		}
		if object := "{" + tail[i+1:]; isOneValue(object) {
			return object, tail[:i]
		}
	}
	return "", strings.TrimSuffix(tail, "}")
}

// trailingElements returns the whole messages at the end of a batch whose start is lost, except those already known.
func trailingElements(tail string, known []Message) []Message {
	isKnown := func(m Message) bool {
		return slices.ContainsFunc(known, func(k Message) bool { return k.ID == m.ID })
	}
	for i := range len(tail) {
		if tail[i] != ',' {
			continue
		}
		if batch := "[" + strings.TrimSpace(tail[i+1:]); isOneValue(batch) {
			return slices.DeleteFunc(ReadJSON(batch).Messages, isKnown)
		}
	}
	return nil
}
