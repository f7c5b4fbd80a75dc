package mock

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// replayCase is a recording, what a live client sends on stdio, and all that should come of it.
type replayCase struct {
	script, input, want string
	realtime            bool
	status              int
	notes               []string
}

func runReplays(t *testing.T, cases map[string]replayCase) {
	// MODERN stands for the member of _meta that makes a request one of 2026-07-28.
	modern := strings.NewReplacer("MODERN", `"~/protocolVersion":"2026-07-28"`).Replace

	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			m := openScript(t, modern(test.script), Options{Realtime: test.realtime})
			output, status := m.serve(modern(strings.TrimSpace(test.input)))

			requireLines(t, test.want, output)
			require.Equal(t, test.status, status)
			require.Equal(t, test.notes, m.notes())
		})
	}
}

func TestReplies(t *testing.T) {
	runReplays(t, map[string]replayCase{
		"only the id changes": {
			script: `
				> {~"id":1,"method":"a"}
				< {"result": {"n":1.0,"s":"\u00e9"}, "id":1, "jsonrpc":"2.0"}`,
			input: `{~"id":9007199254740993,"method":"a"}`,
			want:  `{"result": {"n":1.0,"s":"\u00e9"}, "id":9007199254740993, "jsonrpc":"2.0"}`,
		},
		"a reply that took several lines": {
			script: `
				> {~"id":1,"method":"a"}
				< {~
				< "\"id\":1,\"result\":{}}"`,
			input: `{~"id":2,"method":"a"}`,
			want:  `{~"id":2,"result":{}}`,
		},
		"a reply that was so slow that it counted as hung": {
			script: `
				> {~"id":1,"method":"a"}
				tick 2m
				< {~"id":1,"result":{}}`,
			input: `{~"id":2,"method":"a"}`,
			want:  `{~"id":2,"result":{}}`,
		},
		"a reply that shared its batch with an orphan": {
			script: `
				> {~"id":1,"method":"a"}
				< [{~"id":99,"result":{}},{~"id":1,"result":{"n":1}}]`,
			input: `{~"id":1,"method":"a"}`,
			want:  `{~"id":1,"result":{"n":1}}`,
		},
		"a batch gets a batch, without what hangs": {
			script: answered("a", "{}", 1) + answered("b", "{}", 2) + `> {~"id":3,"method":"hang"}`,
			input:  `[{~"id":7,"method":"b"},{~"id":8,"method":"hang"},{~"id":9,"method":"a"}]`,
			want:   `[{~"id":7,"result":{"n":2}},{~"id":9,"result":{"n":1}}]`,
		},
		"an earlier revision's result is completed": {
			script: answered("tools/list", "{}", 1),
			input:  `{~"id":1,"method":"tools/list","params":{"_meta":{MODERN}}}`,
			want:   `{~"id":1,"result":{"n":1,"resultType":"complete","ttlMs":0,"cacheScope":"private"}}`,
			notes: []string{
				"adding what 2026-07-28 requires to the answer to tools/list at FILE:2, which is of an earlier revision",
			},
		},
		"a scrubbed reply": {
			script: `
				> {~"id":1,"method":"a"}
				redacted {~"id":1,"result":{"token":"[redacted]"}}`,
			input: `{~"id":1,"method":"a"}`,
			want:  `{~"id":1,"result":{"token":"[redacted]"}}`,
			notes: []string{
				"the recording has 1 answer in which something was scrubbed, which will be served with its masks",
				"serving the answer to a at FILE:2, in which something was scrubbed",
			},
		},
		"a request that is sent as a notification": {script: answered("a", "{}", 1), input: `{~"method":"a"}`},
		"what is no message": {
			script: answered("a", "{}", 1),
			input:  "hello\n{}\n" + `{~"method":"notifications/unknown"}`,
			want: `
				{~"id":null,"error":{"code":-32700,"message":"Parse error"}}
				{~"id":null,"error":{"code":-32600,"message":"Invalid Request"}}`,
		},
	})
}

