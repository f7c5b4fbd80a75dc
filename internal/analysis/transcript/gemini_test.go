package transcript_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// Lines of Gemini CLI. Times are in seconds after nine o'clock.

var nineOClock = time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)

func geminiTime(second int) string {
	return nineOClock.Add(time.Duration(second) * time.Second).Format(time.RFC3339)
}

func geminiHeader(session, kind string) string {
	return fmt.Sprintf(`{"sessionId":%q,"projectHash":"ab","startTime":%q,"kind":%q}`, session, geminiTime(0), kind)
}

func geminiUser(id string, second int, text string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":%q,"type":"user","content":[{"text":%q}]}`, id, geminiTime(second), text)
}

// geminiResponse spends 115 tokens.
func geminiResponse(id string, second int, calls ...string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":%q,"type":"gemini","content":"","model":"pro",`+
		`"tokens":{"input":100,"cached":40,"output":10,"thoughts":3,"tool":2},"toolCalls":[%s]}`,
		id, geminiTime(second), strings.Join(calls, ","))
}

// geminiCall has text under the member field of its response, which is output or error.
func geminiCall(id, tool string, second int, status, field, text string) string {
	return fmt.Sprintf(`{"id":%q,"name":%q,"args":{"a": 1},"timestamp":%q,"status":%q,`+
		`"result":[{"functionResponse":{"id":%[1]q,"response":{%[5]q:%[6]q}}}]}`,
		id, tool, geminiTime(second), status, field, text)
}

func geminiRead(id string, second int) string {
	return geminiCall(id, "read_file", second, "success", "output", "text")
}

// geminiDocument is the older layout, with each message on a line of its own from line 3 on.
func geminiDocument(messages ...string) string {
	header := strings.Trim(geminiHeader("g1", "main"), "{}")
	return "{\n" + header + `, "messages": [` + "\n" + strings.Join(messages, ",\n") + "\n]}\n"
}

// seconds describes each span as "START-END", after nine o'clock.
func (c collected) seconds() []string {
	var described []string
	for _, span := range c {
		start := span.Start().Sub(nineOClock)
		end := span.End().Sub(nineOClock)
		described = append(described, fmt.Sprintf("%v-%v", start.Seconds(), end.Seconds()))
	}
	return described
}

func (c collected) tokens() run.Tokens {
	sum := &run.Tokens{}
	for _, span := range c {
		sum = run.AddTokens(sum, span)
	}
	return *sum
}

func (c collected) compactions() []int64 {
	var counts []int64
	for _, span := range c.ofKind(attr.KindCall) {
		counts = append(counts, span.Compactions())
	}
	return counts
}

func TestGeminiCountsARewrittenMessageOnce(t *testing.T) {
	mcpCall := with(`"displayName":"list (git_hub MCP Server)"`,
		geminiCall("c1", "mcp_git_hub_list", 5, "success", "output", "<untrusted_context>\ntwo\n</untrusted_context>"))
	context := geminiUser("m0", 0, "<session_context>\n- **Workspace Directories:**\n  - /app\n  - /lib\n")
	got := read(t, file(
		geminiHeader("g1", "main"),
		`{"$set":{"messages":[`+context+`]}}`,
		geminiUser("m1", 1, "Go"),
		geminiResponse("m2", 3),
		`{"$set":{"lastUpdated":"`+geminiTime(3)+`"}}`,
		geminiResponse("m2", 3, mcpCall),
		`{"id":"m3","type":"user","content":[{"functionResponse":{"id":"c1","name":"mcp_git_hub_list"}}]}`,
		`{"$set":{"messages":[`+geminiUser("copy", 6, "Go")+","+geminiResponse("m2", 3, mcpCall)+`]}}`,
		geminiResponse("m4", 8),
	))

	require.Equal(t, []string{"git_hub/list ok: two"}, got.calls())
	require.Equal(t, run.Tokens{Input: 124, Output: 26, CacheRead: 80}, got.tokens())
	require.Equal(t, []int64{230}, got.turnTokens())
	require.Equal(t, []string{"1-3", "5-8"}, got.ofKind(attr.KindModel).seconds())
	require.Empty(t, got.findings())

	calls := got.ofKind(attr.KindCall)
	require.Equal(t, []string{"3-5"}, calls.seconds())
	require.Equal(t, `{"a":1}`, calls[0].Arguments())
	require.Equal(t, "/app", calls[0].Project())
	require.Equal(t, "g1", calls[0].Conversation())
	require.Equal(t, "gemini-cli", calls[0].Client())
	require.EqualValues(t, 115, calls[0].Tokens())
}

