package transcript_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
)

// Lines of Codex in code mode.

const (
	scriptRead    = "text(await tools.mcp__files__read({}))"
	scriptCommand = `text((await tools.exec_command({cmd:"make"})).output)`
)

var codeModeHeader = header(`"id":"t1","cwd":"/my app","history_mode":"paginated"`)

func script(id, source string) string {
	return item(fmt.Sprintf(
		`"type":"custom_tool_call","call_id":%q,"name":"exec","namespace":"functions","input":%q`, id, source))
}

func scriptOutput(id, status, text string) string {
	return output(id, "Script "+status+"\nWall time 0.1 seconds\nOutput:\n"+text)
}

func waitForCell(id, cell string) string {
	return item(fmt.Sprintf(
		`"type":"function_call","call_id":%q,"name":"wait","arguments":%q`, id, `{"cell_id":"`+cell+`"}`))
}

func nestedItem(n int, members string) string {
	return event(fmt.Sprintf(`"type":"item_completed","item":{"id":"exec-%d",%s}`, n, members))
}

func nestedRead(n int, text string, failed bool) string {
	return nestedItem(n, fmt.Sprintf(`"type":"McpToolCall","server":"files","tool":"read",`+
		`"result":{"content":[{"type":"text","text":%q}],"isError":%t}`, text, failed))
}

func nestedCommand(n, exitCode int) string {
	return nestedItem(n, `"type":"CommandExecution","command":["sh","-c","make"],"aggregated_output":"out",`+
		`"exit_code":`+strconv.Itoa(exitCode))
}

// atSecond gives a line its time.
func atSecond(second int, line string) string {
	return fmt.Sprintf(`{"timestamp":%q,%s`, time.Unix(int64(second), 0).UTC().Format(time.RFC3339), line[1:])
}

// between gives an item its own times, in seconds.
func between(start, end int, line string) string {
	return fmt.Sprintf(`%s,"started_at_ms":%d,"completed_at_ms":%d}}`, line[:len(line)-2], start*1000, end*1000)
}

