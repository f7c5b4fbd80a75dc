package transcript_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
)

// Lines of Claude Code.

func prompt(text string) string {
	return fmt.Sprintf(`{"type":"user","sessionId":"s1","cwd":"/app","message":{"content":%q}}`, text)
}

// use is a line of a response, which calls a tool and has spent some tokens.
func use(responseID, callID, tool string, tokens int) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"id":%q,"model":"opus","usage":{"output_tokens":%d},`+
		`"content":[{"type":"tool_use","id":%q,"name":%q,"input":{"prompt":"Look"}}]}}`, responseID, tokens, callID, tool)
}

func result(callID, text string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"content":%q}]}}`,
		callID, text)
}

func failure(callID, text string) string {
	return strings.Replace(result(callID, text), `"tool_use_id"`, `"is_error":true,"tool_use_id"`, 1)
}

// with adds members to a line.
func with(members, line string) string { return "{" + members + "," + line[1:] }

func TestClaudeCallSpan(t *testing.T) {
	got := read(t, file(
		prompt("Go"),
		`{"type":"system","subtype":"compact_boundary"}`,
		with(`"timestamp":"2026-01-01T09:00:01Z"`, use("m1", "t1", "mcp__git_hub__list", 7)),
		with(`"timestamp":"2026-01-01T09:00:03Z"`, result("t1", "two")),
	))
	require.Equal(t, []string{"execute_tool list", "chat opus", "invoke_agent claude-code", "transcript end"}, got.names())

	c := got[0]
	require.Equal(t, "git_hub", c.Server())
	require.Equal(t, "tools/call", c.Method())
	require.Equal(t, "t1", c.ToolCallID())
	require.Equal(t, `{"prompt":"Look"}`, c.Arguments())
	require.Equal(t, "s1", c.Conversation())
	require.Equal(t, "/app", c.Project())
	require.Equal(t, int64(7), c.Tokens())
	require.Equal(t, int64(1), c.Compactions())
	require.Equal(t, 2*time.Second, c.Duration())
	require.Equal(t, call.Lines{First: 3, Last: 4}, c.Lines())
	require.Equal(t, got[2].SpanID(), c.ParentSpanID())
}

func TestClaudeResults(t *testing.T) {
	for _, test := range []struct{ line, want string }{
		{line: result("t1", "a\n<system-reminder>x</system-reminder>"), want: "ok: a"},
		{line: result("t1", "<system-reminder>unclosed"), want: "ok: <system-reminder>unclosed"},
		{line: result("t1", "The user doesn't want to"), want: "ok: The user doesn't want to"},
		{line: failure("t1", "<tool_use_error>no rule</tool_use_error>"), want: attr.ToolError + ": no rule"},
		{line: failure("t1", "The user doesn't want to"), want: attr.UserRefused + ": The user doesn't want to"},
		{line: failure("t1", "Claude requested permissions"), want: attr.NotPermitted + ": Claude requested permissions"},
		{line: failure("t1", "Sibling tool call errored"), want: attr.SiblingCancelled + ": Sibling tool call errored"},
	} {
		want := []string{"claude-code/Bash " + test.want}
		asked := use("m1", "t1", "Bash", 1)
		require.Equal(t, want, read(t, file(asked, test.line)).calls())
		require.Equal(t, want, read(t, file(test.line, asked)).calls(), "the result comes first")
	}
}