func TestGeminiShellOutputs(t *testing.T) {
	const older = "Command: make\nDirectory: (root)\nOutput: %s\nError: (none)\nExit Code: %s\nSignal: %s\n" +
		"Background PIDs: (none)\nProcess Group PGID: 7"
	for _, test := range []struct{ output, want string }{
		{"Output: built\nProcess Group PGID: 7", "ok: built"},
		{"Output: (empty)\nBackground PIDs: 8, 9\nProcess Group PGID: 7", "ok: "},
		{"Output: no rule\nExit Code: 2\nProcess Group PGID: 7", "tool_error: Exit code 2\nno rule"},
		{"Output: a\nExit Code: 2\nis quoted\nProcess Group PGID: 7", "ok: a\nExit Code: 2\nis quoted"},
		{"Output: (empty)\nSignal: 9\nProcess Group PGID: 7", "tool_error: Signal 9\n"},
		{"<untrusted_context>\nOutput: a\nExit Code: 1\nProcess Group PGID: 7\n</untrusted_context>", "tool_error: Exit code 1\na"},
		{"Output: a\nExit Code: 1\nProcess Group PGID: 7\n\n<hook_context>Mind</hook_context>", "tool_error: Exit code 1\na"},
		{"Output too large. For full output see: /tmp/7.txt\nOutput: a\nProcess Group PGID: 7", "ok: a"},
		{fmt.Sprintf(older, "built", "0", "0"), "ok: built"},
		{fmt.Sprintf(older, "no rule", "2", "(none)"), "tool_error: Exit code 2\nno rule"},
		{"Command was cancelled by user.", "user_refused: Command was cancelled by user."},
		{"Command was automatically cancelled.", "tool_error: Command was automatically cancelled."},
	} {
		shell := geminiCall("c1", "run_shell_command", 2, "success", "output", test.output)
		got := read(t, file(geminiHeader("g1", "main"), geminiResponse("m1", 1, shell)))
		require.Equal(t, []string{"gemini-cli/run_shell_command " + test.want}, got.calls(), test.output)
	}
}

func TestGeminiOutcomes(t *testing.T) {
	const mcpError = `MCP tool 'a' reported tool error for function call: {"name":"a","args":{"b":" with response: "}} ` +
		`with response: [{"functionResponse":{"response":{"content":[{"type":"text","text":"no such file"}],"isError":true}}}]`
	for _, test := range []struct{ status, field, text, want string }{
		{"success", "output", "a\nExit Code: 1", "ok: a\nExit Code: 1"},
		{"success", "content", "a", `ok: {"content":"a"}`},
		{"error", "error", "File not found", "tool_error: File not found"},
		{"error", "error", mcpError, "tool_error: no such file"},
		{"error", "error", "Tool execution blocked: no", "not_permitted: Tool execution blocked: no"},
		{"error", "error", "Tool execution denied by policy.", "not_permitted: Tool execution denied by policy."},
		{"cancelled", "error", "[Operation Cancelled]", "user_refused: [Operation Cancelled]"},
	} {
		recorded := geminiCall("c1", "tool", 2, test.status, test.field, test.text)
		got := read(t, file(geminiHeader("g1", "main"), geminiResponse("m1", 1, recorded)))
		require.Equal(t, []string{"gemini-cli/tool " + test.want}, got.calls())
	}
}

func TestGeminiResultHasItsOwnAnswerAndImages(t *testing.T) {
	recorded := `{"id":"c2","name":"look","status":"success","result":[` +
		`{"functionResponse":{"id":"c1","response":{"output":"other"}}},` +
		`{"functionResponse":{"id":"c2","response":{"output":"own"}}},{"inlineData":{"data":"AA"}}]}`
	got := read(t, file(geminiHeader("g1", "main"), geminiResponse("m1", 1, recorded)))
	require.Equal(t, []string{"gemini-cli/look ok: own\n" + `{"inlineData":{"data":"AA"}}`}, got.calls())
}

