package hosts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/scripted"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// The prompts. Each picks a script of the model's.
const (
	task   = "Please see to the kettle."
	errand = "Please find the missing file."
)

// scenarios are played by every host.
var scenarios = []struct {
	name string
	play func(u *user, h *host)
}{
	{"healthy", healthy},
	{"loop", loops},
	{"edits", editsBetweenEqualReads},
	{"subagent", subagentLoops},
	{"denial", aHookDeniesACall},
	{"remote", remoteThroughItsOwnShim},
	{"record-remote", recordARemoteServer},
	{"record-subagent", recordASubagentThatLoops},
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	for _, h := range hosts {
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			for _, s := range scenarios {
				t.Run(s.name, func(t *testing.T) { s.play(newUser(t), h) })
			}
		})
	}
}

func healthy(u *user, h *host) {
	// This shows that the host's settings keep it at home, even where a namespace would hide its attempts.
	if inNamespace {
		u.fence()
	}
	a := u.install(h)
	together := scripted.Response{
		a.call("everything", "get-sum", object{"a": 19, "b": 23}),
		a.call("files", "list_directory", object{"path": u.project}),
	}
	a.script(task, inTurn(a.readNotes(), a.shell("wc -w notes.txt"), a.echo("everything", "ready")), []scripted.Response{together})

	a.ask(task)
	u.assertOnlyRun(u.served(task), passesInSilence)
}

func loops(u *user, h *host) {
	a := u.install(h)
	a.script(task, a.loop())

	a.ask(task)
	u.assertOnlyRun(u.served(task), failsOnTheLoop)
}

// On the wire this is one read, six times over. Each way to edit comes often enough to make a loop if it is overlooked.
func editsBetweenEqualReads(u *user, h *host) {
	a := u.install(h)
	calls := []scripted.Call{failing(a.shell("cat draft1.txt")), a.readNotes()}
	for i := 1; i <= 3; i++ {
		calls = append(calls, a.write(u.path(fmt.Sprintf("draft%d.txt", i)), "Descale it."), a.readNotes())
	}
	for i := 4; i <= 5; i++ {
		calls = append(calls, a.shell(fmt.Sprintf("echo Replace it. > draft%d.txt", i)), a.readNotes())
	}
	a.script(task, inTurn(calls...))

	a.ask(task)
	assert.Contains(u.t, testkit.Read(u.path("draft3.txt")), "Descale it.")
	assert.Contains(u.t, testkit.Read(u.path("draft5.txt")), "Replace it.")
	u.assertOnlyRun(u.served(task), passesInSilence)
}

func (a *agent) scriptASubagentThatLoops() {
	a.script(task, inTurn(a.echo("everything", "before")), a.delegate(errand), inTurn(a.readNotes()))
	a.script(errand, a.loop(), a.subagentEnd)
}

func subagentLoops(u *user, h *host) {
	a := u.install(h)
	a.scriptASubagentThatLoops()

	a.ask(task)
	u.assertOnlyRun(u.served(task, errand), failsOnTheLoop)
}

// The server is being recorded and never sees the call, which is no fault: call.undelivered would be a false alarm.
func aHookDeniesACall(u *user, h *host) {
	a := u.install(h)
	u.writeFiles(h.denySums)
	denied := failing(a.call("everything", "get-sum", object{"a": 1, "b": 2}))
	if h.deniedAs != "" {
		denied.Server, denied.Tool, _ = strings.Cut(h.deniedAs, "/")
	}
	a.script(task, inTurn(a.echo("everything", "before"), denied, a.echo("everything", "after")))

	a.ask(task, h.hookFlags...)
	require.Equal(u.t, 2, u.analyze().Totals.ToolCalls, "the hook kept the call off the wire")

	r := u.analyze("--with-transcript")
	assertCounts(u.t, u.served(task), r)
	passesInSilence(u.t, r)
	for _, f := range r.Findings {
		assert.NotEqual(u.t, "call.undelivered", f.Rule)
	}
}

func (a *agent) scriptRemoteAndLocalCalls() {
	a.script(task, inTurn(a.echo("remote", "far"), a.readNotes(), a.call("remote", "get-sum", object{"a": 5, "b": 8})))
}

func remoteThroughItsOwnShim(u *user, h *host) {
	address := testkit.FreeAddress(u.t)
	shim := u.start(nil, mcpotel, "proxy", "--label", "remote", "--listen", address, "--target", u.startRemote())
	u.awaitListener(address)
	a := u.install(h, server{name: "remote", url: "http://" + address + "/mcp"})
	a.scriptRemoteAndLocalCalls()

	a.converse(task)
	shim.stop()
	u.awaitShims()
	u.assertOnlyRun(u.served(task), passesInSilence)
}

func recordARemoteServer(u *user, h *host) {
	a := u.install(h, server{name: "remote", url: u.startRemote()})
	a.scriptRemoteAndLocalCalls()

	r := a.record(task)
	assertCounts(u.t, u.served(task), r)
	passesInSilence(u.t, r)
	// The transcript names the remote calls too, so only the recordings show that they were recorded.
	u.assertRuns(u.t, u.served(task))
}

func recordASubagentThatLoops(u *user, h *host) {
	a := u.install(h)
	a.scriptASubagentThatLoops()

	r := a.record(task)
	assertCounts(u.t, u.served(task, errand), r)
	failsOnTheLoop(u.t, r)
	u.assertRuns(u.t, u.served(task, errand))
}
