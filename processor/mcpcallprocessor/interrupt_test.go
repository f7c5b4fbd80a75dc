package mcpcallprocessor

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/host"
)

// verdicts lists the severity and rule of each finding, in its last form.
func (h *harness) verdicts() string {
	var ids, verdicts []string
	for _, span := range h.spansWhere(func(call.Span) bool { return true }) {
		for f := range finding.Of(span) {
			verdict := string(f.Severity) + " " + f.Rule
			if i := slices.Index(ids, f.ID); i >= 0 {
				verdicts[i] = verdict
				continue
			}
			ids = append(ids, f.ID)
			verdicts = append(verdicts, verdict)
		}
	}
	return strings.Join(verdicts, ", ")
}

func TestCtrlCIsNotTheServersFault(t *testing.T) {
	const failure = `end {"code":1}`
	for name, ending := range map[string][]string{
		"the server dies of it":          {`end {"code":130,"signal":"SIGINT","received":"SIGINT"}`},
		"before the shim has seen it":    {`end {"code":130,"signal":"SIGINT"}`},
		"behind a launcher":              {`end {"code":130}`},
		"the server exits at once":       {`end {"code":0,"interrupted":true}`},
		"the host closes stdin first":    {`end {"code":1,"input_closed":true,"interrupted":true}`},
		"the host sends SIGTERM as well": {`end {"code":0,"received":"SIGTERM","interrupted":true}`},
		"a traceback":                    {"! asyncio.exceptions.CancelledError", "! KeyboardInterrupt", failure},
		"a group of exceptions":          {"!     | KeyboardInterrupt", "!     +------", failure},
	} {
		t.Run(name, func(t *testing.T) {
			require.Empty(t, analyse(t, ending...).verdicts())
			require.Equal(t, "info call.unanswered", analyse(t, append([]string{callRead}, ending...)...).verdicts())
		})
	}
}

func TestFaultsBesideCtrlC(t *testing.T) {
	const (
		ctrlC      = `end {"code":130,"signal":"SIGINT","received":"SIGINT","interrupted":true}`
		hostSignal = `end {"code":130,"signal":"SIGINT","received":"SIGINT"}`
	)
	claude := greeting(host.ClaudeCode.ClientName)

	tests := []struct {
		name   string
		script []string
		want   string
	}{
		{name: "the call had hung", script: []string{callRead, "tick 31s", ctrlC}, want: "warn call.unanswered"},
		{
			name:   "the server crashes on it",
			script: []string{`end {"code":139,"signal":"SIGSEGV","interrupted":true}`},
			want:   "warn wire.server_exit",
		},
		{
			name:   "the server survived it, and fails later",
			script: []string{"! KeyboardInterrupt", "! TypeError: boom", `end {"code":1}`},
			want:   "warn wire.server_exit",
		},
		{name: "Claude Code gives up on a start", script: []string{claude[0], hostSignal}, want: "warn call.unanswered"},
		{name: "its user gives up on a start", script: []string{claude[0], ctrlC}, want: "info call.unanswered"},
		{name: "it exits during a call", script: append(claude, callRead, hostSignal), want: "info call.unanswered"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, analyse(t, test.script...).verdicts())
		})
	}
}

func TestOnlyAHostGivesUpACallByClosingItsStream(t *testing.T) {
	closed := inExchange(3, postInSession, callRead, "response", `event {"event_id":"e1"}`, `close {"by":"client"}`)

	for client, want := range map[string]string{host.ClaudeCode.ClientName: attr.Cancelled, "agent": attr.Unanswered} {
		h := analyse(t, slices.Concat(httpGreeting(client), closed, []string{hangUp, "tick 1m", "end"})...)
		require.Equal(t, want, h.named("tools/call read").Outcome(), client)
		require.Equal(t, want == attr.Cancelled, h.verdicts() == "", client)
	}
}
