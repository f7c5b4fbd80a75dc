package resend

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/model/call"
)

const (
	callTool = `{~"id":1,"method":"tools/call","params":{"name":"a"}}`
	hangs    = "> " + callTool + "\nend"
	overHTTP = "start {\"target\":\"https://mcp.test/mcp\"}\n1 request\n1 > " + callTool + "\n"
)

// answers is the script of callTool, with that member of its reply.
func answers(member string) string { return "> " + callTool + "\n< {~\"id\":1," + member + "}\n" }

func refuses(status int) string {
	return overHTTP + fmt.Sprintf("1 response {\"status\":%d}\n1 close\n", status)
}

var (
	succeeds = answers(`"result":{}`)
	// cutShort is a success of which the recording has only the ends.
	cutShort = "> " + callTool + "\ncut 40 {~\"id\":1,\"result\":{\"text\":\"" + strings.Repeat("x", 99) + "\"}}"
)

func TestVerdicts(t *testing.T) {
	const soon = 20 * time.Millisecond
	disconnects := overHTTP + `1 close {"error":"connection reset"}`
	unreachable := overHTTP + `1 close {"by":"proxy","error":"connection refused"}`
	scrubbed := `> {~"id":1,"method":"a","params":{"pin":"[redacted]"}}`

	for name, test := range map[string]struct {
		trial
		want string
	}{
		"a hang, as then": {
			trial: trial{then: hangs, now: hangs, timeout: soon},
			want:  "same: as then: no answer for 20ms",
		},
		"a new hang": {trial: trial{then: succeeds, now: hangs, timeout: soon}, want: "differs: no answer for 20ms"},
		"a hang that is gone": {
			trial: trial{then: hangs, now: succeeds}, want: "differs: it is answered now, and then was unanswered",
		},
		"a hang where there was a crash": {
			trial: trial{then: "> " + callTool + "\nend {\"code\":3}", now: hangs, timeout: soon},
			want:  "differs: no answer for 20ms",
		},
		"the same HTTP error": {
			trial: trial{then: refuses(403), now: refuses(403)},
			want:  "same: as then: HTTP 403 Forbidden",
		},
		"another HTTP error": {
			trial: trial{then: refuses(403), now: refuses(401)},
			want:  "differs: HTTP 401 Unauthorized",
		},
		"an HTTP error that is gone": {
			trial: trial{then: refuses(403), now: succeeds},
			want:  "differs: it is answered now, and then was refused with HTTP 403",
		},
		"unreachable, as then": {
			trial: trial{then: unreachable, now: unreachable},
			want:  "same: as then: HTTP 502 Bad Gateway",
		},
		"a lost connection, twice": {trial: trial{then: disconnects, now: disconnects}, want: "same: as then: EOF"},
		"a lost connection that is gone": {
			trial: trial{then: disconnects, now: succeeds},
			want:  "differs: it is answered now, and then was ended by an error",
		},
		"a cut result": {
			trial: trial{then: cutShort, now: succeeds},
			want:  "same: it succeeded, but the recording has no result to compare",
		},
		"a cut result, and now an error": {
			trial: trial{then: cutShort, now: answers(`"result":{"isError":true}`)}, want: "differs: it now fails",
		},
		"a cut result, and now an isError that is not true": {
			trial: trial{then: cutShort, now: answers(`"result":{"isError":"true"}`)},
			want:  "same: it succeeded, but the recording has no result to compare",
		},
		"scrubbed params": {trial: trial{then: scrubbed, now: succeeds}, want: "skipped: its params were scrubbed or cut"},
		"a withheld call": {
			trial: trial{then: succeeds, now: succeeds, sender: Sender{Withheld: []string{"tools/call a"}}},
			want:  "skipped: it is not marked read-only",
		},
	} {
		t.Run(name, func(t *testing.T) {
			results := test.run(t)
			require.Len(t, results, 1)
			require.Equal(t, test.want, results[0].Verdict+": "+results[0].Reason)
		})
	}
}

