package mcploopprocessor_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/processor/mcploopprocessor"
)

// loops keeps the last word on each loop, in the order that they began.
type loops []finding.Finding

func (l *loops) add(td ptrace.Traces) error {
	for c := range call.All(td) {
		for f := range finding.Of(c) {
			if i := slices.IndexFunc(*l, func(known finding.Finding) bool { return known.ID == f.ID }); i >= 0 {
				(*l)[i] = f
			} else if strings.HasPrefix(f.Rule, "loop.") {
				*l = append(*l, f)
			}
		}
	}
	return nil
}

func (l loops) String() string {
	var parts []string
	for _, f := range l {
		parts = append(parts, fmt.Sprintf("%s %s x%d", f.Severity, f.Rule, f.Count))
	}
	return strings.Join(parts, ", ")
}

func analyse(t *testing.T, cfg *mcploopprocessor.Config, files ...string) (found loops) {
	dir := t.TempDir()
	for i, content := range files {
		testkit.Write(t, filepath.Join(dir, fmt.Sprint(i)), content)
	}
	selection, err := input.Resolve([]string{dir}, input.Scope{}, func(err error) { t.Error(err) })
	require.NoError(t, err)
	require.NoError(t, engine.Run(selection.Input(), engine.Options{Loops: cfg}, found.add))
	return found
}

func TestCases(t *testing.T) {
	var cases []txtar.File
	for _, name := range []string{"loops", "coding"} {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		require.NoError(t, err)
		cases = append(cases, archive.Files...)
	}
	for _, file := range cases {
		t.Run(file.Name, func(t *testing.T) {
			lines := strings.Split(string(file.Data), "\n")
			want := strings.TrimSpace(strings.TrimPrefix(lines[0], "# want"))
			wire, transcript := testkit.Agent(t, string(file.Data))
			require.Equal(t, want, analyse(t, nil, transcript).String(), "transcript")
			if wire == "" {
				return
			}
			recordings := testkit.Sessions(testkit.Recording(t, wire))
			require.Equal(t, want, analyse(t, nil, append(recordings, transcript)...).String(), "both")
			if other, ok := strings.CutPrefix(lines[1], "# wire "); ok {
				want = other
			}
			require.Equal(t, want, analyse(t, nil, recordings...).String(), "wire")
		})
	}
}

func TestAFindingHasItsEvidence(t *testing.T) {
	_, transcript := testkit.Agent(t, `Read {"file_path":"a"} => alpha
		40x s/search {"q":"tea","token":"ghp_0123456789abcdefghijklmnopqrstuvwxyz"} => a list`)
	found := analyse(t, nil, transcript)
	require.Len(t, found, 1)
	f := found[0]
	require.Equal(t, "search ran 40 times with the same arguments and the same result; "+
		"use the result that it has, or take another approach", f.Message)
	require.Equal(t, call.Lines{First: 4, Last: 83}, f.Lines)
	require.Equal(t, finding.Waste{Millis: 39 * 1100, Bytes: 39 * 68, Tokens: new(int64(3900))}, *f.Wasted)
	require.Contains(t, f.Samples[0].Text, `"q":"tea"`)
	require.NotContains(t, f.Samples[0].Text, "0123456789")
	require.Equal(t, "a list", f.Samples[1].Text)
}

func TestSettings(t *testing.T) {
	_, transcript := testkit.Agent(t, `4x s/search {} => a list`)
	for want, tune := range map[int]func(*mcploopprocessor.Config){
		1: func(c *mcploopprocessor.Config) { c.Threshold, c.ExemptTools = 4, []string{"t/*"} },
		0: func(c *mcploopprocessor.Config) { c.Threshold = 5 },
	} {
		cfg := engine.DefaultLoops()
		tune(cfg)
		require.Len(t, analyse(t, cfg, transcript), want)
	}
	for _, pattern := range []string{"search", "s/*", "sea*", "mcp__s__search"} {
		cfg := engine.DefaultLoops()
		cfg.ExemptTools = []string{pattern}
		require.Empty(t, analyse(t, cfg, transcript), pattern)
	}
}

func TestTheWireKeepsRunsTurnsAndMechanicsApart(t *testing.T) {
	exchange := func(method, params, result string) (script string) {
		for i := range 4 {
			script += strings.ReplaceAll(`> {~"id":#,"method":"`+method+`","params":{`+params+"}}\n"+`< {~"id":#,"result":{`+result+"}}\n", "#", fmt.Sprint(i))
		}
		return script
	}
	for script, want := range map[string]string{
		exchange("tools/call", `"name":"a"`, ""):                                                                    "warn loop.repeat x4",
		exchange("tools/call", `"name":"a","_meta":{"threadId":"t#"}`, ""):                                          "",
		exchange("tools/call", `"name":"a","_meta":{"vscode.requestId":"r#"}`, ""):                                  "",
		exchange("ping", "", "") + exchange("tools/list", "", `"tools":[]`):                                         "",
		exchange("tasks/get", `"taskId":"t"`, `"taskId":"t","status":"working"`):                                    "",
		exchange("tools/call", `"name":"a","requestState":"s"`, `"resultType":"input_required","requestState":"s"`): "",
		strings.Repeat(`> {~"id":1,"method":"tools/call","params":{"name":"a"}}
			> {~"method":"notifications/cancelled","params":{"requestId":1}}
			`, 3): "warn loop.error x3",
	} {
		require.Equal(t, want, analyse(t, nil, testkit.Recording(t, script+"end")).String(), script)
	}
}

