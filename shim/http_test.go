//go:build unix

package shim_test

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/capture/localca"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

const callRead = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read"}}`

// web is an HTTP shim in front of a server.
type web struct {
	*testkit.Process
	t        *testing.T
	url, out string
	upstream *httptest.Server
	client   *http.Client
}

func serve(t *testing.T, path string, handler http.HandlerFunc, flags ...string) *web {
	upstream := httptest.NewServer(handler)
	t.Cleanup(upstream.Close)
	return front(t, upstream, upstream.URL+path, flags...)
}

func front(t *testing.T, upstream *httptest.Server, target string, flags ...string) *web {
	testkit.Home(t)
	w := &web{t: t, upstream: upstream, out: filepath.Join(t.TempDir(), "run.jsonl"), client: &http.Client{Transport: &http.Transport{DisableCompression: true}}}
	var address string
	w.Process, address = testkit.StartHTTPShim(t, "mcpotel", append([]string{"--target", target, "--out", w.out}, flags...)...)
	w.url = "http://" + address
	return w
}

// serveTLS also returns a file with the server's authority.
func serveTLS(t *testing.T, handler http.HandlerFunc) (*httptest.Server, string) {
	ca, err := localca.Open(t.TempDir(), []string{"127.0.0.1", "mcp.test"})
	require.NoError(t, err)
	upstream := httptest.NewUnstartedServer(handler)
	upstream.EnableHTTP2, upstream.TLS = true, &tls.Config{Certificates: []tls.Certificate{ca.Leaf}}
	upstream.StartTLS()
	t.Cleanup(upstream.Close)
	path, err := ca.Write("ca.pem", ca.PEM)
	require.NoError(t, err)
	return upstream, path
}