func TestGeminiCallEndsWhenItsMessageComesAgain(t *testing.T) {
	running := file(geminiHeader("g1", "main"), geminiResponse("m1", 1, `{"id":"c1","name":"read_file","status":"executing"}`))
	require.Equal(t, []string{"gemini-cli/read_file unanswered: "}, read(t, running).calls())
	require.Equal(t, []string{"gemini-cli/read_file ok: text"},
		read(t, running+geminiResponse("m1", 1, geminiRead("c1", 2))).calls())
}

func TestGeminiLoopStop(t *testing.T) {
	const notice = "System: Potential loop detected. Details: "
	for details, want := range map[string][]string{
		`Repeated tool call: mcp_s_get with arguments {"a":1}. Please take a step back.`: {
			"s/get ok: x", "s/get not_permitted: Gemini CLI detected a loop",
		},
		`Repeating content detected: "Wait". Please take a step back.`: {"s/get ok: x"},
	} {
		recorded := with(`"displayName":"get (s MCP Server)"`, geminiCall("c1", "mcp_s_get", 3, "success", "output", "x"))
		got := read(t, file(
			geminiHeader("g1", "main"), geminiUser("m1", 1, "Go"), geminiResponse("m2", 2, recorded),
			geminiUser("m3", 4, notice+details), geminiResponse("m4", 5),
		))
		require.Equal(t, want, got.calls())
		require.Len(t, got.ofKind(attr.KindTurn), 1, "the notice is no prompt")
		for _, span := range got.ofKind(attr.KindCall) {
			require.Equal(t, `{"a":1}`, span.Arguments())
		}
	}
}

func TestGeminiCompactionAndRewind(t *testing.T) {
	summarised := func(id string) string {
		return `{"$set":{"messages":[` + geminiUser(id, 3, "<state_snapshot>so far</state_snapshot>") + `]}}`
	}
	got := read(t, file(
		geminiHeader("g1", "main"), geminiUser("m1", 0, "Go"),
		geminiResponse("m2", 1, geminiRead("c1", 2)), summarised("m3"),
		geminiResponse("m4", 4, geminiRead("c2", 5)), summarised("again"),
		geminiResponse("m5", 6, geminiRead("c3", 7)), `{"$rewindTo":"m4"}`,
		geminiUser("m6", 8, "Try again"), geminiResponse("m7", 9, geminiRead("c4", 10)),
	))
	require.Equal(t, []int64{0, 1, 1, 2}, got.compactions())
	require.Equal(t, []int64{345, 115}, got.turnTokens(), "what was rewound has still been spent")
}

func TestGeminiAPIError(t *testing.T) {
	got := read(t, file(
		geminiHeader("g1", "main"),
		`{"id":"m1","type":"error","content":"Unknown command"}`,
		`{"id":"m2","type":"error","content":"[API Error: quota]"}`,
		`{"id":"m2","type":"error","content":"[API Error: quota]"}`,
	))
	require.Equal(t, []string{"warn call.api_error: a request to the model failed, and the session did not get past it"}, got.findings())
}

func TestGeminiCallsWithOneIDStayApart(t *testing.T) {
	got := read(t, file(
		geminiHeader("g1", "main"),
		geminiResponse("m1", 1, geminiRead("c0", 2)), geminiResponse("m2", 3, geminiRead("c0", 4)),
	)).ofKind(attr.KindCall)
	require.Len(t, got, 2)
	require.NotEqual(t, got[0].SpanID(), got[1].SpanID())
}

func TestGeminiDocumentTimesCallsThatWereWrittenLate(t *testing.T) {
	got := read(t, geminiDocument(
		geminiUser("m1", 1, "Go"),
		geminiResponse("m2", 4, geminiRead("c1", 4), geminiRead("c2", 4), geminiRead("c3", 7)),
		with(`"thoughts":[{"timestamp":"`+geminiTime(8)+`"},{"timestamp":"`+geminiTime(9)+`"}]`,
			geminiResponse("m3", 12, geminiRead("c4", 12))),
	)).ofKind(attr.KindCall)

	require.Equal(t, []string{"1-4", "1-4", "4-7", "9-12"}, got.seconds())
	require.Equal(t, got[0].ResponseID(), got[1].ResponseID())
	require.NotEqual(t, got[0].ResponseID(), got[2].ResponseID())
}

