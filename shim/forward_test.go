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

// useAsProxy has the client trust what the shim printed, and nothing else.
func (w *web) useAsProxy(target string) {
	settings := map[string]string{}
	for settings["NODE_EXTRA_CA_CERTS"] == "" {
		name, value, _ := strings.Cut(strings.TrimPrefix(w.Line(), "export "), "=")
		settings[name] = strings.Trim(value, "'")
	}
	proxy, err := url.Parse(settings["HTTPS_PROXY"])
	require.NoError(w.t, err)
	w.url, w.client = target, &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: trusting(settings["NODE_EXTRA_CA_CERTS"]), ForceAttemptHTTP2: true}}
}

func TestForwardProxyRecordsOnlyTheEndpointAndMetadata(t *testing.T) {
	handler := func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.WriteString(w, map[string]string{"/mcp": reply(1), "/token": "SECRET", "/.well-known/x": `{"issuer":"me"}`}[req.URL.Path])
	}
	upstream, ca := serveTLS(t, handler)
	w := front(t, upstream, upstream.URL+"/mcp", "--https-proxy", "--target-ca", ca)
	w.useAsProxy(upstream.URL)
	require.Equal(t, reply(1), w.do("POST", "/mcp", callRead).body)
	require.Equal(t, "SECRET", w.do("POST", "/token", callRead).body)
	require.Equal(t, 200, w.do("GET", "/.well-known/x", "").status)
	require.Equal(t, 421, w.do("GET", "/mcp", "", "Host: other.test").status)

	// Another server shows its own certificate, so it was not opened.
	other, otherCA := serveTLS(t, handler)
	w.url = other.URL
	w.client.Transport.(*http.Transport).TLSClientConfig = trusting(otherCA)
	require.Equal(t, reply(1), w.do("POST", "/mcp", callRead).body)

	require.Equal(t, `[1,0,[]]`, summary(w.stop()))
	require.Contains(t, testkit.Read(w.out), `{"issuer":"me"}`)
	require.NotContains(t, testkit.Read(w.out), "/token")
}

func TestForwardProxyGoesThroughAnExistingOne(t *testing.T) {
	upstream, ca := serveTLS(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply(1)) })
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
	for name, value := range map[string]string{"HTTPS_PROXY": "http://u:p@" + existing.Listener.Addr().String(), "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}
	w := front(t, upstream, "https://mcp.test/mcp", "--https-proxy", "--target-ca", ca)
	w.useAsProxy("https://mcp.test")
	require.Equal(t, reply(1), w.do("POST", "/mcp", callRead).body)
	require.Equal(t, "mcp.test:443 Basic dTpw", <-asked)

	w.url = "https://mcp.test:8443"
	w.client.Transport.(*http.Transport).TLSClientConfig = trusting(ca)
	require.Equal(t, reply(1), w.do("POST", "/mcp", callRead).body)
	require.Equal(t, "mcp.test:8443 Basic dTpw", <-asked)
	require.Equal(t, `[1,0,[]]`, summary(w.stop()))
}

func TestExecGivesTheClientItsSettingsAndEndsAsItDoes(t *testing.T) {
	sessions := testkit.Home(t)
	p := testkit.Start(t, exec.Command("mcpotel", "proxy", "--https-proxy", "--listen", "0", "--target", "https://a.test/mcp", "--target", "https://b.test/mcp",
		"--exec", "--", "sh", "-c", `read x; echo "$x $HTTPS_PROXY"; tail -n 1 "$NODE_EXTRA_CA_CERTS"; exit 7`))
	p.Send("hello")
	require.Regexp(t, `^hello http://127.0.0.1:\d+$`, p.Line())
	require.Equal(t, "-----END CERTIFICATE-----", p.Line())
	require.Equal(t, "exit status 7", p.Status())
	require.Len(t, testkit.ReadAll(sessions), 2)
	require.Contains(t, mcpotel("analyze", "--ignore-rule", "capture.empty"), "No findings.")
}
