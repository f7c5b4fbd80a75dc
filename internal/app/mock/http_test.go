package mock

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const modernParams = `{"_meta":{"~/protocolVersion":"2026-07-28"}}`

// listen serves the mock on loopback until the test ends. status gets its exit status.
func (m *testMock) listen() (url string, status <-chan int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(m.t, err)

	exited := make(chan int, 1)
	go func() {
		defer close(exited)
		exited <- m.HTTP(m.t.Context(), listener, nil)
	}()
	m.t.Cleanup(func() { <-exited })
	return "http://" + listener.Addr().String() + "/mcp", exited
}

// httpClient is one client of a mock, with connections of its own. It keeps the session id that it is given.
type httpClient struct {
	t      *testing.T
	url    string
	client *http.Client
	header http.Header
}

func newHTTPClient(t *testing.T, url string) *httpClient {
	client := &http.Client{Transport: new(http.Transport)}
	t.Cleanup(client.CloseIdleConnections)
	return &httpClient{t: t, url: url, client: client, header: http.Header{}}
}

func (c *httpClient) do(ctx context.Context, method, body string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.url, strings.NewReader(expand(body)))
	require.NoError(c.t, err)
	req.Header = c.header.Clone()
	req.Host = c.header.Get("Host")
	return c.client.Do(req)
}

type httpResult struct {
	status            int
	contentType, body string
}

func (c *httpClient) fetch(method, body string) httpResult {
	resp, err := c.do(c.t.Context(), method, body)
	require.NoError(c.t, err)
	defer resp.Body.Close()

	if id := resp.Header.Get(sessionHeader); id != "" {
		c.header.Set(sessionHeader, id)
	}
	data, err := io.ReadAll(resp.Body)
	require.NoError(c.t, err)
	return httpResult{status: resp.StatusCode, contentType: resp.Header.Get("Content-Type"), body: string(data)}
}

func (c *httpClient) post(body string) httpResult { return c.fetch(http.MethodPost, body) }

// count returns the n of the client's next answer to the method count.
func (c *httpClient) count(params string) int {
	return int(gjson.Get(c.post(request("count", params)).body, "result.n").Int())
}

func events(messages ...string) string {
	var stream strings.Builder
	for _, m := range messages {
		fmt.Fprintf(&stream, "event: message\ndata: %s\n\n", m)
	}
	return stream.String()
}

func TestHTTPResponses(t *testing.T) {
	const asJSON = "application/json"
	url, _ := openScript(t, answered("plain", "{}", 1)+`
		> {~"id":2,"method":"chatty"}
		< {~"method":"notifications/message"}
		< {~"id":2,"result":{}}
		> {~"id":3,"method":"unknown"}
		< {~"id":3,"error":{"code":-32601}}
		> {~"id":4,"method":"incapable"}
		< {~"id":4,"error":{"code":-32021}}
		> {~"id":5,"method":"outdated"}
		< {~"id":5,"error":{"code":-32022}}
		start {"target":"https://mcp.test/mcp"}
		1 request
		1 > {~"id":1,"method":"guarded"}
		1 response {"status":403,"headers":{"Content-Type":["text/plain"]}}
		1 < not yours
		1 close`, Options{}).listen()
	plain := `{~"id":"x","result":{"n":1}}`

	for name, test := range map[string]struct {
		body string
		want httpResult
	}{
		"a reply": {
			body: request("plain", "{}"),
			want: httpResult{status: 200, contentType: asJSON, body: plain},
		},
		"a notification": {body: `{~"method":"notifications/initialized"}`, want: httpResult{status: 202}},
		"no JSON": {
			body: "hello",
			want: httpResult{
				status: 400, contentType: asJSON, body: `{~"id":null,"error":{"code":-32700,"message":"Parse error"}}`,
			},
		},
		"a batch that turns into a stream": {
			body: `[{~"id":"x","method":"plain"},{~"id":"y","method":"chatty"}]`,
			want: httpResult{
				status: 200, contentType: eventStreamType,
				body: events(plain, `{~"method":"notifications/message"}`, `{~"id":"y","result":{}}`),
			},
		},
		"an HTTP error": {
			body: request("guarded", "{}"),
			want: httpResult{status: 403, contentType: "text/plain", body: "not yours"},
		},
		"an HTTP error in a batch": {
			body: `[{~"id":"x","method":"plain"},{~"id":"y","method":"guarded"}]`,
			want: httpResult{
				status: 200, contentType: asJSON,
				body: "[" + plain + `,{~"id":"y","error":{"code":-32603,"message":"HTTP 403 Forbidden"}}]`,
			},
		},
		"an unknown method": {
			body: request("unknown", "{}"),
			want: httpResult{status: 200, contentType: asJSON, body: `{~"id":"x","error":{"code":-32601}}`},
		},
		"an unknown method in 2026-07-28": {
			body: request("unknown", modernParams),
			want: httpResult{status: 404, contentType: asJSON, body: `{~"id":"x","error":{"code":-32601}}`},
		},
		"a missing capability in 2026-07-28": {
			body: request("incapable", modernParams),
			want: httpResult{status: 400, contentType: asJSON, body: `{~"id":"x","error":{"code":-32021}}`},
		},
		"an unsupported version": {
			body: request("outdated", "{}"),
			want: httpResult{status: 400, contentType: asJSON, body: `{~"id":"x","error":{"code":-32022}}`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.want.body = expand(test.want.body)
			require.Equal(t, test.want, newHTTPClient(t, url).post(test.body))
		})
	}
}

