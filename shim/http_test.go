//go:build unix

package shim_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHTTPChangesOnlyWhatItMust(t *testing.T) {
	const pretty = "{\n  \"jsonrpc\": \"2.0\", \"id\": 1,\n  \"result\": {}\n}\n"
	var got *http.Request
	var gotBody []byte
	upstream, ca := startTLSServer(t, func(w http.ResponseWriter, req *http.Request) {
		got = req
		gotBody, _ = io.ReadAll(req.Body)
		w.Header()["Date"] = nil
		w.Header()["Content-Type"] = nil
		w.Header()["X-Two"] = []string{"a", "b"}
		_, _ = io.WriteString(w, pretty)
	})
	s := startHTTPShim(t, upstream.URL+"/v1/mcp?team=a", "--target-ca", ca)

	for _, path := range []string{"/v1/mcp", "/"} {
		resp := s.do("POST", path+"?x=1;y=%zz", callRead,
			"X-Forwarded-For: 10.0.0.1", "Mcp-Param-Region: eu", "Connection: X-Hop", "X-Hop: 1", "User-Agent: ")

		require.Equal(t, response{
			status: 200,
			header: http.Header{"X-Two": {"a", "b"}, "Content-Length": {fmt.Sprint(len(pretty))}},
			body:   pretty,
		}, resp)

		require.Equal(t, "HTTP/2.0", got.Proto)
		require.Equal(t, upstream.Listener.Addr().String(), got.Host)
		require.Equal(t, "/v1/mcp?team=a&x=1;y=%zz", got.RequestURI)
		require.Equal(t, callRead, string(gotBody))
		require.Equal(t, http.Header{
			"X-Forwarded-For":  {"10.0.0.1"},
			"Mcp-Param-Region": {"eu"},
			"Content-Length":   {fmt.Sprint(len(callRead))},
		}, got.Header)
	}

	require.Equal(t, `[2,0,[]]`, summary(s.stop()))
	require.Equal(t, pretty+pretty, mcpotel("export", "--format", "wire", "--direction", "s2c", s.out))
}

func TestHTTPStreamsFlowAtOnceAndADisconnectPasses(t *testing.T) {
	toWrite := make(chan string)
	clientGone := make(chan struct{})
	s := serve(t, "/mcp", func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.ReadAll(req.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		for {
			w.(http.Flusher).Flush()
			select {
			case piece := <-toWrite:
				_, _ = io.WriteString(w, piece)
			case <-req.Context().Done():
				clientGone <- struct{}{}
				return
			}
		}
	})

	for _, req := range []struct{ method, body string }{{method: "GET"}, {method: "POST", body: callRead}} {
		resp := s.open(req.method, "/mcp", strings.NewReader(req.body))
		for _, piece := range []string{": hi\n", `data: {"jsonrpc":"2.0",`, `"method":"` + req.method + "\"}\n\n"} {
			toWrite <- piece
			got := make([]byte, len(piece))
			_, err := io.ReadFull(resp.Body, got)
			require.NoError(t, err)
			require.Equal(t, piece, string(got))
		}
		require.Contains(t, s.recording(), `{"jsonrpc":"2.0","method":"`+req.method, "it is recorded before it arrives")

		require.NoError(t, resp.Body.Close())
		<-clientGone
	}
	require.Equal(t, int64(1), s.stop().Get("totals.cancelled").Int())
}

// compress encodes content. DEFLATE is without zlib's header, and lzw stands for a coding that the shim does not know.
func compress(coding, content string) string {
	var packed bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip", "lzw":
		w = gzip.NewWriter(&packed)
	case "br":
		w = brotli.NewWriter(&packed)
	case "deflate":
		w = zlib.NewWriter(&packed)
	case "DEFLATE":
		w, _ = flate.NewWriter(&packed, 5)
	case "zstd":
		w, _ = zstd.NewWriter(&packed)
	}
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return packed.String()
}

func TestHTTPBodiesAreForwardedAsTheyAreAndDecoded(t *testing.T) {
	bodies := map[string]string{
		"application/json":  reply(1),
		"text/event-stream": "data: " + reply(1) + "\n\n",
		"large":             `{"result":"` + strings.Repeat("x", 1<<20) + `","id":1}`,
	}
	s := serve(t, "/mcp", func(w http.ResponseWriter, req *http.Request) {
		coding := req.Header.Get("X-Coding")
		contentType := req.Header.Get("X-Type")
		w.Header().Set("Content-Encoding", coding)
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, compress(coding, bodies[contentType]))
	}, "--max-frame-size", "64KiB")

	for _, coding := range []string{"gzip", "br", "deflate", "DEFLATE", "zstd", "lzw"} {
		for contentType, body := range bodies {
			// Each call is for another tool, so that they make no loop.
			request := compress("gzip", strings.Replace(callRead, "read", coding+contentType, 1))
			resp := s.do("POST", "/mcp", request, "Content-Encoding: gzip", "X-Coding: "+coding, "X-Type: "+contentType)
			require.Equal(t, compress(coding, body), resp.body)
		}
	}

	report := s.stop()
	require.Equal(t, `[18,0]`, report.Get("[totals.tool_calls,totals.unanswered]").Raw)
	require.Equal(t, `[3]`, report.Get(`findings.#(message%"*not decoded*lzw*")#.count|@ugly`).Raw)
	require.Empty(t, report.Get(`findings.#(severity!="info")#`).Array())
	require.Equal(t, 10, strings.Count(s.recording(), `"message":`+reply(1)))
	require.Less(t, len(s.recording()), 1<<20)
}

