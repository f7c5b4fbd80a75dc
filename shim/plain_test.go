//go:build unix

package shim_test

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// proxyForModel starts a plain server, and an HTTPS proxy for another, through which the client reaches it.
func proxyForModel(t *testing.T, handler http.HandlerFunc) *httpShim {
	model := httptest.NewServer(handler)
	t.Cleanup(model.Close)
	s := startHTTPShim(t, "https://mcp.test/mcp", "--https-proxy")
	s.useAsProxy(model.URL)
	return s
}

func TestPlainRequestPassesUnchangedAndUnrecorded(t *testing.T) {
	s := proxyForModel(t, func(w http.ResponseWriter, req *http.Request) {
		assert.Equal(t, "/v1/a%2Fb?x=1;y", req.RequestURI)
		assert.Equal(t, "KEY", req.Header.Get("X-Api-Key"))
		assert.Equal(t, "10.0.0.1", req.Header.Get("X-Forwarded-For"))
		w.Header()["Content-Type"] = nil
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = io.Copy(w, req.Body)
	})

	resp := s.do("POST", "/v1/a%2Fb?x=1;y", callRead, "X-Api-Key: KEY", "X-Forwarded-For: 10.0.0.1")
	require.Equal(t, http.StatusTooManyRequests, resp.status)
	require.Equal(t, callRead, resp.body)
	require.Empty(t, resp.header["Content-Type"])
	require.Equal(t, `[0,0,[]]`, summary(s.stop()))
	require.NotContains(t, s.recording(), "/v1")
}

func TestPlainResponseStreams(t *testing.T) {
	s := proxyForModel(t, func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.WriteString(w, "first\n")
		_ = http.NewResponseController(w).Flush()
		<-req.Context().Done()
	})

	resp := s.open("GET", "/", nil)
	defer resp.Body.Close()
	line, err := bufio.NewReader(resp.Body).ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, "first\n", line)
}

func TestPlainRequestMayUpgrade(t *testing.T) {
	s := proxyForModel(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if assert.NoError(t, err) {
			defer conn.Close()
			_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
			_, _ = io.Copy(conn, conn)
		}
	})

	resp := s.open("GET", "/", nil, "Connection: Upgrade", "Upgrade: websocket")
	defer resp.Body.Close()
	require.Equal(t, http.StatusSwitchingProtocols, resp.StatusCode)
	_, err := io.WriteString(resp.Body.(io.Writer), "echo\n")
	require.NoError(t, err)
	line, err := bufio.NewReader(resp.Body).ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, "echo\n", line)
}

func TestForwardProxyIsNoServerItself(t *testing.T) {
	s := startHTTPShim(t, "https://mcp.test/mcp", "--https-proxy")
	require.Equal(t, http.StatusMethodNotAllowed, s.do("POST", "/mcp", callRead).status)
}

func TestOtherTrafficThatCannotBeDeliveredFails(t *testing.T) {
	down := "http://" + testkit.FreeAddress(t)
	r := startRecord(t, map[string]string{"down": down + "/mcp"})

	for _, address := range []string{"http://" + testkit.FreeAddress(t), down + "/health"} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		require.NoError(t, err)
		_, err = r.client.Do(req) //nolint:bodyclose // there is no response
		require.ErrorIs(t, err, io.EOF, address)
	}
	require.Equal(t, http.StatusBadGateway, r.do("POST", down+"/mcp", callRead).status)
	require.Equal(t, `["down"]`, r.end())
}

func TestAnotherHostHeaderPassesInATunnel(t *testing.T) {
	server, ca := startTLSServer(t, func(w http.ResponseWriter, req *http.Request) {
		assert.Equal(t, "virtual.test", req.Host)
		answer(w, req)
	})
	r := startRecord(t, map[string]string{"far": server.URL + "/mcp"}, "NODE_EXTRA_CA_CERTS="+ca)

	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/mcp", strings.NewReader(callRead))
	require.NoError(t, err)
	req.Host = "virtual.test"
	resp, err := r.client.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	require.Equal(t, http.StatusOK, resp.StatusCode)
	require.Equal(t, `["far"]`, r.end())
}
