package shim

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHowMuchOfARequestIsCaptured(t *testing.T) {
	const message = `{"jsonrpc":"2.0"}`
	form := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	upload := http.Header{"Content-Type": {"multipart/form-data"}}
	stream := http.Header{"Accept": {eventStream}}

	for name, test := range map[string]struct {
		path, body string
		header     http.Header
		// A forward proxy captures nothing unless the test says so.
		reverse, forward capture
	}{
		"the endpoint":        {path: "/mcp", body: "anything", reverse: captureMessages, forward: captureMessages},
		"a message from curl": {path: "/mcp", body: message, header: form, reverse: captureMessages, forward: captureMessages},
		"a form":              {path: "/mcp", body: "code=1", header: form, reverse: captureHeads},
		"an upload":           {path: "/mcp", body: message, header: upload, reverse: captureHeads},
		"metadata":            {path: "/.well-known/x", reverse: captureMetadata, forward: captureMetadata},
		"a message elsewhere": {path: "/other", body: message, reverse: captureMessages},
		"a stream elsewhere":  {path: "/other", header: stream, reverse: captureStream},
		"OAuth, as MCP would": {path: "/token", body: `{"code":1}`, header: stream, reverse: captureHeads},
	} {
		t.Run(name, func(t *testing.T) {
			newExchange := func() *exchange {
				req := httptest.NewRequest(http.MethodPost, "https://mcp.test"+test.path, strings.NewReader(test.body))
				req.Header = test.header
				x := &exchange{target: newTestTarget(t, "https://mcp.test/mcp"), req: req, upstream: req.URL}
				x.recorder = &wire{t: t}
				return x
			}

			forward := newExchange()
			forward.recordRequest()
			require.Equal(t, test.forward, forward.capture)

			reverse := newExchange()
			reverse.dialled = mustParse(t, "http://localhost:4321"+test.path)
			reverse.recordRequest()
			require.Equal(t, test.reverse, reverse.capture)
		})
	}
}

func TestWhichResponseBodiesAreCaptured(t *testing.T) {
	stream := http.Header{"Content-Type": {"Text/Event-Stream; charset=utf-8"}}
	for name, test := range map[string]struct {
		capture capture
		resp    http.Response
		want    bool
	}{
		"an error":      {capture: captureMessages, resp: http.Response{StatusCode: 500, ContentLength: 9}, want: true},
		"an empty one":  {capture: captureMessages, resp: http.Response{StatusCode: 202}},
		"a redirect":    {capture: captureMessages, resp: http.Response{StatusCode: 307, ContentLength: 9}},
		"OAuth":         {capture: captureHeads, resp: http.Response{StatusCode: 200, ContentLength: 9}},
		"not a stream":  {capture: captureStream, resp: http.Response{StatusCode: 200, ContentLength: 9}},
		"a real stream": {capture: captureStream, resp: http.Response{ContentLength: -1, Header: stream}, want: true},
	} {
		require.Equal(t, test.want, test.capture.includesBodyOf(&test.resp), name)
	}
}