func (w *web) open(ctx context.Context, method, path string, body io.Reader, headers ...string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, w.url+path, body)
	require.NoError(w.t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if req.Header.Add(name, value); name == "Host" {
			req.Host = value
		}
	}
	return w.client.Do(req)
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (w *web) do(method, path, body string, headers ...string) answer {
	resp, err := w.open(w.t.Context(), method, path, strings.NewReader(body), headers...)
	require.NoError(w.t, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	require.NoError(w.t, err)
	return answer{resp.StatusCode, resp.Header, string(data)}
}

// stop ends the shim, and returns the report.
func (w *web) stop() gjson.Result {
	require.NoError(w.t, w.Process.Process.Signal(syscall.SIGTERM))
	require.Equal(w.t, "exit status 0", w.Status())
	testkit.RequireSchema(w.t, testkit.Read(w.out))
	// These clients and servers are no more correct than each test needs.
	return gjson.Parse(mcpotel("analyze", "--json", "--ignore-rule", "spec.*,auth.no_authorization_server,capture.empty", w.out))
}

func summary(report gjson.Result) string {
	return report.Get("[totals.tool_calls,totals.errors,findings.#.rule]|@ugly").Raw
}

func TestHTTPChangesOnlyWhatItMust(t *testing.T) {
	const pretty = "{\n  \"jsonrpc\": \"2.0\", \"id\": 1,\n  \"result\": {}\n}\n"
	var got *http.Request
	var body []byte
	upstream, ca := serveTLS(t, func(w http.ResponseWriter, req *http.Request) {
		body, _ = io.ReadAll(req.Body)
		got, w.Header()["Date"], w.Header()["Content-Type"], w.Header()["X-Two"] = req, nil, nil, []string{"a", "b"}
		_, _ = io.WriteString(w, pretty)
	})
	w := front(t, upstream, upstream.URL+"/v1/mcp?team=a", "--target-ca", ca)
	for _, path := range []string{"/v1/mcp", "/"} {
		a := w.do("POST", path+"?x=1;y=%zz", callRead, "X-Forwarded-For: 10.0.0.1", "Mcp-Param-Region: eu", "Connection: X-Hop", "X-Hop: 1", "User-Agent: ")
		require.Equal(t, answer{200, http.Header{"X-Two": {"a", "b"}, "Content-Length": {fmt.Sprint(len(pretty))}}, pretty}, a)
		require.Equal(t, []string{"HTTP/2.0", upstream.Listener.Addr().String(), "/v1/mcp?team=a&x=1;y=%zz", callRead}, []string{got.Proto, got.Host, got.RequestURI, string(body)})
		require.Equal(t, http.Header{"X-Forwarded-For": {"10.0.0.1"}, "Mcp-Param-Region": {"eu"}, "Content-Length": {fmt.Sprint(len(callRead))}}, got.Header)
	}
	require.Equal(t, `[2,0,[]]`, summary(w.stop()))
	require.Equal(t, pretty+pretty, mcpotel("export", "--format", "wire", "--direction", "s2c", w.out))
}

func TestHTTPStreamsFlowAtOnceAndADisconnectPasses(t *testing.T) {
	writes, gone := make(chan string), make(chan struct{})
	w := serve(t, "/mcp", func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.ReadAll(req.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		for w.(http.Flusher).Flush(); ; w.(http.Flusher).Flush() {
			select {
			case s := <-writes:
				_, _ = io.WriteString(w, s)
			case <-req.Context().Done():
				gone <- struct{}{}
				return
			}
		}
	})
	for _, method := range []string{"GET", "POST"} {
		resp, err := w.open(t.Context(), method, "/mcp", strings.NewReader(map[string]string{"POST": callRead}[method]))
		require.NoError(t, err)
		for _, s := range []string{": hi\n", `data: {"jsonrpc":"2.0",`, `"method":"` + method + "\"}\n\n"} {
			writes <- s
			got := make([]byte, len(s))
			_, err := io.ReadFull(resp.Body, got)
			require.NoError(t, err)
			require.Equal(t, s, string(got))
		}
		require.Contains(t, testkit.Read(w.out), `{"jsonrpc":"2.0","method":"`+method, "it is recorded before it arrives")
		require.NoError(t, resp.Body.Close())
		<-gone
	}
	require.Equal(t, int64(1), w.stop().Get("totals.cancelled").Int())
}

func TestHTTPBodiesAreForwardedAsTheyAreAndDecoded(t *testing.T) {
	packers := map[string]func(io.Writer) io.WriteCloser{
		"gzip":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"br":      func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) },
		"deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
		"DEFLATE": func(w io.Writer) io.WriteCloser { z, _ := flate.NewWriter(w, 5); return z },
		"zstd":    func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z },
		"lzw":     func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
	}
	pack := func(coding, s string) string {
		var packed bytes.Buffer
		z := packers[coding](&packed)
		_, _ = io.WriteString(z, s)
		_ = z.Close()
		return packed.String()
	}
	bodies := map[string]string{"application/json": reply(1), "text/event-stream": "data: " + reply(1) + "\n\n", "large": `{"result":"` + strings.Repeat("x", 1<<20) + `","id":1}`}
	w := serve(t, "/mcp", func(w http.ResponseWriter, req *http.Request) {
		w.Header()["Content-Encoding"], w.Header()["Content-Type"] = req.Header["X-Coding"], req.Header["X-Type"]
		_, _ = io.WriteString(w, pack(req.Header.Get("X-Coding"), bodies[req.Header.Get("X-Type")]))
	}, "--max-frame-size", "64KiB")
	for coding := range packers {
		for kind, body := range bodies {
			request := strings.Replace(callRead, "read", coding+kind, 1)
			require.Equal(t, pack(coding, body), w.do("POST", "/mcp", pack("gzip", request), "Content-Encoding: gzip", "X-Coding: "+coding, "X-Type: "+kind).body)
		}
	}
	report := w.stop()
	require.Equal(t, `[18,0]`, report.Get("[totals.tool_calls,totals.unanswered]").Raw)
	require.Equal(t, `[3]`, report.Get(`findings.#(message%"*not decoded*lzw*")#.count|@ugly`).Raw)
	require.Empty(t, report.Get(`findings.#(severity!="info")#`).Array())
	require.Equal(t, 10, strings.Count(testkit.Read(w.out), `"message":`+reply(1)))
	require.Less(t, len(testkit.Read(w.out)), 1<<20)
}