func TestClaudeCallsThatWereHeldBack(t *testing.T) {
	decided := func(decision, source string) string {
		return fmt.Sprintf(`"permissionDecision":{"decision":%q,"source":%q}`, decision, source)
	}
	const ofHook = "PreToolUse:Bash hook error: no"

	for _, test := range []struct{ name, members, text, want string }{
		{name: "by a hook, in any words", members: decided("reject", "hook"), text: "no", want: attr.NotPermitted},
		{name: "by a rule", members: decided("reject", "config"), text: "no", want: attr.NotPermitted},
		{name: "by the user", members: decided("reject", "user_reject"), text: "no", want: attr.UserRefused},
		{name: "a kind of denial alone", members: `"toolDenialKind":"permission-rule"`, text: "no", want: attr.NotPermitted},
		{name: "the user's kind alone", members: `"toolDenialKind":"user-rejected"`, text: "no", want: attr.UserRefused},
		{name: "by a hook of an earlier version", members: `"version":"2.1.0"`, text: ofHook, want: attr.NotPermitted},
		{name: "it ran and failed", members: decided("accept", "hook"), text: "no", want: attr.ToolError},
		{name: "it ran, and quotes a denial", members: decided("accept", "config"), text: ofHook, want: attr.ToolError},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := read(t, file(use("m1", "t1", "Bash", 1), with(test.members, failure("t1", test.text))))
			require.Equal(t, []string{"claude-code/Bash " + test.want + ": " + test.text}, got.calls())
		})
	}
}

func TestClaudeDeferredTools(t *testing.T) {
	const (
		delta = `{"type":"attachment","attachment":{"type":"deferred_tools_delta",` +
			`"addedNames":["WebFetch","mcp__files__read","mcp__files__write"]}}`
		record = `{"type":"attachment","attachment":{"type":"deferred_tools_record",` +
			`"entries":[{"name":"mcp__files__write"}]}}`
		found = `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1",` +
			`"content":[{"type":"tool_reference","tool_name":"mcp__files__read"}]}]}}`
	)
	search := use("m1", "t1", "ToolSearch", 1)
	called := use("m2", "t2", "mcp__files__read", 1)
	both := []string{"files/read", "files/write"}

	for name, test := range map[string]struct{ lines, wantDeferred, wantLoaded []string }{
		"none is asked for":     {lines: []string{delta}, wantDeferred: both},
		"one is asked for":      {lines: []string{delta, search, found}, wantDeferred: both, wantLoaded: both[:1]},
		"one is handed down":    {lines: []string{delta, record}, wantDeferred: both, wantLoaded: both[1:]},
		"none is deferred":      {lines: []string{called}, wantLoaded: both[:1]},
		"the host names none":   {lines: []string{search, found, called}},
		"only the host's tools": {lines: []string{use("m1", "t1", "Bash", 1)}},
	} {
		t.Run(name, func(t *testing.T) {
			end := read(t, file(append([]string{prompt("Go")}, test.lines...)...)).ofKind(attr.KindEnd)[0]
			require.ElementsMatch(t, test.wantDeferred, end.DeferredTools())
			require.ElementsMatch(t, test.wantLoaded, end.LoadedTools())
		})
	}
}

func TestClaudeFindings(t *testing.T) {
	const running = "info call.unanswered: Bash has no result yet; " +
		"the transcript ends there, so it may be running or awaiting approval"
	asked := use("m1", "t1", "Bash", 1)
	synthetic := `{"type":"assistant","message":{"model":"<synthetic>"}}`
	retry := `{"type":"system","uuid":"e","subtype":"api_error","error":{"status":529}}`

	for name, test := range map[string]struct{ lines, want []string }{
		"a call at the end": {
			lines: []string{asked},
			want:  []string{running},
		},
		"a message of the host's is no step": {
			lines: []string{asked, with(`"isMeta":true`, prompt("Note")), synthetic},
			want:  []string{running},
		},
		"the conversation went on": {
			lines: []string{asked, `{"type":"assistant","message":{"id":"m2"}}`},
			want:  []string{"warn call.unanswered: Bash has no result in the transcript, though the conversation went on"},
		},
		"interrupted": {
			lines: []string{asked, prompt("[Request interrupted by user]")},
			want:  []string{"info call.unanswered: Bash had no result when the user interrupted it"},
		},
		"a result without a call": {
			lines: []string{result("t0", "stray")},
			want:  []string{"info call.orphan: the transcript has 1 result without a call"},
		},
		"a failed request": {
			lines: []string{`{"type":"assistant","isApiErrorMessage":true,"message":{"content":"overloaded"}}`},
			want:  []string{"warn call.api_error: a request to the model failed, and the session did not get past it"},
		},
		"a retry that is written twice": {
			lines: []string{prompt("Go"), retry, retry},
			want:  []string{"info call.api_retry: a request to the model failed and was retried"},
		},
		"a line that is no object": {
			lines: []string{prompt("Go"), "[]"},
			want:  []string{"info capture.unreadable: a line of the file cannot be read and was skipped: not a JSON object"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, test.want, read(t, file(test.lines...)).findings())
		})
	}
}

