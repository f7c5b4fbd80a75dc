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

func TestNotifications(t *testing.T) {
	const progress = `
		> {~"id":1,"method":"a","params":{"_meta":{"progressToken":9}}}
		> {~"id":2,"method":"b"}
		< {~"id":2,"result":{}}
		< {~"method":"notifications/progress","params":{"progressToken":9,"progress":1}}
		< {~"id":1,"result":{}}`
	const logs = `
		> {~"id":1,"method":"a","params":{"_meta":{"~/logLevel":"info"}}}
		< {~"method":"notifications/message"}
		< {~"id":1,"result":{}}`

	runReplays(t, map[string]replayCase{
		"progress goes with the call that it names": {
			script: progress,
			input:  `{~"id":1,"method":"b"}` + "\n" + `{~"id":2,"method":"a","params":{"_meta":{"progressToken":"p"}}}`,
			want: `
				{~"id":1,"result":{}}
				{~"method":"notifications/progress","params":{"progressToken":"p","progress":1}}
				{~"id":2,"result":{}}`,
		},
		"no progress without a token": {
			script: progress,
			input:  `{~"id":1,"method":"a"}`,
			want:   `{~"id":1,"result":{}}`,
		},
		"logs that are asked for": {
			script: logs,
			input:  `{~"id":1,"method":"a","params":{"_meta":{"~/logLevel":"debug"}}}`,
			want:   `{~"method":"notifications/message"}` + "\n" + `{~"id":1,"result":{}}`,
		},
		"logs that are not": {script: logs, input: `{~"id":1,"method":"a"}`, want: `{~"id":1,"result":{}}`},
		"before the first call, and after a notification": {
			script: `
				< {~"method":"notifications/first"}
				> {~"method":"notifications/initialized"}
				< {~"method":"notifications/second"}`,
			input: `{~"method":"notifications/initialized"}`,
			want:  `{~"method":"notifications/first"}` + "\n" + `{~"method":"notifications/second"}`,
		},
	})
}

func TestSubscriptions(t *testing.T) {
	const script = `
		> {~"id":"L","method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true,"promptsListChanged":true},"_meta":{MODERN}}}
		< {~"method":"notifications/subscriptions/acknowledged","params":{"_meta":{"~/subscriptionId":"L"}}}
		> {~"id":1,"method":"add","params":{"_meta":{MODERN}}}
		< {~"id":1,"result":{}}
		< {~"method":"notifications/tools/list_changed","params":{"_meta":{"~/subscriptionId":"L"}}}
		< {~"id":"L","result":{}}`
	const add, added = `{~"id":2,"method":"add"}`, `{~"id":2,"result":{}}` + "\n"
	const acknowledged = `{~"method":"notifications/subscriptions/acknowledged","params":{"_meta":{"~/subscriptionId":7}`
	listen := func(filter string) string {
		return `{~"id":7,"method":"subscriptions/listen","params":{"notifications":{"` + filter + `":true}}}` + "\n"
	}

	runReplays(t, map[string]replayCase{
		"news follows its cause": {
			script: script,
			input:  listen("toolsListChanged") + add,
			want: acknowledged + "}}\n" + added +
				`{~"method":"notifications/tools/list_changed","params":{"_meta":{"~/subscriptionId":7}}}`,
		},
		"news that was not asked for": {
			script: script,
			input:  listen("promptsListChanged") + add,
			want:   acknowledged + "}}\n" + added,
		},
		"a subscription unlike any recorded": {
			script: script,
			input:  listen("resourcesListChanged") + add,
			want:   acknowledged + `,"notifications":{}}}` + "\n" + added,
		},
		"no subscription": {script: script, input: add, want: added},
	})
}

