//go:build unix

package shim_test

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func trusting(path string) *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(testkit.Read(path)))
	return &tls.Config{RootCAs: roots}
}

// useAsProxy reads the settings that the shim printed. The client then dials target through it,
// and trusts nothing but the shim's authority.
func (s *httpShim) useAsProxy(target string) {
	settings := map[string]string{}
	for settings["NODE_EXTRA_CA_CERTS"] == "" {
		name, value, _ := strings.Cut(strings.TrimPrefix(s.Line(), "export "), "=")
		settings[name] = strings.Trim(value, "'")
	}
	proxyURL, err := url.Parse(settings["HTTPS_PROXY"])
	require.NoError(s.t, err)

	s.url = target
	s.client = &http.Client{Transport: &http.Transport{
		Proxy:             http.ProxyURL(proxyURL),
		TLSClientConfig:   trusting(settings["NODE_EXTRA_CA_CERTS"]),
		ForceAttemptHTTP2: true,
	}}
}

func TestForwardProxyRecordsOnlyTheEndpointAndMetadata(t *testing.T) {
	bodies := map[string]string{"/mcp": reply(1), "/token": "SECRET", "/.well-known/x": `{"issuer":"me"}`}
	handler := func(w http.ResponseWriter, req *http.Request) { _, _ = io.WriteString(w, bodies[req.URL.Path]) }
	upstream, ca := startTLSServer(t, handler)
	s := startHTTPShim(t, upstream.URL+"/mcp", "--https-proxy", "--target-ca", ca)
	s.useAsProxy(upstream.URL)
	require.Equal(t, reply(1), s.do("POST", "/mcp", callRead).body)
	require.Equal(t, "SECRET", s.do("POST", "/token", callRead).body)
	require.Equal(t, 200, s.do("GET", "/.well-known/x", "").status)

	// Another server shows its own certificate, so its tunnel was not intercepted.
	other, otherCA := startTLSServer(t, handler)
	s.url = other.URL
	s.client.Transport.(*http.Transport).TLSClientConfig = trusting(otherCA)
	require.Equal(t, reply(1), s.do("POST", "/mcp", callRead).body)

	require.Equal(t, `[1,0,[]]`, summary(s.stop()))
	require.Contains(t, s.recording(), `{"issuer":"me"}`)
	require.NotContains(t, s.recording(), "/token")
}

func TestForwardProxyGoesThroughAnExistingOne(t *testing.T) {
	upstream, ca := startTLSServer(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, reply(1))
	})

	// Only this proxy knows where the made-up hosts are.
	asked := make(chan string, 2)
	existing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		asked <- req.Host + " " + req.Header.Get("Proxy-Authorization")
		server, err := net.Dial("tcp", upstream.Listener.Addr().String())
		client, _, hijackErr := http.NewResponseController(w).Hijack()
		if assert.NoError(t, err) && assert.NoError(t, hijackErr) {
			defer server.Close()
			_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(server, client)
		}
	}))
	defer existing.Close()
	t.Setenv("HTTPS_PROXY", "http://u:p@"+existing.Listener.Addr().String())
	t.Setenv("NO_PROXY", "")
	t.Setenv("no_proxy", "")

	s := startHTTPShim(t, "https://mcp.test/mcp", "--https-proxy", "--target-ca", ca)
	s.useAsProxy("https://mcp.test")
	require.Equal(t, reply(1), s.do("POST", "/mcp", callRead).body)
	require.Equal(t, "mcp.test:443 Basic dTpw", <-asked)

	s.url = "https://mcp.test:8443"
	s.client.Transport.(*http.Transport).TLSClientConfig = trusting(ca)
	require.Equal(t, reply(1), s.do("POST", "/mcp", callRead).body)
	require.Equal(t, "mcp.test:8443 Basic dTpw", <-asked)
	require.Equal(t, `[1,0,[]]`, summary(s.stop()))
}

func TestExecGivesTheClientItsSettingsAndEndsAsItDoes(t *testing.T) {
	sessions := testkit.Home(t)
	p := testkit.Start(t, exec.Command("mcpotel", "proxy", "--https-proxy", "--listen", "0",
		"--target", "https://a.test/mcp", "--target", "https://b.test/mcp",
		"--exec", "--", "sh", "-c", `read x; echo "$x $HTTPS_PROXY"; tail -n 1 "$NODE_EXTRA_CA_CERTS"; exit 7`))
	p.Send("hello")
	require.Regexp(t, `^hello http://127.0.0.1:\d+$`, p.Line())
	require.Equal(t, "-----END CERTIFICATE-----", p.Line())
	require.Equal(t, "exit status 7", p.Status())
	require.Len(t, testkit.ReadAll(sessions), 2)
	require.Contains(t, mcpotel("analyze", "--ignore-rule", "capture.empty"), "No findings.")
}
