package client

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// Turns of a fakeServer.
const (
	silence       = ""
	emptyResult   = `{~"result":{}}`
	unknownMethod = `{~"error":{"code":-32601}}`
	discovered    = `{~"result":{"supportedVersions":["2026-07-28"]}}`
	initialized   = `{~"result":{"protocolVersion":"2025-06-18"}}`
)

// inFakeTime runs a test in which timeouts take no time.
func inFakeTime(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestHandshakes(t *testing.T) {
	const legacy = "initialize notifications/initialized"
	const lateProbeReply = `{"jsonrpc":"2.0","id":"mcpotel-1","result":{"supportedVersions":["2026-07-28"]}}`

	for name, test := range map[string]struct {
		opts                   Options
		turns                  []string
		methods, revision, err string
		restarts               int
	}{
		"a probe that is answered": {turns: []string{discovered}, methods: "server/discover", revision: mcp.Modern},
		"a probe that is refused": {
			turns: []string{unknownMethod, initialized}, methods: "server/discover " + legacy, revision: mcp.Rev2506,
		},
		"a probe that is ignored": {
			turns: []string{silence, initialized}, methods: "server/discover " + legacy, revision: mcp.Rev2506,
		},
		"a probe that kills the server": {
			turns: []string{"exit", initialized}, methods: "server/discover " + legacy, revision: mcp.Rev2506, restarts: 1,
		},
		"a probe that is answered late": {
			turns:   []string{silence, lateProbeReply + "\n" + unknownMethod},
			methods: "server/discover initialize", revision: mcp.Modern,
		},
		"pinned to 2026-07-28": {opts: Options{Revision: mcp.Modern}, revision: mcp.Modern},
		"pinned to an earlier revision": {
			opts: Options{Revision: mcp.Rev2506}, turns: []string{initialized}, methods: legacy, revision: mcp.Rev2506,
		},
		"legacy first": {
			opts: Options{PreferLegacy: true}, turns: []string{emptyResult}, methods: legacy, revision: mcp.Rev2511,
		},
		"legacy first, and then the probe": {
			opts: Options{PreferLegacy: true}, turns: []string{unknownMethod, discovered},
			methods: "initialize server/discover", revision: mcp.Modern,
		},
		"legacy first, and neither": {
			opts: Options{PreferLegacy: true}, turns: []string{unknownMethod, unknownMethod},
			methods: "initialize server/discover", err: `the server refused initialize: {"code":-32601}`,
		},
		"legacy first, and silence": {
			opts: Options{PreferLegacy: true}, methods: "initialize", err: "initialize: no answer for 1m0s",
		},
	} {
		inFakeTime(t, name, func(t *testing.T) {
			server := fake(test.turns...)
			test.opts.Dial = server.dial
			c := connect(t, test.opts)

			err := c.Handshake(t.Context())
			if test.err == "" {
				require.NoError(t, err)
			} else {
				require.EqualError(t, err, test.err)
			}
			require.Equal(t, test.methods, server.methods())
			require.Equal(t, test.revision, c.revision)
			require.Equal(t, test.restarts, server.dials-1)
		})
	}
}

func TestRawMessagesThatNeedNoHandshake(t *testing.T) {
	for name, test := range map[string]struct{ raw, turn, revision string }{
		"initialize": {raw: `{"id":1, "method":"initialize"}`, turn: initialized, revision: mcp.Rev2506},
		"a probe": {
			raw:  `{"id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2027"}}}`,
			turn: discovered, revision: mcp.Modern,
		},
		"a request that names its revision": {
			raw:  `{"id":1,"method":"a","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2027"}}}`,
			turn: emptyResult, revision: "2027",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := fake(test.turn)
			c := connect(t, Options{Dial: server.dial})

			_, err := c.Send(t.Context(), test.raw, FollowTask)
			require.NoError(t, err)
			require.Len(t, server.received, 1)
			require.Equal(t, test.raw, server.received[0].Raw)
			require.Equal(t, test.revision, c.revision)
		})
	}
}

