package hosts

// This file tests what only some hosts do.

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

const followUp = "Now please see to the toaster."

// The servers of the second command are told of a conversation that no transcript has.
func TestClaudeContinueIsOneRun(t *testing.T) {
	u := newUser(t)
	a := u.install(claudeCode)
	a.script(task, inTurn(a.readNotes()))
	a.ask(task)

	a.script(followUp, inTurn(a.echo("everything", "again"), a.echo("everything", "once more")))
	a.ask(followUp, "--continue")
	u.assertOnlyRun(u.served(task, followUp), passesInSilence)
}

func TestClaudeMCPListIsNotTheLatestRun(t *testing.T) {
	u := newUser(t)
	a := u.install(claudeCode)
	a.script(task, a.loop())
	a.ask(task)
	before := len(testkit.ReadAll(u.recordings()))

	u.start(claudeCode.env(u.modelURL), "claude", "mcp", "list").succeed()
	u.awaitShims()
	require.Greater(t, len(testkit.ReadAll(u.recordings())), before, "it started the servers")

	latest := u.analyze()
	assertCounts(t, u.served(task).onTheWire(), latest)
	failsOnTheLoop(t, latest)
}

// The inner host inherits the variable that names Claude Code's conversation.
func TestAHostInClaudesShellIsARunOfItsOwn(t *testing.T) {
	t.Parallel()
	// These name their own conversation in each call, in a variable, and nowhere.
	for _, h := range []*host{codex, copilotCLI, geminiCLI} {
		t.Run(h.name, func(t *testing.T) {
			u := newUser(t)
			outer := u.install(claudeCode)
			inner := u.install(h)
			command := slices.Concat([]string{"env"}, h.env(u.modelURL), h.command(errand))
			testkit.Write(t, u.path("errand.sh"), "'"+strings.Join(command, "' '")+"' </dev/null\n")
			outer.script(task, inTurn(outer.readNotes(), outer.shell("sh errand.sh"), outer.echo("everything", "after")))
			inner.script(errand, inner.loop())

			outer.ask(task)
			u.assertRuns(t, u.served(task), u.served(errand))
			for _, run := range u.runs() {
				r := u.analyze("--with-transcript", run.ID)
				if run.Client == "claude-code" {
					assertCounts(t, u.served(task), r)
					passesInSilence(t, r)
				} else {
					assertCounts(t, u.served(errand), r)
					failsOnTheLoop(t, r)
				}
			}
		})
	}
}

// Codex gives its servers none of the environment that would tell the two apart.
func TestTwoRecordsOfCodexAtOnceEachReportTheirOwn(t *testing.T) {
	u := newUser(t)
	a := u.install(codex)
	// Each leaves a mark and waits for the other's, so the two overlap however fast they are.
	a.script(task, inTurn(a.readNotes(), a.shell("touch one; until [ -e other ]; do sleep 0.1; done"), a.echo("everything", "met")))
	a.script(errand, inTurn(a.readNotes(), a.shell("touch other; until [ -e one ]; do sleep 0.1; done")), a.loop())

	healthyFile := filepath.Join(u.home, "healthy.json")
	loopFile := filepath.Join(u.home, "loop.json")
	healthyRecord := a.startRecord(task, healthyFile)
	loopRecord := a.startRecord(errand, loopFile)
	healthyReport := u.awaitRecord(healthyRecord, healthyFile)
	loopReport := u.awaitRecord(loopRecord, loopFile)

	assertCounts(t, u.served(task), healthyReport)
	passesInSilence(t, healthyReport)
	assertCounts(t, u.served(errand), loopReport)
	failsOnTheLoop(t, loopReport)
	u.assertRuns(t, u.served(task), u.served(errand))
}