var scriptCases = map[string]struct{ lines, want []string }{
	"the calls stand for their script": {
		lines: []string{
			script("c1", scriptRead), nestedRead(1, "a", false), nestedRead(2, "gone", true),
			scriptOutput("c1", "completed", "a gone"),
		},
		want: []string{"files/read ok: a", "files/read tool_error: gone"},
	},
	"no call": {
		lines: []string{script("c1", "text(1)"), scriptOutput("c1", "completed", "1")},
		want:  []string{"codex/exec ok: 1"},
	},
	"a syntax error": {
		lines: []string{script("c1", "("), scriptOutput("c1", "failed", "Script error:\nSyntaxError")},
		want:  []string{"codex/exec tool_error: Script error:\nSyntaxError"},
	},
	"a failure of its own after a call": {
		lines: []string{
			script("c1", scriptRead), nestedRead(1, "gone", true),
			scriptOutput("c1", "failed", "gone\nScript error:\nTypeError"),
		},
		want: []string{"files/read tool_error: gone", "codex/exec tool_error: Script error:\nTypeError"},
	},
	"a failure that it passes on": {
		lines: []string{
			script("c1", scriptRead), nestedRead(1, "gone", true),
			scriptOutput("c1", "failed", "Script error:\nError: gone"),
		},
		want: []string{"files/read tool_error: gone"},
	},
	"a refusal that it passes on": {
		lines: []string{
			script("c1", scriptCommand), nestedItem(1, `"type":"CommandExecution","status":"declined","exit_code":-1`),
			scriptOutput("c1", "failed", "Script error:\nexec_command failed"),
		},
		want: []string{"codex/exec_command user_refused: rejected by user"},
	},
	"a hook's denial": {
		lines: []string{
			script("c1", scriptRead), scriptOutput("c1", "failed", "Script error:\nTool call blocked by PreToolUse hook"),
		},
		want: []string{"codex/exec not_permitted: Script error:\nTool call blocked by PreToolUse hook"},
	},
	"it never ends": {
		lines: []string{script("c1", scriptRead), nestedRead(1, "a", false)},
		want:  []string{"files/read ok: a", "codex/exec unanswered: "},
	},
	"two scripts of one response": {
		lines: []string{
			script("c1", scriptRead), script("c2", scriptRead),
			nestedRead(1, "a", false), scriptOutput("c1", "completed", ""),
			nestedRead(2, "b", false), scriptOutput("c2", "completed", ""),
		},
		want: []string{"files/read ok: a", "files/read ok: b"},
	},
	"it yields and is waited for": {
		lines: []string{
			script("c1", scriptRead), scriptOutput("c1", "running with cell ID 7", ""), output("c1", "a note"),
			waitForCell("c2", "7"), scriptOutput("c2", "running with cell ID 7", ""),
			waitForCell("c3", "7"), nestedRead(1, "a", false), scriptOutput("c3", "completed", "a"),
		},
		want: []string{"codex/wait ok: ", "files/read ok: a", "codex/wait ok: a"},
	},
	"it yields, and passes on a failure": {
		lines: []string{
			script("c1", scriptRead), scriptOutput("c1", "running with cell ID 7", ""),
			waitForCell("c2", "7"), nestedRead(1, "gone", true), scriptOutput("c2", "failed", "Script error:\ngone"),
		},
		want: []string{"files/read tool_error: gone", "codex/wait ok: Script error:\ngone"},
	},
	"it yields, and fails without a call": {
		lines: []string{
			script("c1", "spin()"), scriptOutput("c1", "running with cell ID 7", "so far"),
			waitForCell("c2", "7"), scriptOutput("c2", "failed", "Script error:\nlate"),
		},
		want: []string{"codex/exec ok: so far", "codex/wait tool_error: Script error:\nlate"},
	},
	"two yield, and the later is waited for first": {
		lines: []string{
			script("c1", "spin()"), scriptOutput("c1", "running with cell ID 7", "first"),
			script("c2", "spin()"), scriptOutput("c2", "running with cell ID 8", "second"),
			waitForCell("c3", "8"), scriptOutput("c3", "terminated", ""),
			waitForCell("c4", "7"), scriptOutput("c4", "completed", ""),
		},
		want: []string{"codex/exec ok: second", "codex/wait ok: ", "codex/exec ok: first", "codex/wait ok: "},
	},
	"it yields, and its call ends during another script": {
		lines: []string{
			script("c1", scriptRead), scriptOutput("c1", "running with cell ID 7", ""),
			script("c2", "text(1)"), nestedRead(1, "a", false), scriptOutput("c2", "completed", "1"),
		},
		want: []string{"files/read ok: a", "codex/exec ok: 1"},
	},
	"a command outlives its script": {
		lines: []string{
			atSecond(1, script("c1", scriptCommand)), atSecond(3, scriptOutput("c1", "completed", "")),
			atSecond(4, script("c2", scriptCommand)), between(5, 5, nestedCommand(2, 0)),
			atSecond(6, scriptOutput("c2", "completed", "out")),
			atSecond(7, script("c3", "tools.write_stdin({})")), between(2, 8, nestedCommand(1, 2)),
			atSecond(9, scriptOutput("c3", "completed", "polled")),
		},
		want: []string{
			"codex/exec_command ok: out", "codex/exec_command tool_error: Exit code 2\nout", "codex/exec ok: polled",
		},
	},
	"a command is left until Codex exits": {
		lines: []string{script("c1", scriptCommand), scriptOutput("c1", "completed", ""), nestedCommand(1, -1)},
		want:  []string{"codex/exec_command ok: Process running\nout"},
	},
	"a command is killed while its script runs": {
		lines: []string{script("c1", scriptCommand), nestedCommand(1, -1), scriptOutput("c1", "completed", "")},
		want:  []string{"codex/exec_command tool_error: Exit code -1\nout"},
	},
	"a command never exits": {
		lines: []string{script("c1", scriptCommand), scriptOutput("c1", "completed", "up")},
		want:  []string{"codex/exec ok: up"},
	},
}

func TestCodexScripts(t *testing.T) {
	for name, test := range scriptCases {
		t.Run(name, func(t *testing.T) {
			content := file(codeModeHeader) + file(test.lines...)
			fork := file(header(`"id":"t2","forked_from_id":"t1"`)) + content

			require.Equal(t, test.want, read(t, content).calls())
			require.Equal(t, test.want, read(t, content, content).calls(), "with an archived copy")
			require.Equal(t, test.want, read(t, content, fork).calls(), "with a fork")
		})
	}
}

func TestCodexScriptsCountTheSameWhenFollowed(t *testing.T) {
	for name, test := range scriptCases {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "rollout-1.jsonl")
			f := newFollower(t, dir, transcript.FollowOptions{})

			content := file(codeModeHeader)
			for _, line := range append(test.lines, event(`"type":"task_complete"`)) {
				content += file(line)
				testkit.Write(t, path, content)
				require.NoError(t, f.Poll(t.Context()))
			}
			makeOld(t, path)
			require.NoError(t, f.Poll(t.Context()))

			require.Equal(t, test.want, f.got.calls())
		})
	}
}

