package hosts

import (
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/scripted"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// agent is a host that a user has installed.
type agent struct {
	*user
	*host
}

// call is a call of an MCP server's tool.
func (a *agent) call(server, tool string, arguments object) scripted.Call {
	call := a.mcpTool(server, tool)
	call.Server = server
	call.Tool = tool
	call.Arguments = arguments
	return call
}

func (a *agent) echo(server, message string) scripted.Call {
	return a.call(server, "echo", object{"message": message})
}

func (a *agent) readNotes() scripted.Call {
	return a.call("files", "read_text_file", object{"path": a.path("notes.txt")})
}

func (a *agent) readMissing() scripted.Call {
	return failing(a.call("files", "read_text_file", object{"path": a.path("missing.txt")}))
}

func failing(call scripted.Call) scripted.Call {
	call.Fails = true
	return call
}

// loopLength is the most calls that every host lets through: Gemini CLI stops the fifth.
const loopLength = 4

// loop tries again and again to read a file that is not there.
func (a *agent) loop() []scripted.Response {
	return slices.Repeat(inTurn(a.readMissing()), loopLength)
}

// script sets what the model does when it is given the prompt.
func (a *agent) script(prompt string, parts ...[]scripted.Response) {
	responses := slices.Concat(parts...)
	if calls := mcpCalls(slices.Concat(responses...)); len(calls) > 0 && a.loadTools != nil {
		responses = slices.Concat(inTurn(a.loadTools(calls)), responses)
	}
	a.model.Script(prompt, responses...)
}

func mcpCalls(calls []scripted.Call) []scripted.Call {
	return slices.DeleteFunc(slices.Clone(calls), func(call scripted.Call) bool { return call.Server == "" })
}

// converse runs the host on a prompt, to the end of its script.
func (a *agent) converse(prompt string, flags ...string) {
	a.t.Helper()
	o := a.start(a.host.env(a.modelURL), append(a.command(prompt), flags...)...).succeed()
	require.Empty(a.t, a.model.Unfinished(), "the host stopped early\n%s", o)
}

// ask is converse, to the end of the recordings.
func (a *agent) ask(prompt string, flags ...string) {
	a.t.Helper()
	a.converse(prompt, flags...)
	a.awaitShims()
}

// awaitShims waits for the shims that outlive their host.
func (u *user) awaitShims() {
	u.t.Helper()
	testkit.Wait(u.t, "the shims to end", func() bool {
		return u.analyze(u.recordings()).Totals.LiveSessions == 0
	})
}

// startRecord starts the host on a prompt under `mcpotel record`, which writes its report to a file.
func (a *agent) startRecord(prompt, reportFile string) *program {
	record := []string{mcpotel, "record", "--json", "-o", reportFile, "--"}
	return a.start(a.host.env(a.modelURL), append(record, a.command(prompt)...)...)
}

// record runs the host on a prompt under `mcpotel record`, and returns the report.
func (a *agent) record(prompt string) report {
	a.t.Helper()
	file := a.path("../report.json")
	return a.awaitRecord(a.startRecord(prompt, file), file)
}

func (u *user) awaitRecord(p *program, reportFile string) report {
	u.t.Helper()
	o := p.wait()
	require.Contains(u.t, o.stdout, scripted.ClosingText, "the host's own output passes through\n%s", o)
	require.NotContains(u.t, o.stdout, "tool_calls", "the report stays out of it")
	return u.readReport(testkit.Read(reportFile), o)
}