func TestHTTPLargeRequestsAndEarlyRefusals(t *testing.T) {
	w := serve(t, "/mcp", func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") == "" {
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
		} else if n, _ := io.Copy(io.Discard, req.Body); n > 3<<20 {
			_, _ = io.WriteString(w, reply(1))
		}
	})
	require.Equal(t, 401, w.do("POST", "/mcp", callRead).status)
	large := strings.Replace(callRead, `"read"`, `"write","arguments":{"a":"`+strings.Repeat("x", 3<<20)+`"}`, 1)
	resp, err := w.open(t.Context(), "POST", "/mcp", io.MultiReader(strings.NewReader(large)), "Authorization: Bearer a") // of unknown length
	require.NoError(t, err)
	_, err = io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	require.Equal(t, `[2,1,["auth.login"]]`, summary(w.stop()))
	require.Contains(t, w.Errors(), "[INFO] auth.login: read was sent without a token")
}

func TestHTTPRedirects(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the shim followed a redirect") }))
	defer other.Close()
	w := serve(t, "/mcp", func(w http.ResponseWriter, req *http.Request) {
		switch {
		case req.URL.RawQuery == "away":
			http.Redirect(w, req, other.URL, http.StatusTemporaryRedirect)
		case req.URL.Path == "/mcp":
			http.Redirect(w, req, "http://"+req.Host+"/mcp/", http.StatusTemporaryRedirect)
		default:
			_, _ = io.WriteString(w, reply(1))
		}
	})
	require.Equal(t, reply(1), w.do("POST", "/mcp", callRead).body)
	w.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	require.Equal(t, other.URL, w.do("POST", "/mcp?away", callRead).header.Get("Location"))
	require.Equal(t, `[1,0,["capture.bypassed"]]`, summary(w.stop()))
}

func TestHTTPKeepsWebPagesAway(t *testing.T) {
	w := serve(t, "/mcp", func(http.ResponseWriter, *http.Request) {}, "--allow-host", "mine.test")
	for header, status := range map[string]int{
		"Host: other.test": 403, "Origin: https://other.test": 403, "Origin: null": 403,
		"Host: mine.test:1": 200, "Host: localhost": 200, "Origin: https://mine.test": 200, "Origin: http://localhost:6274": 200,
	} {
		a := w.do("GET", "/mcp", "", header)
		require.Equal(t, status, a.status, header)
		require.Equal(t, status == 403, strings.Contains(a.body, "--allow-host"))
	}
}

func TestHTTPUnreachableAndBrokenServers(t *testing.T) {
	w := serve(t, "/mcp?key=SECRETSECRET", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":1,"res`)
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	resp, err := w.open(t.Context(), "POST", "/mcp", strings.NewReader(callRead))
	require.NoError(t, err)
	_, err = io.ReadAll(resp.Body)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.NoError(t, resp.Body.Close())

	w.upstream.Close()
	a := w.do("POST", "/mcp", callRead)
	require.Equal(t, 502, a.status)
	require.Equal(t, `[2,2,["call.error","wire.unreachable"]]`, summary(w.stop()))
	require.NotContains(t, a.body+w.Errors()+testkit.Read(w.out), "SECRET")
}

func TestHTTPRecordsNoCredential(t *testing.T) {
	encode := base64.RawURLEncoding.EncodeToString
	jwt := encode([]byte(`{"alg":"none"}`)) + "." + encode([]byte(`{"sub":"SECRET@a.test","scp":["read"],"aud":"api"}`)) + ".SECRET0123456789abcdef"
	w := serve(t, "/s/SECRET1a2b3c4d5e6f7g8h9i0j/mcp?tenant=SECRETtenant", func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		said := fmt.Sprint(req.URL, req.Header["Authorization"], req.Header["Cookie"], req.Header["X-Api-Key"], req.Header["Mcp-Session-Id"])
		if req.URL.Path == "/token" {
			_, _ = io.WriteString(w, `{"access_token":"SECRETissued"}`+string(body))
			return
		}
		w.Header().Set("Set-Cookie", "a=SECRETcookie")
		w.Header().Set("Mcp-Session-Id", "SECRETsession")
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope="api_key:write", error_description=%q, nonce="SECRETnonce"`, said))
		http.Error(w, said, http.StatusForbidden)
	})
	for _, header := range []string{
		"Authorization: Bearer " + jwt, "Authorization: SECRETraw", "Authorization: SECRETfirst SECRETsecond", "Cookie: a=SECRETcookie",
		"X-API-Key: SECRETkey", "Mcp-Session-Id: SECRETsession", "DPoP: SECRETproof", "X-Unknown: SECRETother",
	} {
		require.Contains(t, w.do("POST", "/?access_token=SECRET%2Fquery", callRead, header).body, "SECRET", "the client gets it all")
	}
	w.do("POST", "/token", "code=SECRETcode", "Content-Type: application/x-www-form-urlencoded")
	w.do("POST", "/token", `{"refresh_token":"SECRETrefresh"}`, "Accept: application/json, text/event-stream", "Mcp-Session-Id: a")
	w.do("GET", "/token", "", "Accept: application/json, text/event-stream")
	w.do("GET", "/authorize?state=SECRETstate", "")

	report := w.stop()
	require.Contains(t, report.Get("findings.0.message").Str, "read needs api_key:write; the token has read.")
	for _, text := range []string{testkit.Read(w.out), w.Errors(), report.Raw, mcpotel("export", "--format", "otlp", w.out), mcpotel("show", "--frames", "-v", w.out)} {
		require.Contains(t, text, "api_key:write")
		require.NotContains(t, text, "SECRET")
		require.NotContains(t, text, jwt[:40])
	}
}

