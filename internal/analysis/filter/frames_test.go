package filter_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestFrames(t *testing.T) {
	// Each line of a script is marked with + if its frame must stay, and with - if it must go.
	tests := []struct{ name, source, script string }{
		{
			name:   "the start, the handshake and the end stay",
			source: "tool:none",
			script: `
				+ start
				+ > {~"id":0,"method":"initialize"}
				+ < {~"id":0,"result":{}}
				- tick 1s
				+ end`,
		},
		{
			name:   "progress, a cancellation and the reply follow their request",
			source: "tool:order",
			script: `
				+ start
				+ > {~"id":1,"method":"tools/call","params":{"name":"order","_meta":{"progressToken":"p"}}}
				- > {~"id":2,"method":"tools/call","params":{"name":"read","_meta":{"progressToken":"q"}}}
				+ < {~"method":"notifications/progress","params":{"progressToken":"p"}}
				- < {~"method":"notifications/progress","params":{"progressToken":"q"}}
				+ > {~"method":"notifications/cancelled","params":{"requestId":1}}
				- > {~"method":"notifications/cancelled","params":{"requestId":2}}
				+ < {~"id":"1","result":{}}
				- < {~"id":2,"result":{}}`,
		},
		{
			name:   "a retry and a poll follow",
			source: "id:1",
			script: `
				+ start
				+ > {~"id":1,"method":"tools/call","params":{"name":"order"}}
				+ < {~"id":1,"result":{"resultType":"input_required","requestState":"s"}}
				+ > {~"id":2,"method":"tools/call","params":{"name":"order","requestState":"s"}}
				+ < {~"id":2,"result":{"resultType":"task","taskId":"t"}}
				+ > {~"id":3,"method":"tasks/get","params":{"taskId":"t"}}
				- > {~"id":4,"method":"tasks/get","params":{"taskId":"other"}}`,
		},
		{
			name:   "an id is forgotten when it is used again",
			source: "tool:order",
			script: `
				+ start
				+ > {~"id":1,"method":"tools/call","params":{"name":"order"}}
				+ < {~"id":1,"result":{}}
				- > {~"id":1,"method":"tools/call","params":{"name":"read"}}
				- < {~"id":1,"result":{}}`,
		},
		{
			name:   "a batch stays whole",
			source: "method:ping",
			script: `
				+ start
				+ > [{~"id":1,"method":"tools/list"},{~"id":2,"method":"ping"}]
				+ < {~"id":1,"result":{}}`,
		},
		{
			name:   "lines that are no message",
			source: "kind:invalid OR disk",
			script: `
				+ start
				+ < banner
				+ < log {~"id":1,"method":"ping"}
				+ ! disk is full
				- ! all is well`,
		},
		{
			name:   "a POST goes with its message, and a GET stays",
			source: "tool:order",
			script: `
				+ start {"target":"https://mcp.test/mcp"}
				+ 1 request
				+ 1 > {~"id":1,"method":"tools/call","params":{"name":"order"}}
				+ 2 request
				- 2 > {~"id":1,"method":"tools/call","params":{"name":"read"}}
				- 2 response
				- 2 < {~"id":1,"result":{}}
				- 2 close
				+ 1 response
				+ 1 < {~"method":"notifications/message"}
				+ 1 < {~"id":1,"result":{}}
				+ 1 close
				+ 3 request {"method":"GET"}
				+ 3 response
				- 3 < {~"method":"notifications/message"}`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var marks, script []string
			for line := range strings.Lines(strings.TrimSpace(test.script)) {
				mark, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
				marks = append(marks, mark)
				script = append(script, rest)
			}
			entries := testkit.Entries(t, testkit.Recording(t, strings.Join(script, "\n")))

			frames, err := filter.NewFrames(parse(t, test.source))
			require.NoError(t, err)
			for i, mark := range marks {
				require.Equal(t, mark == "+", frames.Picks(&entries[i]), script[i])
			}
		})
	}
}

func TestFramesRefuseATermThatNeedsTheOutcome(t *testing.T) {
	_, err := filter.NewFrames(parse(t, "tool:a status:unanswered"))
	require.EqualError(t, err,
		"filter, column 8: status:unanswered needs a call's outcome, which is not known when its request passes")
}