func TestHTTPLargeRequestsAndEarlyRefusals(t *testing.T) {
	s := serve(t, "/mcp", func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") == "" {
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if n, _ := io.Copy(io.Discard, req.Body); n > 3<<20 {
			_, _ = io.WriteString(w, reply(1))
		}
	})
	require.Equal(t, 401, s.do("POST", "/mcp", callRead).status)

	large := strings.Replace(callRead, `"read"`, `"write","arguments":{"a":"`+strings.Repeat("x", 3<<20)+`"}`, 1)
	ofUnknownLength := io.MultiReader(strings.NewReader(large))
	resp := s.open("POST", "/mcp", ofUnknownLength, "Authorization: Bearer a")
	_, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	require.Equal(t, `[2,1,["auth.login"]]`, summary(s.stop()))
	require.Contains(t, s.Errors(), "[INFO] auth.login: read was sent without a token")
}

func TestHTTPRedirects(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the shim followed a redirect")
	}))
	defer other.Close()
	s := serve(t, "/mcp", func(w http.ResponseWriter, req *http.Request) {
		switch {
		case req.URL.RawQuery == "away":
			http.Redirect(w, req, other.URL, http.StatusTemporaryRedirect)
		case req.URL.Path == "/mcp":
			http.Redirect(w, req, "http://"+req.Host+"/mcp/", http.StatusTemporaryRedirect)
		default:
			_, _ = io.WriteString(w, reply(1))
		}
	})
	require.Equal(t, reply(1), s.do("POST", "/mcp", callRead).body)

	s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	require.Equal(t, other.URL, s.do("POST", "/mcp?away", callRead).header.Get("Location"))
	require.Equal(t, `[1,0,["capture.bypassed"]]`, summary(s.stop()))
}

func TestHTTPKeepsWebPagesAway(t *testing.T) {
	s := serve(t, "/mcp", func(http.ResponseWriter, *http.Request) {}, "--allow-host", "mine.test")
	for header, status := range map[string]int{
		"Host: other.test":              403,
		"Origin: https://other.test":    403,
		"Origin: null":                  403,
		"Host: mine.test:1":             200,
		"Host: localhost":               200,
		"Origin: https://mine.test":     200,
		"Origin: http://localhost:6274": 200,
	} {
		got := s.do("GET", "/mcp", "", header)
		require.Equal(t, status, got.status, header)
		require.Equal(t, status == 403, strings.Contains(got.body, "--allow-host"))
	}
}

