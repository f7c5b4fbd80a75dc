package transcript_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// Pieces of an export of opencode. Times are in seconds after nine o'clock.

func opencodeTime(second int) int64 { return nineOClock.UnixMilli() + int64(second)*1000 }

func opencodeExport(session, parent string, messages ...string) string {
	return fmt.Sprintf(`{"info":{"id":%q,"parentID":%q,"directory":"/app","time":{"created":%d}},"messages":[%s]}`,
		session, parent, opencodeTime(0), "\n"+strings.Join(messages, ",\n"))
}

const opencodeText = `{"type":"text","text":"Go"}`

func opencodeUser(id string, second int, part string) string {
	return fmt.Sprintf(`{"info":{"id":%q,"role":"user","agent":"scout","time":{"created":%d}},"parts":[%s]}`,
		id, opencodeTime(second), part)
}

// opencodeRunning is a response that has not ended.
func opencodeRunning(id string, second int, parts ...string) string {
	return fmt.Sprintf(`{"info":{"id":%q,"role":"assistant","modelID":"m","time":{"created":%d}},"parts":[%s]}`,
		id, opencodeTime(second), strings.Join(parts, ","))
}

// opencodeResponse lasts 5 seconds, and spends 118 tokens.
func opencodeResponse(id string, second int, parts ...string) string {
	ended := fmt.Sprintf(`"tokens":{"input":60,"output":10,"reasoning":3,"cache":{"read":40,"write":5}},`+
		`"time":{"completed":%d,`, opencodeTime(second+5))
	return strings.Replace(opencodeRunning(id, second, parts...), `"time":{`, ended, 1)
}

// opencodeCall lasts a second. state has its status and its result.
func opencodeCall(id, tool string, second int, state string) string {
	return fmt.Sprintf(`{"type":"tool","callID":%q,"tool":%q,"state":{"input":{"a": 1},"time":{"start":%d,"end":%d},%s}}`,
		id, tool, opencodeTime(second), opencodeTime(second+1), state)
}

const opencodeDone = `"status":"completed","output":"x"`

func TestOpencodeCallSpan(t *testing.T) {
	got := read(t, opencodeExport("ses_1", "",
		opencodeUser("m1", 1, opencodeText),
		opencodeResponse("m2", 2, opencodeCall("c1", "files_read_file", 4, opencodeDone)),
		opencodeResponse("m3", 8),
	))

	require.Equal(t, []string{"files/read_file ok: x"}, got.calls())
	require.Equal(t, run.Tokens{Input: 120, Output: 26, CacheRead: 80, CacheWrite: 10}, got.tokens())
	require.Equal(t, []string{"2-4", "8-13"}, got.ofKind(attr.KindModel).seconds())
	require.Equal(t, []string{"1-13"}, got.ofKind(attr.KindTurn).seconds())
	require.Empty(t, got.findings())

	calls := got.ofKind(attr.KindCall)
	require.Equal(t, []string{"4-5"}, calls.seconds())
	require.Equal(t, `{"a":1}`, calls[0].Arguments())
	require.Equal(t, "/app", calls[0].Project())
	require.Equal(t, "ses_1", calls[0].Conversation())
	require.Equal(t, "opencode", calls[0].Client())
	require.EqualValues(t, 118, calls[0].Tokens())
}

func TestOpencodeOutcomes(t *testing.T) {
	failed := func(message string) string { return fmt.Sprintf(`"status":"error","error":%q`, message) }
	for _, test := range []struct{ tool, state, want string }{
		{"bash", opencodeDone + `,"metadata":{"exit":0}`, "ok: x"},
		{"bash", opencodeDone, "ok: x"},
		{"bash", opencodeDone + `,"metadata":{"exit":2}`, "tool_error: Exit code 2\nx"},
		{"bash", opencodeDone + `,"metadata":{"exit":null}`, "tool_error: x"},
		{"bash", `"status":"completed","output":"User aborted the command","metadata":{"exit":null}`,
			"user_refused: User aborted the command"},
		{"apply_patch", opencodeDone + `,"metadata":{"exit":2}`, "ok: x"},
		{"grep", `"status":"completed","output":"see /t/7","metadata":{"outputPath":"/t/7"}`, "ok: see …"},
		{"task", `"status":"completed","output":"id ses_2","metadata":{"sessionId":"ses_2"}`, "ok: id …"},
		{"read", opencodeDone + `,"attachments":[{"id":"p7","mime":"image/png","url":"data:AA"}]`,
			"ok: x\n" + `{"type":"image/png","url":"data:AA"}`},
		{"invalid", opencodeDone, "tool_error: x"},
		{"read", failed("File not found"), "tool_error: File not found"},
		{"read", failed("Error: The user rejected permission"), "user_refused: Error: The user rejected permission"},
		{"read", failed("The user has specified a rule"), "not_permitted: The user has specified a rule"},
		{"read", failed("Tool execution aborted"), "user_refused: Tool execution aborted"},
		{"read", `"status":"running"`, "unanswered: "},
	} {
		got := read(t, opencodeExport("ses_1", "", opencodeResponse("m1", 1, opencodeCall("c1", test.tool, 2, test.state))))
		require.Equal(t, []string{"opencode/" + test.tool + " " + test.want}, got.calls())
	}
}

