//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// guardedScript is an HTTP server that wants a login, and then fails in each way that HTTP can.
const guardedScript = `
start {"target":"https://mcp.test/mcp"}
1 request
1 > {~"id":1,"method":"initialize","params":{}}
1 response {"status":401,"headers":{"Www-Authenticate":["Bearer resource_metadata=\"https://mcp.test/m\""],"Content-Type":["text/plain"]}}
1 < who are you?
1 close
2 request
2 > {~"id":1,"method":"initialize","params":{}}
2 response {"mcp_session":"s"}
2 < {~"id":1,"result":{"protocolVersion":"2025-11-25"}}
2 close
3 request {"mcp_session":"s"}
3 > {~"id":2,"method":"count"}
3 response
3 < "{~\n\"id\":2,\"result\":{\"n\":1}}"
3 close
4 request {"mcp_session":"s","method":"GET"}
4 response
4 < {~"method":"notifications/tools/list_changed"}
5 request {"mcp_session":"s"}
5 > {~"id":3,"method":"count"}
5 response
5 < {~"id":3,"result":{"n":2}}
5 close
6 request {"mcp_session":"s"}
6 > {~"id":4,"method":"write"}
6 response {"status":403,"headers":{"Www-Authenticate":["Bearer error=\"insufficient_scope\", scope=\"w\""]}}
6 close
7 request {"mcp_session":"s"}
7 > {~"id":5,"method":"break"}
7 close {"error":"connection reset"}
8 request {"mcp_session":"s"}
8 > {~"id":6,"method":"hang"}
end`

func saveScript(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "session.jsonl")
	testkit.Write(t, path, testkit.Recording(t, script))
	return path
}

func saveScriptCompressed(t *testing.T, script string) string {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, err := io.WriteString(zip, testkit.Recording(t, script))
	require.NoError(t, err)
	require.NoError(t, zip.Close())

	path := filepath.Join(t.TempDir(), "session.gz")
	testkit.Write(t, path, packed.String())
	return path
}

// mockClient is one client of a mock, with connections of its own.
type mockClient struct {
	t      *testing.T
	url    string
	client *http.Client
	header http.Header
}

func newMockClient(t *testing.T, url string) *mockClient {
	return &mockClient{t: t, url: url, client: &http.Client{Transport: new(http.Transport)}, header: http.Header{}}
}

func (c *mockClient) do(ctx context.Context, method, body string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.url, strings.NewReader(body))
	require.NoError(c.t, err)
	req.Header = c.header.Clone()
	req.Host = c.header.Get("Host")
	return c.client.Do(req)
}

// post sends a request with some members. It returns the status, any challenge and the body in one line,
// or "broken" if there is no response.
func (c *mockClient) post(members string) string {
	resp, err := c.do(c.t.Context(), http.MethodPost, `{"jsonrpc":"2.0","id":"x",`+members+"}")
	if err != nil {
		return "broken"
	}
	defer resp.Body.Close()

	if session := resp.Header.Get("Mcp-Session-Id"); session != "" {
		c.header.Set("Mcp-Session-Id", session)
	}
	body, _ := io.ReadAll(resp.Body)
	said := fmt.Sprintf("%d %s %s", resp.StatusCode, resp.Header.Get("Www-Authenticate"), body)
	return strings.Join(strings.Fields(said), " ")
}

// firstEvent opens the client's stream, and returns the data line of its first event.
func (c *mockClient) firstEvent() string {
	stream, err := c.do(c.t.Context(), http.MethodGet, "")
	require.NoError(c.t, err)
	defer stream.Body.Close()

	events := bufio.NewReader(stream.Body)
	_, _ = events.ReadString('\n') // the event's type
	data, _ := events.ReadString('\n')
	return data
}