func TestComparison(t *testing.T) {
	for name, test := range map[string]struct {
		then, now, ignored string
		want               []Difference
	}{
		"spelling":    {then: `"result":{"a":1,"b":"é"}`, now: `"result":{"b":"\u00e9","a":1.0}`},
		"bookkeeping": {then: `"result":{"_meta":{"a":1},"isError":false,"x":null}`, now: `"result":{"ttlMs":5}`},
		"a cursor":    {then: `"result":{"nextCursor":"a"}`, now: `"result":{"nextCursor":"b"}`},
		"a mask":      {then: `"result":{"token":"[redacted]"}`, now: `"result":{"token":"anything"}`},
		"an ignored path": {
			then: `"result":{"l":[{"at":1}]}`, now: `"result":{"l":[{"at":2}]}`, ignored: "l.*.at",
		},
		"a value": {
			then: `"result":{"l":["red"]}`, now: `"result":{"l":["green"]}`,
			want: []Difference{{Path: "result.l.0", Before: `"red"`, After: `"green"`}},
		},
		"a last page": {
			then: `"result":{"nextCursor":"a"}`, now: `"result":{}`,
			want: []Difference{{Path: "result.nextCursor", Before: `"(a cursor)"`, After: "(absent)"}},
		},
		"a secret": {
			then: `"result":{"password":"hunter2"}`, now: `"result":{"password":"hunter3"}`,
			want: []Difference{{Path: "result.password", Before: "[redacted]", After: "[redacted]"}},
		},
		"an error": {
			then: `"error":{"code":1}`, now: `"error":{"code":2}`,
			want: []Difference{{Path: "error.code", Before: "1", After: "2"}},
		},
		"a result that is no object": {
			then: `"result":1`, now: `"result":null`,
			want: []Difference{{Path: "result", Before: "1", After: "null"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			tr := trial{then: answers(test.then), now: answers(test.now)}
			if test.ignored != "" {
				tr.sender.Ignored = []jsonvalue.Path{jsonvalue.ParsePath(test.ignored)}
			}
			want := &Result{Name: "tools/call a", Verdict: Same, File: "session.jsonl", Lines: call.Lines{First: 2, Last: 3}}
			if test.want != nil {
				want.Verdict = Differs
				want.Differences = test.want
				want.Count = len(test.want)
			}
			require.Equal(t, []*Result{want}, tr.run(t))
		})
	}
}

// The live server answers only requests with its own cursors, states and task ids.
func TestTheLiveServersHandlesAreUsed(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		steps  int
	}{
		"cursors": {steps: 2, script: `
			> {~"id":1,"method":"tools/list"}
			< {~"id":1,"result":{"nextCursor":"WHEN"}}
			> {~"id":2,"method":"tools/list","params":{"cursor":"WHEN"}}
			< {~"id":2,"result":{}}`},
		"states and the keys of questions": {steps: 1, script: `
			> {~"id":1,"method":"tools/call","params":{"name":"a"}}
			< {~"id":1,"result":{"resultType":"input_required","requestState":"WHEN","inputRequests":{"WHEN":{"method":"elicitation/create"}}}}
			> {~"id":2,"method":"tools/call","params":{"name":"a","requestState":"WHEN","inputResponses":{"WHEN":{"action":"decline"}}}}
			< {~"id":2,"result":{}}`},
		"task ids": {steps: 2, script: `
			> {~"id":1,"method":"tools/call","params":{"name":"a"}}
			< {~"id":1,"result":{"resultType":"task","taskId":"task-of-WHEN","status":"working"}}
			> {~"id":2,"method":"tasks/get","params":{"taskId":"task-of-WHEN"}}
			< {~"id":2,"result":{"taskId":"task-of-WHEN","status":"completed","result":{"text":"task-of-WHEN is done"}}}
			> {~"id":3,"method":"tools/call","params":{"name":"b","arguments":{"task":"task-of-WHEN"}}}
			< {~"id":3,"result":{}}`},
		"a task that was cancelled": {steps: 1, script: `
			> {~"id":1,"method":"tools/call","params":{"name":"a"}}
			< {~"id":1,"result":{"resultType":"task","taskId":"WHEN","status":"working"}}
			> {~"id":2,"method":"tasks/cancel","params":{"taskId":"WHEN"}}
			< {~"id":2,"result":{"taskId":"WHEN","status":"cancelled"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			results := trial{
				then: strings.ReplaceAll(test.script, "WHEN", "then"),
				now:  strings.ReplaceAll(test.script, "WHEN", "now"),
			}.run(t)

			require.Len(t, results, test.steps)
			for _, r := range results {
				require.Equal(t, Same, r.Verdict, "%+v", r)
			}
		})
	}
}

func TestAShortTaskIDIsReplacedOnlyAsATaskID(t *testing.T) {
	var h handles
	h.addTask("7", "live")

	require.Equal(t, `{"taskId":"live","n":"7"}`, h.inParams("tasks/get", `{"taskId":"7","n":"7"}`))
	require.Equal(t, `{"n":"7"}`, h.inParams("tools/call", `{"n":"7"}`))
	require.Equal(t, `{"n":"7"}`, h.inReply(`{"n":"7"}`))
}
