package hosts

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/scripted"
)

// report is what the tests read of the JSON of `analyze` and `record`.
type report struct {
	Totals struct {
		Runs         int
		LiveSessions int `json:"live_sessions"`
		ToolCalls    int `json:"tool_calls"`
		Errors       int
		Unanswered   int
		Cancelled    int
		Tokens       *scripted.Tokens
	}
	Capture struct {
		Complete bool
		Reasons  []string
	}
	Gate  struct{ Passed bool }
	Runs  []listedRun
	Tools []struct {
		Server, Tool  string
		Calls, Errors int
	}
	Findings []finding

	// status is the command's exit status.
	status int
}

// listedRun is a run in a report, or in `runs --json`.
type listedRun struct {
	ID, Client    string
	Servers       []string
	Calls, Errors int
}

type finding struct {
	Rule, Severity, Server, Tool, Message string
	Count                                 int
}

func (u *user) analyze(args ...string) report {
	u.t.Helper()
	o := u.start(nil, append([]string{mcpotel, "analyze", "--json"}, args...)...).wait()
	return u.readReport(o.stdout, o)
}

func (u *user) readReport(text string, o outcome) report {
	u.t.Helper()
	r := report{status: o.status}
	require.NoError(u.t, json.Unmarshal([]byte(text), &r), "%s", o)
	return r
}

// runs lists all that the home holds.
func (u *user) runs() []listedRun {
	u.t.Helper()
	o := u.run(mcpotel, "runs", "--json")
	return u.readReport(o.stdout, o).Runs
}

// warnings are the findings above info.
func (r report) warnings() []finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding) bool { return f.Severity == "info" })
}

func (r report) family(name string) []finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding) bool { return !strings.HasPrefix(f.Rule, name+".") })
}

// verdict is what a report must say of a run, beside its counts.
type verdict func(t *testing.T, r report)

func passesInSilence(t *testing.T, r report) {
	t.Helper()
	assert.Empty(t, r.warnings())
	assert.Empty(t, r.family("loop"))
	assert.True(t, r.Gate.Passed, "the gate passes")
	assert.Zero(t, r.status, "the exit status")
	assert.True(t, r.Capture.Complete, "the capture is complete: %s", r.Capture.Reasons)
}

// failsOnTheLoop is the verdict on [agent.loop].
func failsOnTheLoop(t *testing.T, r report) {
	t.Helper()
	assert.False(t, r.Gate.Passed, "the gate fails")
	assert.Equal(t, 1, r.status, "the exit status")
	assert.True(t, r.Capture.Complete, "the capture is complete: %s", r.Capture.Reasons)

	loops := r.family("loop")
	assert.Equal(t, loops, r.warnings(), "only the loop is warned of")
	if assert.Len(t, loops, 1) {
		want := finding{Rule: "loop.error", Severity: "warn", Server: "files", Tool: "read_text_file", Count: loopLength}
		want.Message = loops[0].Message
		assert.Equal(t, want, loops[0])
	}
}