// greeted returns a client that is past its handshake, and accepts every question.
func greeted(t *testing.T, server *fakeServer, revision string) *Client {
	c := connect(t, Options{Dial: server.dial, Answer: func(q Question) string {
		if q.Method != mcp.Elicit {
			return ""
		}
		return actionResult(actionAccept)
	}})
	c.revision = revision
	return c
}

func TestWhatCountsAsTheReply(t *testing.T) {
	const request, reply = `{"jsonrpc":"2.0","id":7,"method":"a"}`, `{"jsonrpc":"2.0","id":7,"result":{}}`
	for name, test := range map[string]struct{ turn, want string }{
		"not another's":          {turn: `{"jsonrpc":"2.0","id":8,"result":{}}` + "\n" + reply, want: reply},
		"not the server's log":   {turn: "got " + request + "\n" + reply, want: reply},
		"one amid noise":         {turn: "out: " + reply, want: reply},
		"an id of another type":  {turn: `{"id":"7","result":{}}`, want: `{"id":"7","result":{}}`},
		"an error without an id": {turn: `{"jsonrpc":"2.0","error":{}}`, want: `{"jsonrpc":"2.0","error":{}}`},
	} {
		inFakeTime(t, name, func(t *testing.T) {
			server := fake(test.turn)
			outcome, err := greeted(t, server, mcp.Rev2511).Send(t.Context(), request, FollowTask)

			require.NoError(t, err)
			require.Equal(t, test.want, outcome.Replies[0].Raw)
			require.Len(t, server.received, 1)
		})
	}
}

func TestRequestsOfTheServerAreAnswered(t *testing.T) {
	for method, want := range map[string]string{
		mcp.Ping:      `"result":{}`,
		mcp.Elicit:    `"result":{"action":"accept"}`,
		mcp.ListRoots: `"error":{"code":-32601,"message":"Method not found"}`,
	} {
		server := fake(`{"jsonrpc":"2.0","id":1.0,"method":"` + method + `"}` + "\n" + emptyResult)
		_, err := send(t, greeted(t, server, mcp.Rev2511), "a", "")

		require.NoError(t, err)
		require.Equal(t, `{"jsonrpc":"2.0","id":1.0,`+want+"}", server.received[1].Raw)
	}
}