func TestHTTPEndpointsStayInsideTheProxy(t *testing.T) {
	w := serve(t, "/v1/sse", func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, b := range []byte(": hi\r\n\r\nevent: endpoint\r\ndata: " + strings.Replace(req.Header.Get("X-Endpoint"), "SELF", req.Host, 1) + "\r\n\r\n") {
			_, _ = w.Write([]byte{b})
			w.(http.Flusher).Flush()
		}
	})
	for _, c := range [][3]string{
		{"/v1/sse", "http://SELF/in?id=SECRET1", w.url + "/in?id=SECRET1"}, {"/v1/sse", "in?id=SECRET2", "in?id=SECRET2"},
		{"/", "in?id=SECRET3", w.url + "/v1/in?id=SECRET3"}, {"/", "https://other.test/in", "https://other.test/in"},
	} {
		resp, err := w.open(t.Context(), "GET", c[0], nil, "X-Endpoint: "+c[1])
		require.NoError(t, err)
		got, err := io.ReadAll(bufio.NewReader(resp.Body))
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		require.Equal(t, ": hi\r\n\r\nevent: endpoint\r\ndata: "+c[2]+"\r\n\r\n", string(got))
	}
	require.Equal(t, `[0,0,["capture.bypassed"]]`, summary(w.stop()))
	require.NotContains(t, testkit.Read(w.out), "SECRET")
}

func TestHTTPManyRealClientsAtOnce(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "same"}, func(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{}, nil, nil
	})
	get := func(*http.Request) *mcp.Server { return server }
	for name, handler := range map[string]http.Handler{
		"sessions": mcp.NewStreamableHTTPHandler(get, nil), "json": mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{JSONResponse: true}),
		"stateless": mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true}), "sse": mcp.NewSSEHandler(get, nil),
	} {
		t.Run(name, func(t *testing.T) {
			w := serve(t, "/mcp", handler.ServeHTTP)
			var clients sync.WaitGroup
			for i := range 8 {
				var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: w.url + "/mcp"}
				if name == "sse" {
					transport = &mcp.SSEClientTransport{Endpoint: w.url + "/mcp"}
				}
				clients.Go(func() {
					session, err := mcp.NewClient(&mcp.Implementation{Name: fmt.Sprint("agent", i)}, nil).Connect(t.Context(), transport, nil)
					if !assert.NoError(t, err) {
						return
					}
					for range 2 + i/7 { // only the last one loops
						if _, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "same"}); err != nil {
							t.Error(err)
						}
					}
					assert.NoError(t, session.Close())
				})
			}
			clients.Wait()
			report := w.stop()
			require.Equal(t, `[17,0,["loop.repeat"]]`, summary(report), report.Get("findings").Raw)
			require.Equal(t, int64(8), report.Get("totals.runs").Int(), report.Get("runs").Raw)
			require.Equal(t, report.Get(`runs.#(client=="agent7").id`).Str, report.Get("findings.0.run").Str)
		})
	}
}
