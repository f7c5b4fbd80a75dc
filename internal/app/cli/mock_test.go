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

const guarded = `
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

func saved(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "session.jsonl")
	testkit.Write(t, path, testkit.Recording(t, script))
	return path
}

// visit is one client of a mock, with connections of its own.
type visit struct {
	t      *testing.T
	url    string
	client *http.Client
	header http.Header
}

func newVisit(t *testing.T, url string) *visit {
	return &visit{t, url, &http.Client{Transport: new(http.Transport)}, http.Header{}}
}

func (v *visit) do(ctx context.Context, method, body string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, v.url, strings.NewReader(body))
	require.NoError(v.t, err)
	req.Header, req.Host = v.header.Clone(), v.header.Get("Host")
	return v.client.Do(req)
}

// post returns the status, any challenge and the body.
func (v *visit) post(members string) string {
	resp, err := v.do(v.t.Context(), http.MethodPost, `{"jsonrpc":"2.0","id":"x",`+members+"}")
	if err != nil {
		return "broken"
	}
	defer resp.Body.Close()
	if session := resp.Header.Get("Mcp-Session-Id"); session != "" {
		v.header.Set("Mcp-Session-Id", session)
	}
	body, _ := io.ReadAll(resp.Body)
	return strings.Join(strings.Fields(fmt.Sprint(resp.StatusCode, " ", resp.Header.Get("Www-Authenticate"), " ", string(body))), " ")
}

func TestMockOnHTTP(t *testing.T) {
	// A compressed recording cannot be read in place.
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = io.WriteString(zip, testkit.Recording(t, guarded))
	require.NoError(t, zip.Close())
	path := filepath.Join(t.TempDir(), "session.gz")
	testkit.Write(t, path, packed.String())
	mock, url := testkit.StartMock(t, "mcpotel", path)

	a, b := newVisit(t, url), newVisit(t, url)
	for _, v := range []*visit{a, b} {
		require.Equal(t, `401 Bearer resource_metadata="https://mcp.test/m" who are you?`, v.post(`"method":"initialize"`))
		v.header.Set("Authorization", "Bearer t")
		require.Contains(t, v.post(`"method":"initialize"`), "2025-11-25")
	}
	count := func(v *visit) string { return v.post(`"method":"count"`) }
	require.Equal(t, `200 {"jsonrpc":"2.0", "id":"x","result":{"n":1}}`, count(a))
	for i, v := range []*visit{a, b, a, b} {
		require.Contains(t, count(v), fmt.Sprintf(`"n":%c`, "2122"[i]))
	}
	stream, err := a.do(t.Context(), http.MethodGet, "")
	require.NoError(t, err)
	defer stream.Body.Close()
	events := bufio.NewReader(stream.Body)
	_, _ = events.ReadString('\n')
	data, _ := events.ReadString('\n')
	require.Contains(t, data, "list_changed")

	require.Equal(t, `403 Bearer error="insufficient_scope", scope="w"`, a.post(`"method":"write"`))
	require.Equal(t, "broken", a.post(`"method":"break"`))
	impatient, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err = a.do(impatient, http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"hang"}`) //nolint:bodyclose // there is none
	require.ErrorIs(t, err, context.DeadlineExceeded)

	b.header.Set("Mcp-Session-Id", "unknown")
	require.Contains(t, count(b), "404")
	b.header.Set("Host", "other.test")
	require.Contains(t, count(b), "403 mcpotel: refused a request for the host")
	require.NoError(t, mock.Process.Signal(os.Interrupt))
	require.Equal(t, "exit status 0", mock.Status())
}

func TestMockTellsSessionlessClientsApartAndCrashes(t *testing.T) {
	const meta = `"params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}`
	mock, url := testkit.StartMock(t, "mcpotel", saved(t, `
> {~"id":1,"method":"count",`+meta+`}
< {~"id":1,"result":{"n":1}}
> {~"id":2,"method":"count",`+meta+`}
< {~"id":2,"result":{"n":2}}
> {~"id":3,"method":"brew",`+meta+`}
end {"code":7}`))
	a, b, c := newVisit(t, url), newVisit(t, url), newVisit(t, url)
	c.header.Set("User-Agent", "another")
	for _, v := range []*visit{a, b} {
		require.Contains(t, v.post(`"method":"server/discover",`+meta), "supportedVersions")
	}
	for i, v := range []*visit{a, a, b, c, b} {
		require.Contains(t, v.post(`"method":"count",`+meta), fmt.Sprintf(`"n":%c`, "12112"[i]))
	}
	require.Equal(t, "broken", a.post(`"method":"brew",`+meta))
	require.Equal(t, "exit status 7", mock.Status())
}

