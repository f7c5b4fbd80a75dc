package mcpcallprocessor

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/host"
)

// greeting is the handshake of a client with a name.
func greeting(client string) []string {
	return []string{
		fmt.Sprintf(`> {~"id":0,"method":"initialize","params":{"clientInfo":{"name":%q}}}`, client),
		`< {~"id":0,"result":{}}`,
	}
}

// httpGreeting is a greeting that opens the MCP session s, and then its stream as exchange 2.
func httpGreeting(client string) []string {
	handshake := greeting(client)
	return slices.Concat(
		[]string{startHTTP},
		inExchange(1, "request", handshake[0], `response {"status":200,"mcp_session":"s"}`, handshake[1], "close"),
		inExchange(2, `request {"method":"GET","mcp_session":"s"}`, "response"),
	)
}

const (
	postInSession = `request {"mcp_session":"s"}`
	hangUp        = `2 close {"by":"client"}`
)

func TestStdioRecordingWithoutAnEnd(t *testing.T) {
	const cutLine = `raw {"session":"00000000000000a1","se`
	copilot := host.CopilotCLI.ClientName

	tests := []struct {
		name, client string
		script       []string
		wantTold     bool
	}{
		{name: "Copilot CLI exits", client: copilot, script: []string{callRead, answerRead}},
		{name: "Codex exits", client: host.Codex.ClientName, script: []string{callRead, answerRead, "tick 2s"}},
		{name: "a subscription is open", client: copilot, script: []string{`> {~"id":1,"method":"subscriptions/listen"}`}},
		{name: "an earlier line is damaged", client: copilot, script: []string{cutLine, callRead, answerRead}},

		{name: "a call is open", client: copilot, script: []string{callRead}, wantTold: true},
		{name: "the last line is cut", client: copilot, script: []string{callRead, answerRead, cutLine}, wantTold: true},
		{name: "a host that waits for its servers", client: host.ClaudeCode.ClientName, wantTold: true},
		{name: "an unknown client", client: "agent", wantTold: true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			end := analyse(t, append(greeting(test.client), test.script...)...).named("session end")

			require.Equal(t, attr.Abandoned, end.Ending())
			require.Equal(t, test.wantTold, rulesOf(end) == ruleNoEnd.ID)
			require.Equal(t, !test.wantTold, end.HostLeft())
		})
	}
}

func TestHTTPRecordingWithoutAnEnd(t *testing.T) {
	gemini := host.GeminiCLI.ClientName
	deletion := inExchange(3, `request {"method":"DELETE","mcp_session":"s"}`, "response", "close")
	answered := inExchange(3, postInSession, callRead, "response", answerRead, "close")
	accepted := inExchange(3, postInSession, callRead, `response {"status":202}`, "close")

	tests := []struct {
		name, client string
		script       []string
		wantLeft     bool
	}{
		{name: "the host closes its stream", client: gemini, script: []string{hangUp}, wantLeft: true},
		{name: "the host ends its session", client: gemini, script: append(deletion, "2 close"), wantLeft: true},

		{name: "the stream is open", client: host.CopilotCLI.ClientName, script: answered},
		{name: "the server closes the stream", client: gemini, script: []string{"2 close"}},
		{name: "the host goes on without a stream", client: gemini, script: append([]string{hangUp}, answered...)},
		{name: "a call is open", client: gemini, script: append(accepted, hangUp)},
		{name: "an unknown client", client: "agent", script: []string{hangUp}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			all := entries(t, append(httpGreeting(test.client), test.script...)...)

			end := newHarness(t).feed(all).named("session end")
			require.Equal(t, test.wantLeft, end.HostLeft())
			require.Equal(t, !test.wantLeft, rulesOf(end) == ruleNoEnd.ID)

			// The last entry says that the shim is gone.
			live := newHarness(t).feed(all[:len(all)-1])
			live.shutDown()
			require.Equal(t, test.wantLeft, live.named("session end").HostLeft())
		})
	}
}

func TestRequestsThatCrossAHostsExit(t *testing.T) {
	const (
		roots   = `< {~"id":1,"method":"roots/list"}`
		list    = `> {~"id":1,"method":"tools/list"}`
		stopped = `end {"code":143,"signal":"SIGTERM","input_closed":true}`
		warning = "warn call.unanswered"
	)
	opencode := host.Opencode.ClientName

	tests := []struct {
		name, client string
		script       []string
		want         string
	}{
		{name: "the server asks for roots", client: opencode, script: []string{roots, stopped}},
		{name: "the host lists again", client: opencode, script: []string{list, answerRead, list, stopped}},
		{
			name:   "the host kills the shim",
			client: host.CopilotCLI.ClientName,
			script: []string{list, answerRead, list},
			want:   "info capture.no_end",
		},

		{name: "the first list", client: opencode, script: []string{list, stopped}, want: warning},
		{name: "a tool call", client: opencode, script: []string{callRead, stopped}, want: warning},
		{name: "there was time", client: opencode, script: []string{roots, "wait 2s", stopped}, want: warning},
		{name: "an unknown client", client: "agent", script: []string{roots, stopped}, want: warning},
		{
			name:   "the server crashes",
			client: opencode,
			script: []string{list, answerRead, list, `end {"code":1,"input_closed":true}`},
			want:   "warn call.error",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, analyse(t, append(greeting(test.client), test.script...)...).verdicts())
		})
	}
}

func TestRootDoesNotWaitForAShimThatItsHostKilled(t *testing.T) {
	copilot := host.CopilotCLI.ClientName
	tests := []struct {
		name, client string
		script       []string
		silence      time.Duration
		wantRoots    int
	}{
		{name: "a tick is overdue", client: copilot, silence: time.Minute, wantRoots: 1},
		{name: "a tick may be on its way", client: copilot, silence: 20 * time.Second},
		{name: "ticks have become rare", client: copilot, script: []string{"tick 4m"}, silence: 4 * time.Minute},
		{name: "a rare tick is overdue", client: copilot, script: []string{"tick 9m"}, silence: 6 * time.Minute, wantRoots: 1},
		{name: "a call is open", client: copilot, script: []string{callRead}, silence: time.Minute},
		{name: "a host that waits for its servers", client: host.ClaudeCode.ClientName, silence: time.Minute},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			all := entries(t, append(greeting(test.client), test.script...)...)
			h := newHarness(t).feed(all[:len(all)-1])

			h.expireAfter(test.silence)
			require.Len(t, h.ofKind(attr.KindRoot), test.wantRoots)
			require.Empty(t, h.ofKind(attr.KindEnd))

			h.expireAfter(time.Hour)
			require.Len(t, h.ofKind(attr.KindRoot), 1)
			require.NotContains(t, h.render(), "!")
		})
	}
}