func TestHTTPUnreachableAndBrokenServers(t *testing.T) {
	s := serve(t, "/mcp?key=SECRETSECRET", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":1,"res`)
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	resp := s.open("POST", "/mcp", strings.NewReader(callRead))
	_, err := io.ReadAll(resp.Body)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.NoError(t, resp.Body.Close())

	s.upstream.Close()
	got := s.do("POST", "/mcp", callRead)
	require.Equal(t, 502, got.status)
	require.Equal(t, `[2,2,["call.error","wire.unreachable"]]`, summary(s.stop()))
	require.NotContains(t, got.body+s.Errors()+s.recording(), "SECRET")
}

func TestHTTPRecordsNoCredential(t *testing.T) {
	jwt := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." +
		base64.RawURLEncoding.EncodeToString([]byte(`{"sub":"SECRET@a.test","scp":["read"],"aud":"api"}`)) + "." +
		"SECRET0123456789abcdef"

	// The server says back every secret that it is sent.
	s := serve(t, "/s/SECRET1a2b3c4d5e6f7g8h9i0j/mcp?tenant=SECRETtenant", func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		said := fmt.Sprint(req.URL, req.Header["Authorization"], req.Header["Cookie"],
			req.Header["X-Api-Key"], req.Header["Mcp-Session-Id"])
		if req.URL.Path == "/token" {
			_, _ = io.WriteString(w, `{"access_token":"SECRETissued"}`+string(body))
			return
		}
		w.Header().Set("Set-Cookie", "a=SECRETcookie")
		w.Header().Set("Mcp-Session-Id", "SECRETsession")
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(
			`Bearer error="insufficient_scope", scope="api_key:write", error_description=%q, nonce="SECRETnonce"`, said))
		http.Error(w, said, http.StatusForbidden)
	})
	for _, header := range []string{
		"Authorization: Bearer " + jwt,
		"Authorization: SECRETraw",
		"Authorization: SECRETfirst SECRETsecond",
		"Cookie: a=SECRETcookie",
		"X-API-Key: SECRETkey",
		"Mcp-Session-Id: SECRETsession",
		"DPoP: SECRETproof",
		"X-Unknown: SECRETother",
	} {
		got := s.do("POST", "/?access_token=SECRET%2Fquery", callRead, header)
		require.Contains(t, got.body, "SECRET", "the client gets it all")
	}
	s.do("POST", "/token", "code=SECRETcode", "Content-Type: application/x-www-form-urlencoded")
	s.do("POST", "/token", `{"refresh_token":"SECRETrefresh"}`,
		"Accept: application/json, text/event-stream", "Mcp-Session-Id: a")
	s.do("GET", "/token", "", "Accept: application/json, text/event-stream")
	s.do("GET", "/authorize?state=SECRETstate", "")

	report := s.stop()
	require.Contains(t, report.Get("findings.0.message").Str, "read needs api_key:write; the token has read.")
	for _, text := range []string{
		s.recording(),
		s.Errors(),
		report.Raw,
		mcpotel("export", "--format", "otlp", s.out),
		mcpotel("show", "--frames", "-v", s.out),
	} {
		require.Contains(t, text, "api_key:write")
		require.NotContains(t, text, "SECRET")
		require.NotContains(t, text, jwt[:40])
	}
}

func TestHTTPEndpointsStayInsideTheProxy(t *testing.T) {
	opening := func(endpoint string) string { return ": hi\r\n\r\nevent: endpoint\r\ndata: " + endpoint + "\r\n\r\n" }
	s := serve(t, "/v1/sse", func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		endpoint := strings.Replace(req.Header.Get("X-Endpoint"), "SELF", req.Host, 1)
		for _, b := range []byte(opening(endpoint)) {
			_, _ = w.Write([]byte{b})
			w.(http.Flusher).Flush()
		}
	})

	for _, test := range []struct{ path, announced, want string }{
		{path: "/v1/sse", announced: "http://SELF/in?id=SECRET1", want: s.url + "/in?id=SECRET1"},
		{path: "/v1/sse", announced: "in?id=SECRET2", want: "in?id=SECRET2"},
		{path: "/", announced: "in?id=SECRET3", want: s.url + "/v1/in?id=SECRET3"},
		{path: "/", announced: "https://other.test/in", want: "https://other.test/in"},
	} {
		require.Equal(t, opening(test.want), s.do("GET", test.path, "", "X-Endpoint: "+test.announced).body)
	}
	require.Equal(t, `[0,0,["capture.bypassed"]]`, summary(s.stop()))
	require.NotContains(t, s.recording(), "SECRET")
}

// runAgent connects a client of the Go SDK, and makes the same call some times.
func runAgent(t *testing.T, name string, transport mcp.Transport, calls int) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: name}, nil).Connect(t.Context(), transport, nil)
	if !assert.NoError(t, err) {
		return
	}
	for range calls {
		if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "same"}); err != nil {
			t.Error(err)
		}
	}
	assert.NoError(t, session.Close())
}

func TestHTTPManyRealClientsAtOnce(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
	doNothing := func(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{}, nil, nil
	}
	mcp.AddTool(server, &mcp.Tool{Name: "same"}, doNothing)
	getServer := func(*http.Request) *mcp.Server { return server }

	for name, handler := range map[string]http.Handler{
		"sessions":  mcp.NewStreamableHTTPHandler(getServer, nil),
		"json":      mcp.NewStreamableHTTPHandler(getServer, &mcp.StreamableHTTPOptions{JSONResponse: true}),
		"stateless": mcp.NewStreamableHTTPHandler(getServer, &mcp.StreamableHTTPOptions{Stateless: true}),
		"sse":       mcp.NewSSEHandler(getServer, nil),
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, "/mcp", handler.ServeHTTP)
			newTransport := func() mcp.Transport {
				if name == "sse" {
					return &mcp.SSEClientTransport{Endpoint: s.url + "/mcp"}
				}
				return &mcp.StreamableClientTransport{Endpoint: s.url + "/mcp"}
			}

			// Three equal calls make a loop, so only agent7 is in one.
			var agents sync.WaitGroup
			for i := range 7 {
				agents.Go(func() { runAgent(t, fmt.Sprint("agent", i), newTransport(), 2) })
			}
			agents.Go(func() { runAgent(t, "agent7", newTransport(), 3) })
			agents.Wait()

			report := s.stop()
			require.Equal(t, `[17,0,["loop.repeat"]]`, summary(report), report.Get("findings").Raw)
			require.Equal(t, int64(8), report.Get("totals.runs").Int(), report.Get("runs").Raw)
			require.Equal(t, report.Get(`runs.#(client=="agent7").id`).Str, report.Get("findings.0.run").Str)
		})
	}
}