func TestMockOnHTTP(t *testing.T) {
	const initialize, count = `"method":"initialize"`, `"method":"count"`

	// A compressed recording cannot be read in place.
	mock, url := testkit.StartMock(t, "mcpotel", saveScriptCompressed(t, guardedScript))
	a := newMockClient(t, url)
	b := newMockClient(t, url)
	for _, c := range []*mockClient{a, b} {
		require.Equal(t, `401 Bearer resource_metadata="https://mcp.test/m" who are you?`, c.post(initialize))
		c.header.Set("Authorization", "Bearer t")
		require.Contains(t, c.post(initialize), "2025-11-25")
	}

	// Each client has its own position.
	require.Equal(t, `200 {"jsonrpc":"2.0", "id":"x","result":{"n":1}}`, a.post(count))
	require.Contains(t, a.post(count), `"n":2`)
	require.Contains(t, b.post(count), `"n":1`)
	require.Contains(t, a.post(count), `"n":2`)
	require.Contains(t, b.post(count), `"n":2`)
	require.Contains(t, a.firstEvent(), "list_changed")

	// Calls fail as they did.
	require.Equal(t, `403 Bearer error="insufficient_scope", scope="w"`, a.post(`"method":"write"`))
	require.Equal(t, "broken", a.post(`"method":"break"`))
	impatient, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := a.do(impatient, http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"hang"}`) //nolint:bodyclose // there is none
	require.ErrorIs(t, err, context.DeadlineExceeded)

	b.header.Set("Mcp-Session-Id", "unknown")
	require.Contains(t, b.post(count), "404")
	b.header.Set("Host", "other.test")
	require.Contains(t, b.post(count), "403 mcpotel: refused a request for the host")

	require.NoError(t, mock.Process.Signal(os.Interrupt))
	require.Equal(t, "exit status 0", mock.Status())
}

func TestMockTellsSessionlessClientsApartAndCrashes(t *testing.T) {
	const meta = `"params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}`
	const count = `"method":"count",` + meta
	mock, url := testkit.StartMock(t, "mcpotel", saveScript(t, `
> {~"id":1,"method":"count",`+meta+`}
< {~"id":1,"result":{"n":1}}
> {~"id":2,"method":"count",`+meta+`}
< {~"id":2,"result":{"n":2}}
> {~"id":3,"method":"brew",`+meta+`}
end {"code":7}`))

	// Two are alike, but each probes. The third differs only in its user agent.
	a := newMockClient(t, url)
	b := newMockClient(t, url)
	c := newMockClient(t, url)
	c.header.Set("User-Agent", "another")
	require.Contains(t, a.post(`"method":"server/discover",`+meta), "supportedVersions")
	require.Contains(t, b.post(`"method":"server/discover",`+meta), "supportedVersions")

	require.Contains(t, a.post(count), `"n":1`)
	require.Contains(t, a.post(count), `"n":2`)
	require.Contains(t, b.post(count), `"n":1`)
	require.Contains(t, c.post(count), `"n":1`)
	require.Contains(t, b.post(count), `"n":2`)

	require.Equal(t, "broken", a.post(`"method":"brew",`+meta))
	require.Equal(t, "exit status 7", mock.Status())
}

func TestRealtimeKeepsTheRecordedOrderOfAnswers(t *testing.T) {
	const requests = `{"jsonrpc":"2.0","id":1,"method":"slow"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"quick"}`
	path := saveScript(t, `
> {~"id":1,"method":"slow"}
> {~"id":2,"method":"quick"}
< {~"id":2,"result":{}}
wait 1s
< {~"id":1,"result":{}}`)

	for flag, wantIDs := range map[string]string{"--realtime=false": "[1,2]", "--realtime": "[2,1]"} {
		cmd := exec.Command("mcpotel", "mock", path, flag)
		cmd.Stdin = strings.NewReader(requests)
		out, err := cmd.Output()
		require.NoError(t, err)
		require.Equal(t, wantIDs, gjson.GetBytes(out, "..#.id").Raw)
	}
}

// saveLargeRecording writes calls of the method read, each answered with its n and size bytes of text.
// It never holds them all in memory.
func saveLargeRecording(t *testing.T, calls, size int) string {
	path := saveScript(t, "tick 1s")
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(t, err)

	f := frame.Frame{Session: "00000000000000a1", Seq: 2, Time: testkit.Epoch, Kind: frame.Message, EOL: "\n", Embedded: true}
	write := func(dir frame.Direction, body string) {
		f.Seq++
		f.Dir = dir
		f.Body = body
		_, err := file.Write(append(frame.Append(nil, &f), '\n'))
		require.NoError(t, err)
	}
	padding := strings.Repeat("x", size)
	for n := range calls {
		write(frame.ToServer, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"read","params":{"n":%[1]d}}`, n))
		write(frame.ToClient, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{"n":%[1]d,"text":"%s"}}`, n, padding))
	}

	require.NoError(t, file.Close())
	return path
}