func TestOpencodeTokens(t *testing.T) {
	step := func(tokens string) string { return `{"type":"step-finish","tokens":{` + tokens + `}}` }
	for name, test := range map[string]struct {
		steps []string
		want  run.Tokens
	}{
		"reasoning is apart": {
			steps: []string{step(`"total":15,"input":10,"output":3,"reasoning":2`)},
			want:  run.Tokens{Input: 10, Output: 5},
		},
		"reasoning is in the output": {
			steps: []string{step(`"total":13,"input":10,"output":3,"reasoning":2`)},
			want:  run.Tokens{Input: 10, Output: 3},
		},
		"several steps": {
			steps: []string{step(`"input":10,"output":3`), step(`"input":20,"output":-1`)},
			want:  run.Tokens{Input: 30, Output: 3},
		},
	} {
		got := read(t, opencodeExport("ses_1", "", opencodeResponse("m1", 1, test.steps...)))
		require.Equal(t, test.want, got.tokens(), name)
	}
}

func TestOpencodeCompactionStaysInItsTurn(t *testing.T) {
	reading := func(id string, second int) string {
		return opencodeResponse(id, second, opencodeCall("call_0", "read", second, opencodeDone))
	}
	got := read(t, opencodeExport("ses_1", "",
		opencodeUser("m1", 0, opencodeText), reading("m2", 1),
		opencodeUser("m3", 10, `{"type":"compaction","auto":true}`), opencodeResponse("m4", 11),
		opencodeUser("m5", 20, with(`"synthetic":true`, opencodeText)), reading("m6", 21),
		opencodeUser("m7", 30, opencodeText), reading("m8", 31),
	))
	require.Equal(t, []int64{0, 1, 1}, got.compactions())
	require.Equal(t, []int64{354, 118}, got.turnTokens())

	calls := got.ofKind(attr.KindCall)
	require.NotEqual(t, calls[0].SpanID(), calls[1].SpanID(), "the model gave each call the same id")
}

func TestOpencodeFailedRequests(t *testing.T) {
	failing := func(name string, parts ...string) string {
		failure := fmt.Sprintf(`"error":{"name":%q,"data":{"message":"quota"}},"role"`, name)
		return strings.Replace(opencodeRunning("m1", 1, parts...), `"role"`, failure, 1)
	}
	for message, want := range map[string][]string{
		failing("APIError"):            {"warn call.api_error: a request to the model failed, and the session did not get past it"},
		failing("MessageAbortedError"): nil,
		failing("MessageAbortedError", opencodeCall("c1", "read", 2, `"status":"pending"`)): nil,
	} {
		require.Equal(t, want, read(t, opencodeExport("ses_1", "", message)).findings(), message)
	}
}

func TestOpencodeForkCountsOnlyWhatIsNew(t *testing.T) {
	copied := opencodeCall("c1", "read", 2, opencodeDone)
	original := opencodeExport("ses_1", "", opencodeResponse("m1", 1, copied))
	fork := opencodeExport("ses_2", "",
		opencodeResponse("m2", 1, copied), opencodeResponse("m3", 9, opencodeCall("c1", "read", 10, opencodeDone)))

	got := read(t, original, fork)
	require.Equal(t, []string{"2-3", "10-11"}, got.ofKind(attr.KindCall).seconds())
	require.EqualValues(t, 236, got.tokens().Total())
	require.True(t, identity(t, fork).MayRepeat(identity(t, original)))
}

// opencodeFamily is a conversation, its subagent, and a subagent of that.
func opencodeFamily() []string {
	task := func(child string) string {
		return opencodeCall("c-"+child, "task", 3, opencodeDone+`,"metadata":{"sessionId":"`+child+`"}`)
	}
	return []string{
		opencodeExport("ses_1", "", opencodeUser("m1", 1, opencodeText), opencodeResponse("m2", 2, task("ses_2"))),
		opencodeExport("ses_2", "ses_1", opencodeUser("m3", 3, opencodeText), opencodeResponse("m4", 4, task("ses_3"))),
		opencodeExport("ses_3", "ses_2", opencodeResponse("m5", 5, opencodeCall("c", "read", 6, opencodeDone))),
	}
}

func TestOpencodeSubagentsJoinTheirParent(t *testing.T) {
	got := read(t, opencodeFamily()...)

	calls := got.ofKind(attr.KindCall)
	turns := got.ofKind(attr.KindTurn)
	require.Equal(t, []string{"invoke_agent opencode", "invoke_agent scout", "invoke_agent subagent"}, turns.names())
	for i, id := range []string{"ses_2", "ses_3"} {
		require.Equal(t, id, calls[i+1].Agent().ID)
		require.Equal(t, calls[0].RunID(), calls[i+1].RunID())
		require.Equal(t, calls[i].SpanID(), turns[i+1].ParentSpanID())
	}
}
