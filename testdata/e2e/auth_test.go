package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// logIn is the SDK's own flow, with a user who agrees at once.
func logIn(t *testing.T, web *http.Client) auth.OAuthHandler {
	browser := &http.Client{Transport: web.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		Client:                          web,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{RedirectURIs: []string{"http://127.0.0.1/back"}}},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			resp, err := browser.Get(args.URL)
			if err != nil {
				return nil, err
			}
			defer resp.Body.Close()
			back, err := resp.Location()
			if err != nil {
				return nil, err
			}
			return &auth.AuthorizationResult{Code: back.Query().Get("code"), State: back.Query().Get("state")}, nil
		},
	})
	require.NoError(t, err)
	return handler
}

func TestALoginWorksThroughTheHTTPSProxyAndEachVerdictReachesJaeger(t *testing.T) {
	sessions := testkit.Home(t)
	j, e := newJaeger(t).start(), newEstate(t)
	c := startCollector(t, otelcol, jaegerConfig, j.otlp)
	shim, address := testkit.StartHTTPShim(t, mcpotel, "--https-proxy", "--target", e.endpoint, "--target-ca", e.pem, "--label", "pantry", "--run", "auth", "--collector", c.address)
	authorities, err := filepath.Glob(filepath.Join(sessions, "..", "authorities", "*", "ca.pem"))
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM([]byte(testkit.Read(authorities[0])+testkit.Read(e.pem))))
	// Go ignores HTTPS_PROXY for loopback.
	proxied := &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: address}), TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	connect := func(name string, transport *mcp.StreamableClientTransport) (*mcp.ClientSession, error) {
		return mcp.NewClient(&mcp.Implementation{Name: name}, nil).Connect(t.Context(), transport, nil)
	}

	web := &http.Client{Transport: proxied}
	session, err := connect("honest", &mcp.StreamableClientTransport{Endpoint: e.endpoint, HTTPClient: web, OAuthHandler: logIn(t, web)})
	require.NoError(t, err)
	for _, tool := range []string{"list_jars", "add_jar"} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool})
		require.NoError(t, err)
		require.Equal(t, tool+" is done", result.Content[0].(*mcp.TextContent).Text)
	}
	require.NoError(t, session.Close())
	testkit.Wait(t, "the step-up on the terminal", func() bool { return strings.Contains(shim.Errors(), "step-up succeeded") })
	require.Equal(t, `[["auth.login","info"],["auth.scope","info"]]`, gjson.Get(output(t, mcpotel, "analyze", "--json"), "findings.#.[rule,severity]").Raw)

	// Each of these connects with a good token, and then calls a tool with a bad one.
	with := func(claims jwt.MapClaims) func(*http.Request) {
		token := e.mint(claims)
		return func(req *http.Request) { req.Header.Set("Authorization", "Bearer "+token) }
	}
	good, hour := with(nil), time.Now().Add(time.Hour).Unix()
	faults := map[string]struct {
		tool  string
		times int
		spoil func(*http.Request)
	}{
		"auth.expired":       {"list_jars", 1, with(jwt.MapClaims{"exp": hour - 7200})},
		"auth.not_yet_valid": {"list_jars", 1, with(jwt.MapClaims{"nbf": hour - 60})},
		"auth.audience":      {"list_jars", 1, with(jwt.MapClaims{"aud": "https://other.test"})},
		"auth.scope":         {"add_jar", 1, good},
		"auth.scope_lost":    {"list_jars", 1, with(jwt.MapClaims{"scope": "jars:write"})},
		"auth.retry_loop":    {"add_jar", 3, good},
		"auth.forbidden":     {"blocked", 1, good},
		"auth.invalid_token": {"list_jars", 1, func(req *http.Request) { req.Header.Set("Authorization", "Bearer "+e.secret("an-opaque-token")) }},
		"auth.token_in_url":  {"list_jars", 1, func(req *http.Request) { req.URL.RawQuery = "access_token=" + e.mint(nil) }},

		"auth.challenge_malformed": {"garbled", 1, good},
		"auth.challenge_missing":   {"mute", 1, func(*http.Request) {}},
	}
	for rule, fault := range faults {
		session, err := connect(rule, &mcp.StreamableClientTransport{Endpoint: e.endpoint, HTTPClient: &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
			if req = req.Clone(req.Context()); req.Header.Get("Mcp-Name") == "" {
				good(req)
			} else {
				fault.spoil(req)
			}
			return proxied.RoundTrip(req)
		})}})
		require.NoError(t, err)
		for range fault.times {
			_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: fault.tool})
			require.Error(t, err, rule)
		}
		_ = session.Close() // it may report the refusal again
	}
	e.mu.Lock()
	e.claimed = "https://other.test/mcp"
	e.mu.Unlock()
	_, err = connect("misled", &mcp.StreamableClientTransport{Endpoint: e.endpoint, HTTPClient: web, OAuthHandler: logIn(t, web)})
	require.Error(t, err)

	var tr trace
	for rule := range faults {
		tr = j.search("pantry", "mcpotel.finding.rule", rule)
		require.Contains(t, shim.Errors(), rule+":")
	}
	tr = append(tr, j.search("pantry", "mcpotel.finding.rule", "auth.resource_mismatch")...)
	require.NoError(t, shim.Process.Signal(os.Interrupt))
	require.Equal(t, "exit status 0", shim.Status())
	c.requireCopies(t, sessions)

	report, _ := exec.Command(mcpotel, "analyze", "--json").CombinedOutput()
	everything := testkit.ReadAll(sessions)[0] + shim.Errors() + c.Errors() + string(report) + output(t, mcpotel, "show", "--auth") + output(t, mcpotel, "show", "--frames", "-v")
	for _, s := range tr {
		everything += s.raw.Raw
	}
	require.Greater(t, len(e.secrets), 15)
	for _, secret := range e.secrets {
		require.NotContains(t, everything, secret)
	}
}

func TestExecLetsATypeScriptClientLogIn(t *testing.T) {
	testkit.Home(t)
	e := newEstate(t)
	for name, value := range map[string]string{"NODE_EXTRA_CA_CERTS": e.pem, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}
	require.Contains(t, output(t, mcpotel, "proxy", "--https-proxy", "--listen", "0", "--target", e.endpoint, "--target-ca", e.pem, "--exec", "--", "node", "login-client.js", e.endpoint), "list_jars is done")
	require.Equal(t, `[1,"ts-agent",1,[["auth.login","info"]]]`,
		gjson.Get(output(t, mcpotel, "analyze", "--json"), "[totals.runs,runs.0.client,totals.tool_calls,findings.#.[rule,severity]]").Raw)
}