func TestRealtimeKeepsTheRecordedOrderOfAnswers(t *testing.T) {
	path := saved(t, `
> {~"id":1,"method":"slow"}
> {~"id":2,"method":"quick"}
< {~"id":2,"result":{}}
wait 1s
< {~"id":1,"result":{}}`)
	for flag, want := range map[string]string{"--realtime=false": "[1,2]", "--realtime": "[2,1]"} {
		cmd := exec.Command("mcpotel", "mock", path, flag)
		cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"slow"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"quick"}`)
		out, err := cmd.Output()
		require.NoError(t, err)
		require.Equal(t, want, gjson.GetBytes(out, "..#.id").Raw)
	}
}

func TestMockLeavesALargeRecordingOnDisk(t *testing.T) {
	if runtime.GOOS != "linux" || testkit.Race {
		t.Skip("it reads /proc, and the race detector has memory of its own")
	}
	const calls, size = 4000, 64 << 10
	path := saved(t, "tick 1s")
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(t, err)
	f := frame.Frame{Session: "00000000000000a1", Seq: 2, Time: testkit.Epoch, Kind: frame.Message, EOL: "\n", Embedded: true}
	for id := range 2 * calls {
		f.Seq, f.Dir, f.Body = f.Seq+1, frame.ToServer, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"read","params":{"n":%[1]d}}`, id/2)
		if id%2 == 1 {
			f.Dir, f.Body = frame.ToClient, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{"n":%[1]d,"text":"%s"}}`, id/2, strings.Repeat("x", size))
		}
		_, err = file.Write(append(frame.Append(nil, &f), '\n'))
		require.NoError(t, err)
	}
	require.NoError(t, file.Close())
	mock := testkit.Start(t, exec.Command("mcpotel", "mock", path))
	mock.Send(`{"jsonrpc":"2.0","id":1,"method":"read","params":{"n":3999}}`)
	require.EqualValues(t, 3999, gjson.Get(mock.Line(), "result.n").Int())
	_, status, _ := strings.Cut(testkit.Read(fmt.Sprintf("/proc/%d/status", mock.Process.Pid)), "VmHWM:")
	require.Less(t, gjson.Parse(strings.Fields(status)[0]).Int()<<10, int64(calls*size/3))
}

// atTerminal runs a command, and types each answer once its prompt has shown.
func atTerminal(t *testing.T, args []string, promptsAndAnswers ...string) string {
	cmd := exec.Command("mcpotel", args...)
	terminal, err := pty.Start(cmd)
	require.NoError(t, err)
	defer terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Signal(syscall.SIGKILL) }).Stop()
	var screen []byte
	for seen, buf := 0, make([]byte, 4096); err == nil; {
		var n int
		n, err = terminal.Read(buf)
		if screen = append(screen, buf[:n]...); len(promptsAndAnswers) > 0 && bytes.Contains(screen[seen:], []byte(promptsAndAnswers[0])) {
			_, _ = terminal.WriteString(promptsAndAnswers[1] + "\n")
			seen, promptsAndAnswers = len(screen), promptsAndAnswers[2:]
		}
	}
	require.NoError(t, cmd.Wait(), "%s", screen)
	require.Empty(t, promptsAndAnswers, "%s", screen)
	return string(screen)
}

func TestCallAndResendAskAtATerminal(t *testing.T) {
	testkit.Home(t)
	path := saved(t, `
> {~"id":1,"method":"tools/call","params":{"name":"order","_meta":{"~/protocolVersion":"2026-07-28"}}}
< {~"id":1,"result":{"resultType":"input_required","inputRequests":{"q":{"method":"elicitation/create","params":{"message":"How many?\u001b[2J","requestedSchema":{"type":"object","required":["n"],"properties":{"n":{"type":"integer","minimum":1},"gift":{"type":"boolean"},"note":{"type":"string"},"slot":{"type":"string","default":"noon"}}}}}}}}
> {~"id":2,"method":"tools/call","params":{"name":"order","inputResponses":{"q":{"action":"accept","content":{"n":2,"gift":true,"slot":"noon"}}},"_meta":{"~/protocolVersion":"2026-07-28"}}}
< {~"id":2,"result":{"resultType":"complete","content":"ordered"}}
> {~"id":3,"method":"tools/list"}
< {~"id":3,"result":{"tools":[]}}`)
	screen := atTerminal(t, []string{"call", "tools/call", "order", "--", "mcpotel", "mock", path},
		"Go on?", "", "n (integer)", "0", "n (integer)", "2", "gift (boolean; optional)", "y", "note (", "", "default noon", "")
	require.Contains(t, screen, `"content": "ordered"`)
	require.Contains(t, screen, `it breaks "minimum"`)
	require.NotContains(t, screen, "\x1b[2J")

	resend := []string{"resend", path, "--", "mcpotel", "mock", path}
	require.Contains(t, atTerminal(t, resend, "Send it?", "n"), "1 the same, 0 different, 1 skipped")
	require.Contains(t, atTerminal(t, resend, "Send it?", "y"), "2 the same, 0 different, 0 skipped")
}