// judge sends four spans, as another instrumentation would make them, one batch each.
func judge(t *testing.T, cfg *mcploopprocessor.Config, edit func(n int, span ptrace.Span)) (found loops) {
	factory, sink := mcploopprocessor.NewFactory(), new(consumertest.TracesSink)
	p, err := factory.CreateTraces(t.Context(), processortest.NewNopSettings(factory.Type()), cfg, sink)
	require.NoError(t, err)
	for n := range 4 {
		td := ptrace.NewTraces()
		span := td.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty()
		span.SetTraceID(ids.Trace("t"))
		span.SetSpanID(ids.Span("s", int64(n), ""))
		start := testkit.Epoch.Add(time.Duration(n) * time.Second)
		spans.SetTimes(span, start, start.Add(time.Millisecond))
		require.NoError(t, span.Attributes().FromRaw(map[string]any{
			attr.Operation: attr.ExecuteTool, attr.Tool: "search", attr.ToolArguments: `{"q": "tea", "n": 1}`, attr.ToolResult: "a list",
		}))
		edit(n, span)
		require.NoError(t, p.ConsumeTraces(t.Context(), td))
		require.NoError(t, found.add(sink.AllTraces()[n]))
	}
	return found
}

func TestSpansOfOtherInstrumentation(t *testing.T) {
	const loop = "warn loop.repeat x4"
	for name, c := range map[string]struct {
		want string
		edit func(n int, span ptrace.Span)
	}{
		"text or structure": {loop, func(n int, span ptrace.Span) {
			if n%2 == 0 {
				require.NoError(t, span.Attributes().PutEmptyMap(attr.ToolArguments).FromRaw(map[string]any{"n": 1, "q": "tea"}))
			}
		}},
		"a conversation over traces": {loop, func(n int, span ptrace.Span) {
			span.SetTraceID(ids.Trace(fmt.Sprint(n)))
			span.Attributes().PutStr(attr.Conversation, "c")
		}},
		"other traces":  {"", func(n int, span ptrace.Span) { span.SetTraceID(ids.Trace(fmt.Sprint(n))) }},
		"other agents":  {"", func(n int, span ptrace.Span) { span.Attributes().PutStr(attr.AgentID, fmt.Sprint(n%2)) }},
		"sent twice":    {"", func(n int, span ptrace.Span) { span.SetSpanID(ids.Span("s", int64(n/2), "")) }},
		"no arguments":  {"", func(_ int, span ptrace.Span) { span.Attributes().Remove(attr.ToolArguments) }},
		"no result":     {"", func(_ int, span ptrace.Span) { span.Attributes().Remove(attr.ToolResult) }},
		"no tool calls": {"", func(_ int, span ptrace.Span) { span.Attributes().PutStr(attr.Operation, attr.Chat) }},
		"only a status": {"warn loop.error x4", func(_ int, span ptrace.Span) {
			span.Attributes().Remove(attr.ToolArguments)
			span.Attributes().Remove(attr.ToolResult)
			spans.Fail(span, "Timeout", "the index did not answer")
		}},
	} {
		require.Equal(t, c.want, judge(t, engine.DefaultLoops(), c.edit).String(), name)
	}
}

func TestTheLeastActiveAgentIsForgotten(t *testing.T) {
	cfg := engine.DefaultLoops()
	cfg.Threshold = 2
	alternate := func(n int, span ptrace.Span) { span.Attributes().PutStr(attr.AgentID, fmt.Sprint(n%2)) }
	require.Len(t, judge(t, cfg, alternate), 2)
	cfg.MaxAgents = 1
	require.Empty(t, judge(t, cfg, alternate))
}

func TestAMessageSaysWhatWasTheSameAndWhatToDo(t *testing.T) {
	for script, want := range map[string]string{
		`4x Bash {"command":"go test ./... -token hunter2 | tail -#"} => line #`: "`go test ./...` ran 4 times with no edit between, " +
			"only to filter its output differently; save the output to a file",
		`3x s/get {"q":1} => took #ms`:              "with the same arguments and results that differ only in times or ids;",
		`3x s/get {"q":1,"reason":"#"} => a list`:   "with similar arguments and the same result;",
		`3x Bash {"command":"ls","timeout":#} => a`: "with the same command line and the same result;",
		`3x s/get {} !> timed out after #s`:         "failed 3 times with errors of one cause;",
	} {
		_, transcript := testkit.Agent(t, script)
		require.Contains(t, analyse(t, nil, transcript)[0].Message, want)
	}
}

func TestWhatAServerDeclaresOfItsTools(t *testing.T) {
	exchange := func(method, params, result string) string {
		return `> {~"id":1,"method":"` + method + `","params":{` + params + "}}\n" + `< {~"id":1,"result":{` + result + "}}\n"
	}
	var between, described string
	for i := range 3 {
		between += exchange("tools/call", `"name":"get_a"`, "") +
			exchange("tools/call", fmt.Sprintf(`"name":"zoom","arguments":{"n":%d}`, i), fmt.Sprintf(`"n":%d`, i))
		described += exchange("tools/call", fmt.Sprintf(`"name":"find","arguments":{"n":1,"description":"%d"}`, i), "")
	}

	for _, test := range []struct{ tool, calls, want string }{
		{tool: `{"name":"zoom"}`, calls: between},
		{tool: `{"name":"zoom","annotations":{"readOnlyHint":true}}`, calls: between, want: "warn loop.near x3"},
		{tool: `{"name":"find"}`, calls: described, want: "warn loop.near x3"},
		{tool: `{"name":"find","inputSchema":{"required":["description"]}}`, calls: described},
	} {
		script := exchange("tools/list", "", `"tools":[`+test.tool+`]`) + test.calls + "end"
		require.Equal(t, test.want, analyse(t, nil, testkit.Recording(t, script)).String(), test.tool)
	}
}
