package transcript_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

// Lines of Codex. Each takes the members of its payload.

func header(members string) string { return `{"type":"session_meta","payload":{` + members + `}}` }
func event(members string) string  { return `{"type":"event_msg","payload":{` + members + `}}` }
func item(members string) string   { return `{"type":"response_item","payload":{` + members + `}}` }

func functionCall(id, tool string) string {
	return item(fmt.Sprintf(`"type":"function_call","call_id":%q,"name":%q`, id, tool))
}

func output(id, text string) string {
	return item(fmt.Sprintf(`"type":"function_call_output","call_id":%q,"output":%q`, id, text))
}

func totals(tokens int) string {
	return event(fmt.Sprintf(`"type":"token_count","info":{"total_token_usage":{"output_tokens":%d}}`, tokens))
}

func record(id string, tokens int) string {
	return fmt.Sprintf(`{"type":"token_usage_record","payload":{"response_id":%q,"usage":{"output_tokens":%d}}}`, id, tokens)
}

func TestCodexOutputs(t *testing.T) {
	for text, want := range map[string]string{
		"plain":            "ok: plain",
		`{"rows":[]}`:      `ok: {"rows":[]}`,
		"saw Exit code: 2": "ok: saw Exit code: 2",
		`{"output":"done","metadata":{"exit_code":0}}`:         "ok: done",
		`{"output":"no rule","metadata":{"exit_code":2}}`:      attr.ToolError + ": Exit code 2\nno rule",
		"Exit code: 2\nWall time: 1 seconds\nOutput:\nno rule": attr.ToolError + ": Exit code 2\nno rule",
		"Exit code: 2": attr.ToolError + ": Exit code 2\nExit code: 2",
		"Chunk ID: a\nProcess exited with code 0\nOutput:\nExit code: 2": "ok: Exit code: 2",
		"Chunk ID: a\nProcess running with session ID 7\nOutput:\nup":    "ok: Process running\nup",
		"Wall time: 3 seconds\naborted by user":                          attr.UserRefused + ": aborted by user",
		"Script failed\nOutput:\noops":                                   attr.ToolError + ": oops",
		"patch rejected by user":                                         attr.UserRefused + ": patch rejected by user",
		"Command blocked by PreToolUse hook":                             attr.NotPermitted + ": Command blocked by PreToolUse hook",
		"Tool call blocked by PreToolUse hook":                           attr.NotPermitted + ": Tool call blocked by PreToolUse hook",
		"patch rejected: outside":                                        attr.NotPermitted + ": patch rejected: outside",
	} {
		got := read(t, file(functionCall("c1", "shell"), output("c1", text)))
		require.Equal(t, []string{"codex/shell " + want}, got.calls(), text)
	}
}

func TestCodexToolNames(t *testing.T) {
	for members, want := range map[string]string{
		`"type":"local_shell_call"`:                                       "codex/local_shell",
		`"type":"custom_tool_call","name":"apply_patch"`:                  "codex/apply_patch",
		`"type":"function_call","name":"docs__find"`:                      "docs/find",
		`"type":"function_call","namespace":"mcp__docs__","name":"_find"`: "docs/find",
		`"type":"function_call","namespace":"functions","name":"wait"`:    "codex/wait",
		`"type":"function_call","namespace":"web","name":"run"`:           "codex/web.run",
	} {
		got := read(t, file(item(members+`,"call_id":"c1"`), output("c1", "a")))
		require.Equal(t, []string{want + " ok: a"}, got.calls(), members)
	}
}

