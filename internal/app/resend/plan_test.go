package resend

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

func TestSessions(t *testing.T) {
	_, sessions := planOf(t, `
		start {"after":"1m"}
		> {~"id":0,"method":"server/discover","params":{"_meta":{"~/protocolVersion":"2026-07-28","~/clientCapabilities":{}}}}
		< {~"id":0,"error":{"code":-32601}}
		> {~"id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{"roots":{}}}}
		< {~"id":1,"result":{"protocolVersion":"2025-06-18"}}
		> {~"method":"notifications/initialized"}
		> {~"id":2,"method":"slow"}
		> {~"id":3,"method":"quick"}
		< {~"id":3,"result":{}}
		< {~"id":2,"result":{}}
		start
		> {~"id":1,"method":"subscriptions/listen"}
		> {~"id":2,"method":"ping","params":{"_meta":{"~/protocolVersion":"2026-07-28","~/clientCapabilities":{"sampling":{}}}}}`)

	var described [][]string
	for _, session := range sessions {
		words := []string{session.Revision, session.Capabilities}
		for _, s := range session.steps {
			words = append(words, s.method+s.params)
		}
		described = append(described, words)
	}
	require.Equal(t, [][]string{
		{"2026-07-28", `{"sampling":{}}`, "ping{}"},
		{"2025-06-18", `{"roots":{}}`, "slow", "quick"},
	}, described)
}

func TestARefusedRequestThatWasSentAgainCountsOnce(t *testing.T) {
	plan, _ := planOf(t, `
		start {"target":"https://mcp.test/mcp"}
		1 request
		1 > {~"id":1,"method":"a","params":{"n":1,"_meta":{"progressToken":1}}}
		1 response {"status":401}
		1 close
		2 request
		2 > {~"id":2,"method":"a","params":{"n":2}}
		2 response {"status":401}
		2 close
		3 request
		3 > {~"id":3,"method":"a","params":{"n":1.0}}
		3 response
		3 < {~"id":3,"result":{}}
		3 close`)

	require.Len(t, plan.steps, 2)
	require.Equal(t, `{"n":2}`, plan.steps[0].params)
	require.Equal(t, `{"n":1.0}`, plan.steps[1].params)
}

func TestUnsafe(t *testing.T) {
	plan, _ := planOf(t, `
		> {~"id":1,"method":"tools/list"}
		> {~"id":2,"method":"tools/call","params":{"name":"read"}}
		> {~"id":3,"method":"tools/call","params":{"name":"write"}}
		> {~"id":4,"method":"tools/call","params":{"name":"write"}}
		> {~"id":5,"method":"tools/call","params":{"name":"unlisted"}}
		> {~"id":6,"method":"custom"}`)
	tools := map[string]gjson.Result{
		"read":  gjson.Parse(`{"annotations":{"readOnlyHint":true}}`),
		"write": gjson.Parse(`{"annotations":{"readOnlyHint":"true"}}`),
	}

	unsafe := plan.Unsafe(func() map[string]gjson.Result { return tools })
	require.Equal(t, []string{"tools/call write", "tools/call unlisted", "custom"}, unsafe)
}

func TestWhichRecordedAnswerIsGiven(t *testing.T) {
	plan, _ := planOf(t, `
		> {~"id":1,"method":"tools/call","params":{"name":"rounds"}}
		< {~"id":1,"result":{"resultType":"input_required","requestState":"s","inputRequests":{"a":{"method":"elicitation/create"},"b":{"method":"elicitation/create"},"c":{"method":"sampling/createMessage"}}}}
		> {~"id":2,"method":"tools/call","params":{"name":"rounds","requestState":"s","inputResponses":{"a":{"action":"accept"},"b":{"action":"decline"},"c":{"text":"[redacted]"}}}}
		< {~"id":2,"result":{}}
		> {~"id":3,"method":"tools/call","params":{"name":"requests"}}
		< {~"id":7,"method":"roots/list"}
		> {~"id":7,"result":{"roots":[]}}
		< {~"id":8,"method":"elicitation/create","params":{}}
		> {~"id":8,"result":{"action":"cancel"}}
		< {~"id":3,"result":{}}`)
	sender := Sender{Plan: plan, Fallback: func(client.Question) string { return "otherwise" }}

	// Each question uses up an answer, so their order matters.
	for _, question := range []struct {
		why               string
		step              int
		key, method, want string
	}{
		{why: "by its key", key: "b", method: mcp.Elicit, want: `{"action":"decline"}`},
		{why: "by its method", key: "new", method: mcp.Elicit, want: `{"action":"accept"}`},
		{why: "not another call's", method: mcp.Elicit, want: "otherwise"},
		{why: "not a scrubbed one", key: "c", method: mcp.Sample, want: "otherwise"},
		{why: "roots for any call", method: mcp.ListRoots, want: `{"roots":[]}`},
		{why: "roots again", step: 1, method: mcp.ListRoots, want: `{"roots":[]}`},
		{why: "one to a request", step: 1, method: mcp.Elicit, want: `{"action":"cancel"}`},
	} {
		sender.current = plan.steps[question.step].id
		answer := sender.Answer(client.Question{Key: question.key, Method: question.method})
		require.Equal(t, question.want, answer, question.why)
	}
}
