package client

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// serveHTTP runs a handler on loopback for the length of a test.
func serveHTTP(t *testing.T, handler http.Handler, headers http.Header) Dialer {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return URL(server.URL+"/mcp", headers)
}

func TestResponsesWithoutAResult(t *testing.T) {
	const rpcError = `{"jsonrpc":"2.0","id":"mcpotel-1","error":{"code":-32602}}`
	for name, test := range map[string]struct {
		status                       int
		contentType, challenge, body string
		// err is empty where the body is taken as the reply.
		err string
	}{
		"an error with a reply": {status: 400, body: rpcError},
		"an error without one":  {status: 500, body: "oops", err: "HTTP 500 Internal Server Error: oops"},
		"an empty error":        {status: 502, err: "HTTP 502 Bad Gateway"},
		"a challenge":           {status: 401, challenge: "Bearer", body: rpcError, err: "HTTP 401 Unauthorized: Bearer"},
		"the token said back": {
			status: 403, body: "bad Bearer dummy-token",
			err: "HTTP 403 Forbidden: bad Bearer [redacted]",
		},
		"a login page": {status: 200, body: "<html>", err: "HTTP 200 held no answer: <html>"},
		"a stream that just ends": {
			status: 200, contentType: eventStreamType, body: ": hello\n\n",
			err: "the server closed the stream without an answer",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dial := serveHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", cmp.Or(test.contentType, "text/plain"))
				w.Header().Set("Www-Authenticate", test.challenge)
				w.WriteHeader(test.status)
				_, _ = io.WriteString(w, test.body)
			}), http.Header{"Authorization": {"Bearer dummy-token"}})
			c := connect(t, Options{Dial: dial, Revision: mcp.Modern})

			outcome, err := send(t, c, "tools/list", "")
			if test.err == "" {
				require.NoError(t, err)
				require.Equal(t, test.body, outcome.Replies[0].Raw)
			} else {
				require.EqualError(t, err, test.err)
			}
			require.NoError(t, c.Gone(), "the next request may do better")
		})
	}
}

func TestARefusedProbeIsNotFollowedByInitialize(t *testing.T) {
	var requests atomic.Int32
	dial := serveHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	}), nil)

	require.EqualError(t, connect(t, Options{Dial: dial}).Handshake(t.Context()), "HTTP 401 Unauthorized")
	require.EqualValues(t, 1, requests.Load())
}

func TestNothingGoesToAnotherOrigin(t *testing.T) {
	var strayed atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	defer other.Close()

	for name, test := range map[string]struct {
		handler http.HandlerFunc
		status  int
	}{
		"by a redirect": {
			handler: http.RedirectHandler(other.URL, http.StatusTemporaryRedirect).ServeHTTP,
			status:  http.StatusTemporaryRedirect,
		},
		"by an endpoint event": {
			handler: func(w http.ResponseWriter, req *http.Request) {
				if req.Method == http.MethodPost {
					w.WriteHeader(http.StatusMethodNotAllowed)
					return
				}
				w.Header().Set("Content-Type", eventStreamType)
				fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other.URL)
				_ = http.NewResponseController(w).Flush()
				<-req.Context().Done()
			},
			status: http.StatusMethodNotAllowed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := connect(t, Options{Dial: serveHTTP(t, test.handler, nil), Revision: mcp.Rev2511})

			var refusal *HTTPError
			require.ErrorAs(t, c.Handshake(t.Context()), &refusal)
			require.Equal(t, test.status, refusal.Status)
			require.False(t, strayed.Load())
		})
	}
}

func TestAStreamIsResumedAndTheSessionEnded(t *testing.T) {
	requests := make(chan string, 3)
	dial := serveHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		requests <- fmt.Sprintf("%s session=%s after=%s",
			req.Method, req.Header.Get(sessionHeader), req.Header.Get("Last-Event-Id"))
		w.Header().Set(sessionHeader, "s")
		w.Header().Set("Content-Type", eventStreamType)
		switch req.Method {
		case http.MethodPost:
			fmt.Fprint(w, "id: e1\ndata:\n\n")
		case http.MethodGet:
			fmt.Fprint(w, `data: {"jsonrpc":"2.0","id":"mcpotel-1","result":{"n":1}}`+"\n\n")
		}
	}), nil)
	c := connect(t, Options{Dial: dial})

	outcome, err := send(t, c, "initialize", "{}")
	require.NoError(t, err)
	require.Equal(t, `{"n":1}`, outcome.Replies[0].Result.Raw)
	c.Close()

	require.Equal(t, "POST session= after=", <-requests)
	require.Equal(t, "GET session=s after=e1", <-requests)
	require.Equal(t, "DELETE session=s after=", <-requests)
}