func TestCodexMCPCallTakesNamesAndOutcomeFromItsEvent(t *testing.T) {
	const (
		end       = `"type":"mcp_tool_call_end","call_id":"c1","invocation":{"server":"my-docs","tool":"find"},"result":`
		completed = `"type":"item_completed","item":{"type":"McpToolCall","id":"c1","server":"my-docs","tool":"find",`
	)
	for members, want := range map[string]string{
		end + `{"Ok":{}}`:                                           "ok: ",
		end + `{"Ok":{"isError":true}}`:                             attr.ToolError + ": the call failed",
		end + `{"Err":"timed out"}`:                                 attr.ToolError + ": timed out",
		completed + `"status":"completed"}`:                         "ok: ",
		completed + `"status":"failed","error":{"message":"gone"}}`: attr.ToolError + ": gone",
	} {
		got := read(t, file(functionCall("c1", "my_docs__find"), event(members), output("c1", "")))
		require.Equal(t, []string{"my-docs/find " + want}, got.calls(), members)
	}
}

func TestCodexTokens(t *testing.T) {
	cached := event(`"type":"token_count","info":{"total_token_usage":{"input_tokens":500},` +
		`"last_token_usage":{"input_tokens":100,"cached_input_tokens":60,"output_tokens":10}}`)

	for name, test := range map[string]struct {
		lines []string
		want  []int64
	}{
		"the last request, whose input includes the cache": {
			lines: []string{cached},
			want:  []int64{110},
		},
		"totals that are sent again": {
			lines: []string{totals(10), totals(10), totals(25)},
			want:  []int64{25},
		},
		"totals that restart": {
			lines: []string{totals(10), totals(25), totals(10)},
			want:  []int64{35},
		},
		"a request that is reported both ways": {
			lines: []string{totals(10), record("r1", 10), record("r2", 5), totals(15)},
			want:  []int64{15},
		},
		"two records of the same size": {
			lines: []string{record("r1", 10), record("r2", 10)},
			want:  []int64{20},
		},
		"a record that is written twice": {
			lines: []string{record("r1", 10), record("r1", 10)},
			want:  []int64{10},
		},
		"task_started and its prompt are one turn": {
			lines: []string{
				event(`"type":"task_started"`), totals(1), event(`"type":"user_message"`), totals(3),
				event(`"type":"item_completed","item":{"type":"UserMessage"}`), totals(10),
			},
			want: []int64{3, 7},
		},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, test.want, read(t, file(header(`"id":"t1"`))+file(test.lines...)).turnTokens())
		})
	}
}

func TestCodexCallHasItsResponsesTokensWheneverTheyCome(t *testing.T) {
	asked := functionCall("c1", "shell")
	answered := output("c1", "a")
	for name, content := range map[string]string{
		"before the call":   file(totals(10), asked, answered),
		"before the output": file(asked, totals(10), answered),
		"after the output":  file(asked, answered, totals(10)),
	} {
		require.Equal(t, int64(10), read(t, content).ofKind(attr.KindCall)[0].Tokens(), name)
	}
}

func TestCodexPairsParallelCallsByID(t *testing.T) {
	got := read(t, file(
		functionCall("c1", "slow"),
		functionCall("c2", "quick"),
		output("c2", "b"),
		output("c1", "a"),
	))
	require.Equal(t, []string{"codex/quick ok: b", "codex/slow ok: a"}, got.calls())
}

func TestCodexCountsRepeatedHistoryOnce(t *testing.T) {
	history := file(functionCall("c1", "shell"), output("c1", "a"), totals(10), event(`"type":"error","message":"limit"`))
	parent := file(header(`"id":"t1"`)) + history
	fork := file(header(`"id":"t2","forked_from_id":"t1"`)) + parent + file(totals(15))
	const failed = "warn call.api_error: a request to the model failed, and the session did not get past it"

	for name, test := range map[string]struct {
		files    []string
		calls    int
		tokens   []int64
		findings []string
	}{
		"an archived copy": {
			files: []string{parent, parent}, calls: 1, tokens: []int64{10}, findings: []string{failed},
		},
		"a fork": {
			files: []string{parent, fork}, calls: 1, tokens: []int64{10, 5}, findings: []string{failed},
		},
		"an unrelated thread with the same ids": {
			files: []string{parent, file(header(`"id":"t3"`)) + history},
			calls: 2, tokens: []int64{10, 10}, findings: []string{failed, failed},
		},
		"a fork alone": {
			files: []string{fork},
			calls: 1, tokens: []int64{15},
			findings: []string{"info capture.partial: this fork repeats the history of t1, " +
				"which is not among the inputs, so its totals include that history", failed},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, test.files...)
			require.Len(t, got.calls(), test.calls)
			require.Equal(t, test.tokens, got.turnTokens())
			require.Equal(t, test.findings, got.findings())
		})
	}
}