func TestCodexNestedItems(t *testing.T) {
	const mcp = `"type":"McpToolCall","server":"my__docs","tool":"find","arguments":{"q":1},`
	for name, test := range map[string]struct{ members, want, arguments string }{
		"structured content": {
			members: mcp + `"result":{"content":[{"type":"text","text":"ok"}],"structuredContent":{"n":2}}`,
			want:    "my__docs/find ok: ok\n{\"n\":2}", arguments: `{"q":1}`,
		},
		"no reply": {
			members: mcp + `"status":"failed","error":{"message":"timed out"}`,
			want:    "my__docs/find tool_error: timed out", arguments: `{"q":1}`,
		},
		"no approval": {
			members: mcp + `"status":"failed","error":{"message":"user rejected MCP tool call"}`,
			want:    "my__docs/find user_refused: user rejected MCP tool call", arguments: `{"q":1}`,
		},
		"a resource": {
			members: `"type":"McpToolCall","server":"docs","tool":"read_mcp_resource"`,
			want:    "codex/read_mcp_resource ok: ", arguments: `{}`,
		},
		"a command in the project": {
			members: `"type":"CommandExecution","command":["bash","-lc","ls > a"],"cwd":"file:///my%20app"`,
			want:    "codex/exec_command ok: ", arguments: `{"cmd":"ls > a"}`,
		},
		"a command elsewhere": {
			members: `"type":"CommandExecution","command":["ls","-l"],"cwd":"file:///tmp"`,
			want:    "codex/exec_command ok: ", arguments: `{"cmd":"ls -l","workdir":"/tmp"}`,
		},
		"a patch": {
			members: `"type":"FileChange","changes":{"a":{"type":"add"}},"status":"failed","stderr":"read-only"`,
			want:    "codex/apply_patch tool_error: read-only", arguments: `{"changes":{"a":{"type":"add"}}}`,
		},
		"an image": {
			members: `"type":"ImageView","path":"a.png"`,
			want:    "codex/view_image ok: ", arguments: `{"path":"a.png"}`,
		},
		"a tool of the client's": {
			members: `"type":"DynamicToolCall","tool":"ask","arguments":{},"status":"failed","error":"closed"`,
			want:    "codex/ask tool_error: closed", arguments: `{}`,
		},
		"a wait for a subagent": {
			members: `"type":"CollabAgentToolCall","tool":"wait","receiver_thread_ids":["t2"]`,
			want:    "codex/wait_agent ok: ", arguments: `{"receiver_thread_ids":["t2"]}`,
		},
		"an unknown item": {members: `"type":"Novelty"`, want: "codex/exec ok: ", arguments: "run()"},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, file(
				codeModeHeader, script("c1", "run()"), nestedItem(1, test.members), scriptOutput("c1", "completed", "")))
			require.Equal(t, []string{test.want}, got.calls())
			require.Equal(t, test.arguments, got.ofKind(attr.KindCall)[0].Arguments())
		})
	}
}

func TestCodexNestedCallHasItsOwnIDAndTimes(t *testing.T) {
	got := read(t, file(
		codeModeHeader,
		atSecond(1, script("c1", scriptRead)),
		atSecond(4, between(2, 3, nestedRead(1, "a", false))),
		atSecond(7, between(5, 6, nestedRead(2, "b", false))),
		atSecond(8, scriptOutput("c1", "completed", "")),
		totals(10),
	))
	calls := got.ofKind(attr.KindCall)
	require.Len(t, calls, 2)

	require.Equal(t, "exec-2", calls[1].ToolCallID())
	require.EqualValues(t, 5, calls[1].Start().Unix())
	require.EqualValues(t, 6, calls[1].EndTimestamp().AsTime().Unix())
	require.Equal(t, calls[0].ResponseID(), calls[1].ResponseID(), "one script is one try")
	require.EqualValues(t, 10, calls[1].Tokens())
	require.Equal(t, []int64{10}, got.turnTokens())
}

func TestCodexScriptsOfAThreadWithoutItems(t *testing.T) {
	ended := event(`"type":"mcp_tool_call_end","call_id":"exec-1","invocation":{"server":"files","tool":"read"},` +
		`"result":{"Ok":{"content":[{"type":"text","text":"a"}]}}`)
	patched := event(`"type":"patch_apply_end","call_id":"exec-2","stdout":"done"`)

	got := read(t, file(
		header(`"id":"t1"`),
		script("c1", scriptRead), ended, scriptOutput("c1", "completed", ""),
		script("c2", scriptCommand), scriptOutput("c2", "completed", "first"),
		script("c3", scriptCommand+";tools.apply_patch(p)"), patched, scriptOutput("c3", "completed", "second"),
	))
	require.Equal(t,
		[]string{"files/read ok: a", "codex/exec ok: first", "codex/apply_patch ok: done", "codex/exec ok: second"},
		got.calls())
}

func TestCodexLaterCopyFinishesAScript(t *testing.T) {
	started := file(codeModeHeader, script("c1", scriptRead), nestedRead(1, "a", false))
	later := started + file(scriptOutput("c1", "completed", "a"))
	require.Equal(t, []string{"files/read ok: a"}, read(t, started, later).calls())
}
