package sse

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// parse writes a stream in chunks of a size, and returns each event as "type|id|data".
func parse(stream string, chunkSize int) []string {
	var (
		events []string
		data   strings.Builder
	)
	p := Parser{
		Data: func(part []byte) { data.Write(part) },
		Dispatch: func(eventType, id string) {
			events = append(events, eventType+"|"+id+"|"+data.String())
			data.Reset()
		},
	}
	for chunk := range slices.Chunk([]byte(stream), chunkSize) {
		_, _ = p.Write(chunk)
	}
	return events
}

// parseInMemory is the reference for parse. It has the whole stream, and so can follow the standard's own steps.
func parseInMemory(stream string) []string {
	stream = strings.TrimPrefix(stream, byteOrderMark)
	stream = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(stream)
	lines := strings.Split(stream, "\n")

	var (
		events []string
		next   event
		data   []string
	)
	for _, line := range lines[:len(lines)-1] {
		name, value, _ := strings.Cut(line, ":")
		value = strings.TrimPrefix(value, " ")
		switch {
		case name == "data":
			data = append(data, value)
			next.hasField = true
		case name == "event":
			next.eventType = value
			next.hasField = true
		case name == "id" && !strings.Contains(value, "\x00"):
			next.id = value
			next.hasField = true
		case line == "" && next.hasField:
			if next.eventType == "message" {
				next.eventType = ""
			}
			events = append(events, next.eventType+"|"+next.id+"|"+strings.Join(data, "\n"))
			next = event{}
			data = nil
		}
	}
	return events
}

const sample = "\ufeffdata:a\r\ndata:  b\r\n\r\n" +
	": keep-alive\n\n" +
	"id: 7\ndata\n\n" +
	"event: endpoint\rretry: 5\rdata: /in?x=1\r\r" +
	"event: message\ndata: {}\n\n" +
	"data: unfinished\n"

func TestEvents(t *testing.T) {
	long := strings.Repeat("x", 3*maxField)
	tests := []struct {
		name, stream string
		want         []string
	}{
		{name: "every kind of line", stream: sample, want: []string{"||a\n b", "|7|", "endpoint||/in?x=1", "||{}"}},
		{name: "an id alone, not carried over", stream: "id: 1\n\ndata: a\n\n", want: []string{"|1|", "||a"}},
		{name: "an id with a NUL", stream: "id: 1\nid: \x00\n\n", want: []string{"|1|"}},
		{name: "a colon in the data", stream: "data: a: b\n\n", want: []string{"||a: b"}},
		{name: "only unknown fields", stream: "retry: 5\nDATA: a\n\n"},
		{name: "a byte order mark after the start", stream: "\n\ufeffdata: a\n\n"},
		{
			name:   "only data is unbounded",
			stream: "id: " + long + "\ndata: " + long + "\n\n",
			want:   []string{"|" + long[:maxField] + "|" + long},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			for _, chunkSize := range []int{1, 2, 7, 1000} {
				require.Equal(t, test.want, parse(test.stream, chunkSize), "in chunks of %d", chunkSize)
			}
		})
	}
}

func FuzzParser(f *testing.F) {
	f.Add(sample, uint8(3))
	f.Fuzz(func(t *testing.T, stream string, chunkSize uint8) {
		got := parse(stream, int(chunkSize)+1)
		if len(stream) < maxField { // the reference has no bounds
			require.Equal(t, parseInMemory(stream), got)
		}
	})
}