func TestHTTPSession(t *testing.T) {
	url, _ := openScript(t, answered("add", "{}", 1)+`< {~"method":"notifications/tools/list_changed"}`, Options{}).listen()
	c := newHTTPClient(t, url)
	require.Equal(t, http.StatusMethodNotAllowed, c.fetch(http.MethodGet, "").status, "a stream needs a session")

	c.post(request("initialize", "{}"))
	require.Equal(t, expand(`{~"id":"x","result":{"n":1}}`), c.post(request("add", "{}")).body)

	stream, err := c.do(t.Context(), http.MethodGet, "")
	require.NoError(t, err)
	defer stream.Body.Close()
	want := expand(events(`{~"method":"notifications/tools/list_changed"}`))
	got, err := bufio.NewReader(stream.Body).Peek(len(want))
	require.NoError(t, err)
	require.Equal(t, want, string(got))

	require.Equal(t, http.StatusOK, c.fetch(http.MethodDelete, "").status)
	require.Equal(t, http.StatusNotFound, c.post(request("add", "{}")).status)
}

func TestHTTPTurnsAwayOtherHostsAndMetadata(t *testing.T) {
	url, _ := openScript(t, answered("a", "{}", 1), Options{}).listen()

	metadata := newHTTPClient(t, url+"/.well-known/oauth-protected-resource")
	require.Equal(t, http.StatusNotFound, metadata.fetch(http.MethodGet, "").status)

	stranger := newHTTPClient(t, url)
	stranger.header.Set("Host", "other.test")
	require.Equal(t, http.StatusForbidden, stranger.post(request("a", "{}")).status)
}

func TestHTTPClientsHaveTheirOwnPositions(t *testing.T) {
	for name, test := range map[string]struct {
		prepare func(c *httpClient, name string)
		// want is what the second client counts after the first has counted 1.
		want int
	}{
		"by session id": {prepare: func(c *httpClient, _ string) { c.post(request("initialize", "{}")) }, want: 1},
		"by their probe": {
			prepare: func(c *httpClient, _ string) { c.post(request("server/discover", modernParams)) },
			want:    1,
		},
		"by user agent": {prepare: func(c *httpClient, name string) { c.header.Set("User-Agent", name) }, want: 1},
		"by credential": {prepare: func(c *httpClient, name string) { c.header.Set("Authorization", name) }, want: 1},
		"unless alike":  {prepare: func(*httpClient, string) {}, want: 2},
	} {
		t.Run(name, func(t *testing.T) {
			script := answered("count", modernParams, 1) + answered("count", modernParams, 2)
			url, _ := openScript(t, script, Options{}).listen()
			first := newHTTPClient(t, url)
			second := newHTTPClient(t, url)
			test.prepare(first, "first")
			test.prepare(second, "second")

			require.Equal(t, 1, first.count(modernParams))
			require.Equal(t, test.want, second.count(modernParams))
			require.Equal(t, 2, first.count(modernParams))
		})
	}
}

func TestHTTPCrashBreaksTheConnection(t *testing.T) {
	url, status := openScript(t, `> {~"id":1,"method":"a"}`+"\n"+`end {"code":7}`, Options{}).listen()

	_, err := newHTTPClient(t, url).do(t.Context(), http.MethodPost, request("a", "{}")) //nolint:bodyclose // there is none
	require.Error(t, err)
	require.Equal(t, 7, <-status)
}