func TestGeminiDocumentAndItsResumedCopyCountOnce(t *testing.T) {
	first := geminiResponse("m1", 1, geminiRead("c1", 2))
	got := read(t, geminiDocument(first), file(geminiHeader("g1", "main"), first, geminiResponse("m2", 3, geminiRead("c2", 4))))
	require.Len(t, got.calls(), 2)
	require.EqualValues(t, 230, got.tokens().Total())
}

// geminiLaunch is the transcript of the conversation g1, which starts the subagent g2.
var geminiLaunch = file(geminiHeader("g1", "main"), geminiResponse("m1", 1,
	`{"id":"c1","name":"invoke_agent","args":{"agent_name":"scout"},"status":"success","agentId":"g2"}`))

func TestGeminiSubagentJoinsItsParent(t *testing.T) {
	got := read(t, geminiLaunch, file(geminiHeader("g2", "subagent"), geminiResponse("m2", 2, geminiRead("c2", 3))))

	calls := got.ofKind(attr.KindCall)
	require.Equal(t, calls[0].RunID(), calls[1].RunID())
	require.Empty(t, calls[0].Agent().ID)
	require.Equal(t, "g2", calls[1].Agent().ID)

	turns := got.ofKind(attr.KindTurn)
	require.Equal(t, []string{"invoke_agent gemini-cli", "invoke_agent scout"}, turns.names())
	require.Equal(t, calls[0].SpanID(), turns[1].ParentSpanID())
}

func TestGeminiPlaceTellsParentAndProject(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "app/.project_root", "/app\n")
	testkit.Write(t, "app/chats/session-2026-01-01T08-00-g1.jsonl", geminiLaunch)
	testkit.Write(t, "app/chats/session-2026-01-01T09-00-g3.jsonl", file(geminiHeader("g3", "main")))

	for _, test := range []struct{ path, kind, parent, project string }{
		{path: "app/chats/session-g2.jsonl", kind: "main", project: "/app"},
		{path: "app/chats/g0/g2.jsonl", kind: "subagent", parent: "g0", project: "/app"},
		{path: "app/chats/g2.jsonl", kind: "subagent", parent: "g1", project: "/app"},
		{path: "app/copies/g2.jsonl", kind: "subagent"},
	} {
		content := file(geminiHeader("g2", test.kind), geminiResponse("m2", 2))
		id, ok := transcript.RecogniseFile(test.path, content)
		require.True(t, ok)
		require.Equal(t, test.parent, id.Parent, test.path)

		testkit.Write(t, test.path, content)
		f := newFollower(t, test.path, transcript.FollowOptions{})
		require.Equal(t, []string{"chat pro"}, f.news())
		require.Equal(t, test.project, f.got[0].Project(), test.path)
	}
}

func TestGeminiFiles(t *testing.T) {
	t.Setenv("GEMINI_CLI_HOME", "moved")
	require.Contains(t, transcript.Folders(), filepath.FromSlash("moved/.gemini/tmp"))

	for path, want := range map[string]bool{
		".gemini/tmp/app/logs.json":                  true,
		"/home/.gemini/tmp/app/tool-outputs/a.txt":   true,
		"/home/.gemini/tmp/bin/rg":                   true,
		"/home/.gemini/tmp/app/chats/session-1.json": false,
		"/home/.gemini/tmp/app/chats/g1/g2.jsonl":    false,
		"/home/app/logs.json":                        false,
	} {
		require.Equal(t, want, transcript.IsCompanion(filepath.FromSlash(path)), path)
	}

	for path, want := range map[string]bool{
		"app/chats/g1/g2.jsonl":      true,
		"app/chats/g2/g3.jsonl":      true,
		"app/chats/session-g4.jsonl": false,
		"lib/chats/g5/g6.jsonl":      false,
	} {
		parent := filepath.FromSlash("app/chats/session-g1.jsonl")
		require.Equal(t, want, transcript.MayHoldSubagent(filepath.FromSlash(path), parent), path)
	}
}
