package sse

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func parse(stream string, step int) (events []string) {
	var data strings.Builder
	p := Parser{Data: func(part []byte) { data.Write(part) }}
	p.Dispatch = func(eventType, id string) {
		events = append(events, eventType+"|"+id+"|"+data.String())
		data.Reset()
	}
	for chunk := range slices.Chunk([]byte(stream), step) {
		_, _ = p.Write(chunk)
	}
	return events
}

// whole parses by the letter of the standard, with the stream in memory.
func whole(stream string) (events []string) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(stream, "\ufeff")), "\n")
	var eventType, id string
	var data []string
	open := false
	for _, line := range lines[:len(lines)-1] {
		name, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimPrefix(value, " "); {
		case name == "data":
			data, open = append(data, value), true
		case name == "event" && value == "message":
			eventType, open = "", true
		case name == "event":
			eventType, open = value, true
		case name == "id" && !strings.Contains(value, "\x00"):
			id, open = value, true
		case line == "" && open:
			events = append(events, eventType+"|"+id+"|"+strings.Join(data, "\n"))
			eventType, id, data, open = "", "", nil, false
		}
	}
	return events
}

const sample = "\ufeffdata:a\r\ndata:  b\r\n\r\n: keep-alive\n\nid: 7\ndata\n\nevent: endpoint\rretry: 5\rdata: /in?x=1\r\revent: message\ndata: {}\n\ndata: unfinished\n"

func TestEvents(t *testing.T) {
	for _, step := range []int{1, 2, 7, 1000} {
		require.Equal(t, []string{"||a\n b", "|7|", "endpoint||/in?x=1", "||{}"}, parse(sample, step))
	}
}

func FuzzParser(f *testing.F) {
	f.Add(sample, uint8(3))
	f.Fuzz(func(t *testing.T, stream string, step uint8) {
		if got := parse(stream, int(step)+1); len(stream) < maxField {
			require.Equal(t, whole(stream), got)
		}
	})
}
