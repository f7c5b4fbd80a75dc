package jsonrpc

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// join adds each line, and returns what it was taken for: "text", "piece", or the messages that it completed.
func join(t *testing.T, j *Joiner, lines ...string) []string {
	t.Helper()
	var verdicts []string
	for _, noise := range lines {
		line, piece := j.Add(noise)
		switch {
		case len(line.Messages) > 0:
			require.Equal(t, Spread, line.Flaw)
			verdicts = append(verdicts, describe(line))
		case piece:
			verdicts = append(verdicts, "piece")
		default:
			verdicts = append(verdicts, "text")
		}
	}
	return verdicts
}

func TestJoiner(t *testing.T) {
	tests := []struct {
		name        string
		lines, want []string
	}{
		{
			name:  "a pretty-printed reply",
			lines: []string{"starting", "{", `  "id": 1, "result": {}`, "}", "done"},
			want:  []string{"text", "piece", "piece", "response 1", "text"},
		},
		{
			name:  "a false start",
			lines: []string{"{", `{"id": 1,`, `"result": {}}`},
			want:  []string{"piece", "piece", "response 1"},
		},
		{
			name:  "a pretty-printed log entry",
			lines: []string{"{", `"level": "info"`, "}"},
			want:  []string{"piece", "piece", "text"},
		},
		{
			name:  "raw newlines in a string",
			lines: []string{`{"result":{"text":"one`, "two", `three"}}`, "done"},
			want:  []string{"piece", "piece", "piece", "text"},
		},
		{
			name:  "more than may be held",
			lines: []string{`{"id": 1, "result":`, `"` + strings.Repeat("x", maxJoined) + `"`, "}"},
			want:  []string{"piece", "text", "text"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, join(t, new(Joiner), test.lines...))
		})
	}
}

func TestJoinerAfterALineWithMessages(t *testing.T) {
	for body, want := range map[string]string{
		reply1:                                  "text",
		`{"jsonrpc":"2.0","id":1,"result":NaN}`: "text",
		`{"jsonrpc":"2.0","id":1,"result":"one`: "piece",
	} {
		var j Joiner
		line := Read(&frame.Frame{Body: body}, testMaxDepth)
		j.After(&line, body)
		require.Equal(t, []string{want}, join(t, &j, "two"), body)
	}
}
