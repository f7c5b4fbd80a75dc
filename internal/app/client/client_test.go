package client

import (
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// exitVariable makes the test binary a server that exits at once, with the status in it.
const exitVariable = "CLIENT_TEST_EXIT"

func TestMain(m *testing.M) {
	if status, err := strconv.Atoi(os.Getenv(exitVariable)); err == nil {
		os.Exit(status)
	}
	m.Run()
}

func streamable(t *testing.T, server *sdk.Server, opts *sdk.StreamableHTTPOptions) Dialer {
	return serveHTTP(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, opts), nil)
}

func TestRealServers(t *testing.T) {
	for name, test := range map[string]struct {
		dial     func(t *testing.T) Dialer
		revision string
	}{
		"stdio": {
			dial:     func(t *testing.T) Dialer { return overPipes(t, newServer()) },
			revision: mcp.Modern,
		},
		"stdio of an earlier revision": {
			dial:     func(t *testing.T) Dialer { return overPipes(t, newServer(mcp.Rev2506)) },
			revision: mcp.Rev2506,
		},
		"Streamable HTTP without sessions": {
			dial: func(t *testing.T) Dialer {
				return streamable(t, newServer(), &sdk.StreamableHTTPOptions{Stateless: true})
			},
			revision: mcp.Modern,
		},
		"Streamable HTTP with sessions": {
			dial:     func(t *testing.T) Dialer { return streamable(t, newServer(mcp.Rev2511), nil) },
			revision: mcp.Rev2511,
		},
		"HTTP+SSE": {
			dial: func(t *testing.T) Dialer {
				server := newServer(mcp.Rev2506)
				return serveHTTP(t, sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return server }, nil), nil)
			},
			revision: mcp.Rev2506,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var heard []string
			c := connect(t, Options{
				Dial:           test.dial(t),
				Answer:         func(Question) string { return actionResult(actionDecline) },
				OnNotification: func(m *jsonrpc.Message) { heard = append(heard, m.Method) },
			})

			// On HTTP of 2026-07-28 the SDK checks that the text is in a header too.
			require.Equal(t, "café", callTool(t, c, `{"name":"echo","arguments":{"text":"café"}}`))
			require.Equal(t, test.revision, c.revision)
			require.True(t, c.Offers("tools"))
			require.False(t, c.Offers("prompts"))

			require.Equal(t, "decline basket", callTool(t, c, `{"name":"order"}`))
			require.Equal(t, "done", callTool(t, c, `{"name":"work","_meta":{"progressToken":1}}`))
			require.Contains(t, heard, mcp.Progress)
			require.Equal(t, []string{"echo", "order", "work"}, slices.Sorted(maps.Keys(c.Tools(t.Context()))))

			outcome, err := send(t, c, "tools/call", `{"name":"unknown"}`)
			require.NoError(t, err)
			require.True(t, outcome.Failed())

			require.False(t, c.Ended())
			c.Close()
			require.True(t, c.Ended())
		})
	}
}

func TestAQuestionWithoutAnAnswer(t *testing.T) {
	t.Run("ends a round", func(t *testing.T) {
		c := connect(t, Options{Dial: overPipes(t, newServer())})
		outcome, err := send(t, c, "tools/call", `{"name":"order"}`)
		require.ErrorIs(t, err, ErrUnanswered)
		require.Equal(t, "input_required", outcome.Replies[0].Result.Get("resultType").Str)
	})
	t.Run("cancels a request of the server's", func(t *testing.T) {
		c := connect(t, Options{Dial: overPipes(t, newServer()), Revision: mcp.Rev2511})
		require.Equal(t, "cancel basket", callTool(t, c, `{"name":"order"}`))
	})
}

func TestAProcessThatExits(t *testing.T) {
	for status, want := range map[string]string{
		"3":   "initialize: the server ended (exit status 3)",
		"127": "initialize: the server could not be started",
	} {
		t.Run(status, func(t *testing.T) {
			c := connect(t, Options{PreferLegacy: true, Dial: Process(func() *exec.Cmd {
				cmd := exec.Command(os.Args[0])
				cmd.Env = append(os.Environ(), exitVariable+"="+status)
				return cmd
			})})

			_, err := send(t, c, "ping", "")
			require.EqualError(t, err, want)
			require.ErrorAs(t, err, new(*HandshakeError))
			require.Error(t, c.Gone())
			require.True(t, c.Ended())
		})
	}
}

func TestACommandThatDoesNotExist(t *testing.T) {
	c, err := Dial(Options{Dial: Command([]string{"mcpotel-no-such-server"})})
	require.ErrorIs(t, err, exec.ErrNotFound)
	c.Close()
}

func TestRequest(t *testing.T) {
	c := new(Client)
	require.Equal(t, `{"jsonrpc":"2.0","id":"mcpotel-1","method":"ping"}`, c.Request("ping", ""))
	require.Equal(t, `{"jsonrpc":"2.0","method":"notifications/a"}`, c.Request("notifications/a", ""))
	require.Equal(t, `{"jsonrpc":"2.0","id":"mcpotel-2","method":"a\"b","params":{"n":1}}`, c.Request(`a"b`, `{"n":1}`))
}

func TestOwnParams(t *testing.T) {
	for params, want := range map[string]string{
		``:                                    ``,
		`{"n": 1.0}`:                          `{"n": 1.0}`,
		`{"n":1,"_meta":{"traceparent":"x"}}`: `{"n":1}`,
		`{"_meta":{"io.modelcontextprotocol/clientInfo":{},"own":1,"baggage":"a"}}`: `{"_meta":{"own":1}}`,
	} {
		require.Equal(t, want, OwnParams(gjson.Parse(params)))
	}
}