func TestEndings(t *testing.T) {
	const target = `start {"target":"https://mcp.test/mcp"}
		1 request
		1 > {~"id":1,"method":"a"}
	`
	const cannotServe = `{~"id":1,"error":{"code":-32603,` +
		`"message":"mcpotel mock: the answer to a cannot be served: it is not whole in the recording"}}`
	const damaged = "the recording has 1 answer cut short or damaged, for which an error will be served"
	const callA, ping = `{~"id":1,"method":"a"}` + "\n", `{~"id":2,"method":"ping"}` + "\n"

	runReplays(t, map[string]replayCase{
		"a hang holds up nothing else": {
			script: `> {~"id":1,"method":"a"}`,
			input:  callA + ping,
			want:   `{~"id":2,"result":{}}`,
		},
		"a late reply follows the cancellation": {
			script: `
				> {~"id":5,"method":"a"}
				wait 1h
				> {~"method":"notifications/cancelled","params":{"requestId":5}}
				< {~"id":5,"result":{"late":true}}`,
			input: callA + ping + `{~"method":"notifications/cancelled","params":{"requestId":1}}`,
			want: `
				{~"id":2,"result":{}}
				{~"id":1,"result":{"late":true}}`,
		},
		"a cancellation stops a slow reply": {
			script: `
				> {~"id":5,"method":"a"}
				wait 1h
				< {~"id":5,"result":{}}`,
			realtime: true,
			input:    callA + `{~"method":"notifications/cancelled","params":{"requestId":1}}`,
		},
		"the end of the input waits for a slow reply": {
			script:   answered("a", "{}", 5),
			realtime: true,
			input:    callA,
			want:     `{~"id":1,"result":{"n":5}}`,
		},
		"a crash": {
			script: `
				> {~"id":1,"method":"a"}
				! out of tea
				end {"code":3}`,
			input:  callA + ping,
			status: 3,
			notes:  []string{"the recorded server ended here, with status 3", "it had said: out of tea"},
		},
		"a crash after the reply": {
			script: answered("a", "{}", 1) + `end {"code":4}`,
			input:  callA + ping,
			want:   `{~"id":1,"result":{"n":1}}`,
			status: 4,
			notes:  []string{"the recorded server ended here, with status 4"},
		},
		"a call that another call's crash cut off waits for that one": {
			script: `
				> {~"id":1,"method":"a"}
				wait 1h
				> {~"id":2,"method":"fatal"}
				end {"code":3}`,
			input:  callA + ping + `{~"id":3,"method":"fatal"}`,
			want:   `{~"id":2,"result":{}}`,
			status: 3,
			notes:  []string{"the recorded server ended here, with status 3"},
		},
		"a cut reply": {
			script: `
				> {~"id":1,"method":"a"}
				cut 30 {~"id":1,"result":{"text":"` + strings.Repeat("x", 80) + `"}}`,
			input: callA,
			want:  cannotServe,
			notes: []string{damaged, "serving an error in place of the answer to a at FILE:2: " + errCut.Error()},
		},
		"a login page": {
			script: target + "1 response\n1 < <html>\n1 close\nend",
			input:  callA,
			want:   cannotServe,
			notes:  []string{damaged, "serving an error in place of the answer to a at FILE:3: " + errCut.Error()},
		},
		"an HTTP error": {
			script: target + `1 response {"status":401,"headers":{"Www-Authenticate":["Bearer"]}}` + "\n1 close",
			input:  callA,
			want:   `{~"id":1,"error":{"code":-32603,"message":"HTTP 401 Unauthorized Bearer"}}`,
		},
		"a server that could not be reached": {
			script: target + `1 close {"by":"proxy","error":"connection refused"}`,
			input:  callA,
			want:   `{~"id":1,"error":{"code":-32603,"message":"HTTP 502 Bad Gateway"}}`,
		},
		"a broken connection": {
			script: target + `1 close {"error":"connection reset"}`,
			input:  callA + ping,
			status: 1,
			notes:  []string{"the recorded server ended here, with status 1"},
		},
	})
}