func TestClaudeTokens(t *testing.T) {
	usage := `{"type":"assistant","message":{"usage":{"input_tokens":1,"output_tokens":2,"cache_read_input_tokens":4,` +
		`"cache_creation_input_tokens":8,"iterations":[{"input_tokens":1},{"type":"advisor_message","input_tokens":16}]}}}`
	first := file(prompt("Go"), use("m1", "t1", "Read", 1), result("t1", "a"))

	for name, test := range map[string]struct {
		files []string
		want  []int64
	}{
		"every kind": {
			files: []string{file(usage)},
			want:  []int64{31},
		},
		"the last line of a response has its whole output": {
			files: []string{file(use("m1", "t1", "Read", 1), use("m1", "t2", "Read", 40))},
			want:  []int64{40},
		},
		"each turn has its own": {
			files: []string{first + file(prompt("More"), use("m2", "t2", "Read", 5))},
			want:  []int64{1, 5},
		},
		"a copy adds only what is new": {
			files: []string{first, first + file(use("m1", "t2", "Read", 40))},
			want:  []int64{1, 39},
		},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, test.want, read(t, test.files...).turnTokens())
		})
	}
}

func TestClaudeResumedCopyAnswersAnOpenCall(t *testing.T) {
	original := file(use("m1", "t1", "Read", 1), result("t1", "a"), use("m2", "t2", "Bash", 1))
	got := read(t, original, original+file(failure("t2", "down")))
	require.Equal(t, []string{"claude-code/Read ok: a", "claude-code/Bash " + attr.ToolError + ": down"}, got.calls())
}

func TestClaudeSubagentGoesUnderItsCall(t *testing.T) {
	launch := use("m1", "t1", "Task", 1)
	const named = `"isSidechain":true,"agentId":"a1"`

	for name, files := range map[string][]string{
		"in a file of its own": {
			file(launch, with(`"toolUseResult":{"agentId":"a1"}`, result("t1", "Seen"))),
			file(with(named, prompt("Other words")), with(named, use("m2", "t2", "Read", 1))),
		},
		"in the same file, by its prompt and its chain": {file(
			launch,
			with(`"isSidechain":true,"uuid":"a"`, prompt("Look")),
			`{"type":"progress","uuid":"b","parentUuid":"a"}`,
			with(`"isSidechain":true,"uuid":"c","parentUuid":"b"`, use("m2", "t2", "Read", 1)),
			result("t1", "Seen"),
		)},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, files...)
			task := got.ofKind(attr.KindCall)[0]
			turns := got.ofKind(attr.KindTurn)
			require.Equal(t, []string{"invoke_agent claude-code", "invoke_agent subagent"}, turns.names())
			require.Equal(t, task.TraceID(), turns[1].TraceID())
			require.Equal(t, task.SpanID(), turns[1].ParentSpanID())
		})
	}
}

func TestClaudeSubagentWithoutACallGoesUnderTheTurn(t *testing.T) {
	got := read(t, file(prompt("Go"), with(`"isSidechain":true`, use("m1", "t1", "Read", 1))))
	turns := got.ofKind(attr.KindTurn)
	require.Len(t, turns, 2)
	require.Equal(t, turns[0].SpanID(), turns[1].ParentSpanID())
}