// peakMemoryOf is the most bytes that a process has had resident, on Linux.
func peakMemoryOf(t *testing.T, pid int) int {
	_, rest, _ := strings.Cut(testkit.Read(fmt.Sprintf("/proc/%d/status", pid)), "VmHWM:")
	var kibibytes int
	_, err := fmt.Sscan(rest, &kibibytes)
	require.NoError(t, err)
	return kibibytes << 10
}

func TestMockLeavesALargeRecordingOnDisk(t *testing.T) {
	if runtime.GOOS != "linux" || testkit.Race {
		t.Skip("it reads /proc, and the race detector has memory of its own")
	}
	const calls, size = 4000, 64 << 10

	mock := testkit.Start(t, exec.Command("mcpotel", "mock", saveLargeRecording(t, calls, size)))
	mock.Send(`{"jsonrpc":"2.0","id":1,"method":"read","params":{"n":3999}}`)

	require.EqualValues(t, 3999, gjson.Get(mock.Line(), "result.n").Int())
	require.Less(t, peakMemoryOf(t, mock.Process.Pid), calls*size/3)
}

// typedAnswer is a line to type once a prompt has shown.
type typedAnswer struct{ prompt, line string }

// atTerminal runs mcpotel at a terminal, types the answers in order, and returns all that was shown.
func atTerminal(t *testing.T, args []string, answers ...typedAnswer) string {
	cmd := exec.Command("mcpotel", args...)
	terminal, err := pty.Start(cmd)
	require.NoError(t, err)
	defer terminal.Close()
	watchdog := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Signal(syscall.SIGKILL) })
	defer watchdog.Stop()

	var screen []byte
	lastAnsweredAt := 0
	buf := make([]byte, 4096)
	for {
		n, err := terminal.Read(buf)
		screen = append(screen, buf[:n]...)
		if err != nil {
			break
		}
		if len(answers) > 0 && bytes.Contains(screen[lastAnsweredAt:], []byte(answers[0].prompt)) {
			_, _ = terminal.WriteString(answers[0].line + "\n")
			lastAnsweredAt = len(screen)
			answers = answers[1:]
		}
	}

	require.NoError(t, cmd.Wait(), "%s", screen)
	require.Empty(t, answers, "%s", screen)
	return string(screen)
}

func TestCallAndResendAskAtATerminal(t *testing.T) {
	testkit.Home(t)
	path := saveScript(t, `
> {~"id":1,"method":"tools/call","params":{"name":"order","_meta":{"~/protocolVersion":"2026-07-28"}}}
< {~"id":1,"result":{"resultType":"input_required","inputRequests":{"q":{"method":"elicitation/create","params":{"message":"How many?\u001b[2J","requestedSchema":{"type":"object","required":["n"],"properties":{"n":{"type":"integer","minimum":1},"gift":{"type":"boolean"},"note":{"type":"string"},"slot":{"type":"string","default":"noon"}}}}}}}}
> {~"id":2,"method":"tools/call","params":{"name":"order","inputResponses":{"q":{"action":"accept","content":{"n":2,"gift":true,"slot":"noon"}}},"_meta":{"~/protocolVersion":"2026-07-28"}}}
< {~"id":2,"result":{"resultType":"complete","content":"ordered"}}
> {~"id":3,"method":"tools/list"}
< {~"id":3,"result":{"tools":[]}}`)

	screen := atTerminal(t, []string{"call", "tools/call", "order", "--", "mcpotel", "mock", path},
		typedAnswer{prompt: "Go on?"},
		typedAnswer{prompt: "n (integer)", line: "0"},
		typedAnswer{prompt: "n (integer)", line: "2"},
		typedAnswer{prompt: "gift (boolean; optional)", line: "y"},
		typedAnswer{prompt: "note ("},
		typedAnswer{prompt: "default noon"},
	)
	require.Contains(t, screen, `"content": "ordered"`)
	require.Contains(t, screen, `it breaks "minimum"`)
	require.NotContains(t, screen, "\x1b[2J")

	resend := []string{"resend", path, "--", "mcpotel", "mock", path}
	screen = atTerminal(t, resend, typedAnswer{prompt: "Send it?", line: "n"})
	require.Contains(t, screen, "1 the same, 0 different, 1 skipped")
	screen = atTerminal(t, resend, typedAnswer{prompt: "Send it?", line: "y"})
	require.Contains(t, screen, "2 the same, 0 different, 0 skipped")
}
