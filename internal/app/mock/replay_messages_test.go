package mock

import "testing"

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