func TestGivingUp(t *testing.T) {
	inFakeTime(t, "cancels what is still owed", func(t *testing.T) {
		server := fake(emptyResult)
		outcome, err := greeted(t, server, mcp.Rev2503).
			Send(t.Context(), `[{"id":1,"method":"a"},{"id":"x\"y","method":"b"}]`, FollowTask)

		require.ErrorIs(t, err, ErrTimeout)
		require.Len(t, outcome.Replies, 1)
		require.Equal(t, "a notifications/cancelled", server.methods())
		require.Equal(t, `"x\"y"`, server.received[1].Params.Get("requestId").Raw)
	})

	inFakeTime(t, "is put off by progress, but not by logs", func(t *testing.T) {
		server := fake()
		c := greeted(t, server, mcp.Rev2511)
		notifyAt := func(d time.Duration, method string) {
			time.AfterFunc(d, func() { deliverMessages(server.deliver, `{"jsonrpc":"2.0","method":"`+method+`"}`, nil) })
		}
		notifyAt(40*time.Second, mcp.Progress)
		notifyAt(80*time.Second, mcp.Log)

		start := time.Now()
		_, err := send(t, c, "a", "")
		require.ErrorIs(t, err, ErrTimeout)
		require.Equal(t, 100*time.Second, time.Since(start))
	})

	inFakeTime(t, "follows the caller's context", func(t *testing.T) {
		c := greeted(t, fake(), mcp.Rev2511)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()

		_, err := c.Send(ctx, c.Request("a", ""), FollowTask)
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestRounds(t *testing.T) {
	const asks = `{~"result":{"resultType":"input_required","requestState":"s",` +
		`"inputRequests":{"q":{"method":"elicitation/create"}}}}`
	const asksNothing = `{~"result":{"resultType":"input_required"}}`

	t.Run("carry only the latest answers and state", func(t *testing.T) {
		server := fake(asks, asksNothing, emptyResult)
		_, err := send(t, greeted(t, server, mcp.Rev2511), "tools/call", `{"requestState":"old","name":"a"}`)

		require.NoError(t, err)
		require.Equal(t, `{"name":"a","inputResponses":{"q":{"action":"accept"}},"requestState":"s"}`,
			server.received[1].Params.Raw)
		require.Equal(t, `{"name":"a"}`, server.received[2].Params.Raw)
		require.NotEqual(t, server.received[0].ID, server.received[1].ID)
	})

	t.Run("have an end", func(t *testing.T) {
		server := fake(slices.Repeat([]string{asksNothing}, 40)...)
		_, err := send(t, greeted(t, server, mcp.Modern), "tools/call", "{}")
		require.EqualError(t, err, "the server was still asking for input after 32 rounds")
	})
}

func TestTasks(t *testing.T) {
	state := func(members string) string { return `{~"result":{"taskId":"t",` + members + "}}" }
	created := state(`"resultType":"task","status":"working","pollIntervalMs":99000`)
	working := state(`"status":"working","pollIntervalMs":99000`)
	asks := state(`"status":"input_required","inputRequests":{"q":{"method":"elicitation/create"}}`)
	completed := state(`"status":"completed","result":{}`)

	for name, test := range map[string]struct {
		turns  []string
		polls  string
		failed bool
		err    error
	}{
		"completes": {turns: []string{created, working, completed}, polls: " tasks/get tasks/get"},
		"completes before it shows its result": {
			turns: []string{created, state(`"status":"completed"`), completed}, polls: " tasks/get tasks/get",
		},
		"fails": {turns: []string{created, state(`"status":"failed","error":{}`)}, polls: " tasks/get", failed: true},
		"ends in a tool's error": {
			turns: []string{created, state(`"status":"completed","result":{"isError":true}`)}, polls: " tasks/get",
			failed: true,
		},
		"is cancelled": {turns: []string{created, state(`"status":"cancelled"`)}, polls: " tasks/get"},
		"is forgotten": {turns: []string{created, unknownMethod}, polls: " tasks/get", failed: true},
		"gets each answer once": {
			turns: []string{created, asks, emptyResult, asks, completed},
			polls: " tasks/get tasks/update tasks/get tasks/get",
		},
		"asks what has no answer": {
			turns: []string{created, state(`"inputRequests":{"q":{"method":"roots/list"}}`)},
			polls: " tasks/get", err: ErrUnanswered,
		},
		// At ten seconds a poll, the seventh is the first after the timeout of a minute.
		"stands still": {
			turns: append([]string{created}, slices.Repeat([]string{working}, 9)...),
			polls: strings.Repeat(" tasks/get", 7), err: ErrTimeout,
		},
		"is only a result with a taskId": {turns: []string{working}},
	} {
		inFakeTime(t, name, func(t *testing.T) {
			server := fake(test.turns...)
			outcome, err := send(t, greeted(t, server, mcp.Modern), "tools/call", "{}")

			require.ErrorIs(t, err, test.err)
			require.Equal(t, "tools/call"+test.polls, server.methods())
			require.Equal(t, "t", outcome.Task)
			require.Equal(t, test.failed, outcome.Failed())
		})
	}
}

func TestATaskOf20251125IsWaitedFor(t *testing.T) {
	const created = `{~"result":{"task":{"taskId":"t"}}}`
	for want, follow := range map[string]bool{"tools/call tasks/result": FollowTask, "tools/call": LeaveTask} {
		server := fake(created, emptyResult)
		c := greeted(t, server, mcp.Rev2511)
		outcome, err := c.Send(t.Context(), c.Request("tools/call", `{"task":{}}`), follow)

		require.NoError(t, err)
		require.Equal(t, "t", outcome.Task)
		require.Equal(t, want, server.methods())
	}
}
