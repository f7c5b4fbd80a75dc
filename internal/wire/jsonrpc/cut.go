package jsonrpc

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

func readCut(head, tail string) Line {
	head = strings.TrimSpace(head)
	var line Line
	if strings.HasPrefix(head, "[") {
		line = ReadJSON(head)
		line.Messages = append(line.Messages, trailingElements(tail, line.Messages)...)
	} else if start := strings.Index(head[:min(len(head), frame.TailSize)], `{"`); start >= 0 || strings.HasPrefix(head, "{") {
		if !strings.HasPrefix(head, "{") {
			head, line.Noise = head[start:], head[:start]
		}
		m := Message{Raw: head}
		m.readMembers(head)
		members, before := trailingMembers(tail)
		m.readMembers(members)
		if m.Result.Exists() && strings.HasSuffix(strings.ReplaceAll(before, " ", ""), `"isError":true}`) {
			m.Result = gjson.Parse(`{"isError":true}`)
		}
		if m.classify(); m.Kind != NotAMessage {
			line.Messages = []Message{m}
		}
	}
	line.Flaw = Cut
	return line
}

// trailingElements returns the whole messages at the end of a batch whose middle is lost, but for those known.
func trailingElements(tail string, known []Message) []Message {
	for i := range len(tail) {
		if rest := "[" + strings.TrimSpace(tail[i+1:]); tail[i] == ',' && jsonscan.Prefix(rest) == len(rest) {
			return slices.DeleteFunc(ReadJSON(rest).Messages, func(m Message) bool {
				return slices.ContainsFunc(known, func(k Message) bool { return k.ID == m.ID })
			})
		}
	}
	return nil
}

// trailingMembers returns, as an object, the whole members at the end of an object whose start is lost.
func trailingMembers(tail string) (members, before string) {
	tail = strings.TrimSpace(tail[max(0, len(tail)-frame.TailSize):])
	for i := range len(tail) {
		if tail[i] != ',' {
			continue
		}
		if object := "{" + tail[i+1:]; jsonscan.Prefix(object) == len(object) {
			return object, tail[:i]
		}
	}
	return "", strings.TrimSuffix(tail, "}")
}