func TestServerRequests(t *testing.T) {
	const elicits = `
		> {~"id":1,"method":"a"}
		< {~"id":0,"method":"elicitation/create"}
		> {~"id":0,"result":{"action":"accept"}}
		< {~"id":1,"result":{"resultType":"complete"}}`
	const asksForRoots = `
		> {~"id":1,"method":"initialize"}
		< {~"id":1,"result":{}}
		< {~"id":0,"method":"roots/list"}
		> {~"id":0,"result":{"roots":[]}}`
	const callA = `{~"id":5,"method":"a"}` + "\n"
	const question = `{~"id":0,"method":"elicitation/create"}` + "\n"
	const result = `{~"id":5,"result":{"resultType":"complete"}}` + "\n"

	runReplays(t, map[string]replayCase{
		"the result waits for the answer": {script: elicits, input: callA, want: question},
		"a repeat has a new id": {
			script: elicits,
			input: callA + `{~"id":0,"result":{"action":"accept"}}` + "\n" +
				callA + `{~"id":"mock-1","result":{"action":"accept"}}`,
			want: question + result + `{~"id":"mock-1","method":"elicitation/create"}` + "\n" + result,
		},
		"another answer": {
			script: elicits,
			input:  callA + `{~"id":0,"result":{"action":"decline"}}`,
			want:   question + result,
			notes: []string{
				"the client's answer to a question of a is not the recorded one; " +
					"the result will be the recorded one all the same",
			},
		},
		"an answer after a cancellation": {
			script: elicits,
			input: callA + `{~"method":"notifications/cancelled","params":{"requestId":5}}` + "\n" +
				`{~"id":0,"result":{"action":"accept"}}`,
			want: question,
		},
		"none for 2026-07-28": {
			script: elicits,
			input:  `{~"id":5,"method":"a","params":{"_meta":{MODERN}}}`,
			want:   result,
		},
		"roots of a client that has them": {
			script: asksForRoots,
			input:  `{~"id":1,"method":"initialize","params":{"capabilities":{"roots":{}}}}`,
			want:   `{~"id":1,"result":{}}` + "\n" + `{~"id":0,"method":"roots/list"}`,
		},
		"but not of another": {
			script: asksForRoots,
			input:  `{~"id":1,"method":"initialize","params":{"capabilities":{}}}`,
			want:   `{~"id":1,"result":{}}`,
		},
	})
}

func TestDefaultAnswers(t *testing.T) {
	const probe = `{~"id":1,"method":"server/discover","params":{"_meta":{MODERN}}}`
	const declined = `{~"id":1,"error":{"code":-32601,"message":"Method not found"}}`
	const madeUp = "the recording has no initialize, so the answer to it is made up"
	legacy := answered("prompts/list", "{}", 1)
	modern := answered("tools/list", `{"_meta":{MODERN}}`, 1)

	runReplays(t, map[string]replayCase{
		"a probe of an earlier server": {script: legacy, input: probe, want: declined},
		"a probe that was ignored":     {script: "> " + probe, input: probe, want: declined},
		"a probe of a later server": {
			script: modern,
			input:  probe,
			want: `{~"id":1,"result":{"resultType":"complete","supportedVersions":["2026-07-28"],` +
				`"capabilities":{"tools":{}},"ttlMs":0,"cacheScope":"private",` +
				`"_meta":{"~/serverInfo":{"name":"files","version":"mock"}}}}`,
		},
		"initialize from the recorded methods": {
			script: legacy,
			input:  `{~"id":1,"method":"initialize","params":{"protocolVersion":"1999"}}`,
			want: `{~"id":1,"result":{"protocolVersion":"2025-11-25","capabilities":{"prompts":{}},` +
				`"serverInfo":{"name":"files","version":"mock"}}}`,
			notes: []string{madeUp},
		},
		"initialize from the recorded probe": {
			script: "> " + probe + `
				< {~"id":1,"result":{"capabilities":{"logging":{}},"_meta":{"~/serverInfo":{"name":"real"}}}}`,
			input: `{~"id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}`,
			want: `{~"id":1,"result":{"protocolVersion":"2025-03-26","capabilities":{"logging":{}},` +
				`"serverInfo":{"name":"real"}}}`,
			notes: []string{madeUp},
		},
		"upkeep": {
			script: legacy,
			input:  `{~"id":1,"method":"logging/setLevel"}` + "\n" + `{~"id":2,"method":"ping","params":{"_meta":{MODERN}}}`,
			want:   `{~"id":1,"result":{}}` + "\n" + `{~"id":2,"result":{"resultType":"complete"}}`,
		},
	})
}