func TestCodexTurnThatEndsInAnError(t *testing.T) {
	failed := event(`"type":"task_complete","error":{"message":"limit"}`)
	for name, test := range map[string]struct {
		lines []string
		want  int
	}{
		"no error":             {lines: []string{event(`"type":"task_complete","error":null`)}},
		"only at its end":      {lines: []string{failed}, want: 1},
		"also as an event":     {lines: []string{event(`"type":"error","message":"limit"`), failed}, want: 1},
		"in each of two turns": {lines: []string{failed, failed}, want: 2},
	} {
		require.Len(t, read(t, file(test.lines...)).findings(), test.want, name)
	}
}

func TestCodexSubagentJoinsItsParent(t *testing.T) {
	const source = `"source":{"subagent":{"thread_spawn":{"parent_thread_id":"t1"}}}`
	got := read(t,
		file(header(`"id":"t1"`), functionCall("c1", "spawn_agent"), output("c1", `{"agent_id":"t2"}`)),
		file(header(`"id":"t2","agent_nickname":"Ada",`+source), totals(1)),
	)
	spawn := got.ofKind(attr.KindCall)[0]
	subagent := got.ofKind(attr.KindTurn)[1]
	require.Equal(t, "invoke_agent Ada", subagent.Name())
	require.Equal(t, spawn.RunID(), subagent.RunID())
	require.Equal(t, spawn.SpanID(), subagent.ParentSpanID())
}

func TestCodexNestedSubagentJoinsTheRoot(t *testing.T) {
	spawn := func(thread string) string {
		started := `"type":"item_completed","item":{"type":"SubAgentActivity","id":"c1","kind":"started",` +
			`"agent_thread_id":"` + thread + `"}`
		return file(functionCall("c1", "spawn_agent"), event(started), output("c1", `{"task_name":"/root/a"}`))
	}
	root := file(header(`"id":"t1","session_id":"t1"`)) + spawn("t2")
	middle := file(header(`"id":"t2","session_id":"t1","parent_thread_id":"t1"`)) + spawn("t3")
	leaf := file(header(`"id":"t3","session_id":"t1","parent_thread_id":"t2"`), totals(1))

	all := read(t, root, middle, leaf)
	turns := all.ofKind(attr.KindTurn)
	for i, launch := range all.ofKind(attr.KindCall) {
		require.Equal(t, launch.SpanID(), turns[i+1].ParentSpanID())
		require.Equal(t, turns[0].RunID(), turns[i+1].RunID())
	}

	alone := read(t, leaf).ofKind(attr.KindTurn)[0]
	require.Equal(t, turns[0].RunID(), alone.RunID())
	require.Equal(t, "t3", alone.Agent().ID)
}

func TestCodexBareLayout(t *testing.T) {
	got := read(t, file(
		`{"id":"b1","timestamp":"2025-08-01T09:00:00Z","instructions":null}`,
		`{"type":"message","role":"user","content":"Build it"}`,
		`{"type":"function_call","name":"shell","call_id":"c1"}`,
		`{"type":"function_call_output","call_id":"c1","output":"a"}`,
		`{"type":"message","role":"user","content":"<environment_context><cwd>/app</cwd></environment_context>"}`,
		`{"type":"function_call","name":"shell","call_id":"c2"}`,
		`{"type":"function_call_output","call_id":"c2","output":"b"}`,
	))
	require.Equal(t, []string{"codex/shell ok: a", "codex/shell ok: b"}, got.calls())
	turns := got.ofKind(attr.KindTurn)
	require.Len(t, turns, 1, "a message of the host's starts no turn")
	require.Equal(t, "/app", turns[0].Project())
}
