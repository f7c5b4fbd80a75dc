package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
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

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/testdata/e2e/stack"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// logIn is the SDK's own flow, with a user who agrees at once.
func logIn(t *testing.T, web *http.Client) auth.OAuthHandler {
	browser := &http.Client{
		Transport:     web.Transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	registration := &oauthex.ClientRegistrationMetadata{RedirectURIs: []string{"http://127.0.0.1/back"}}
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		Client:                          web,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: registration},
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

// throughProxy is a transport that goes through the shim, and trusts its authority.
func throughProxy(t *testing.T, site *oauthSite, sessions, shimAddress string) *http.Transport {
	authorities, err := filepath.Glob(filepath.Join(sessions, "..", "authorities", "*", "ca.pem"))
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM([]byte(testkit.Read(authorities[0])+testkit.Read(site.pem))))
	return &http.Transport{
		Proxy:             http.ProxyURL(&url.URL{Scheme: "http", Host: shimAddress}), // Go ignores HTTPS_PROXY for loopback
		TLSClientConfig:   &tls.Config{RootCAs: roots},
		ForceAttemptHTTP2: true,
	}
}

// connect opens a session. Without a handler, the client cannot log in.
func (e *oauthSite) connect(name string, web *http.Client, handler auth.OAuthHandler) (*mcp.ClientSession, error) {
	transport := &mcp.StreamableClientTransport{Endpoint: e.endpoint, HTTPClient: web, OAuthHandler: handler}
	return mcp.NewClient(&mcp.Implementation{Name: name}, nil).Connect(e.t.Context(), transport, nil)
}

// bearer signs requests with a token whose claims differ from the usual ones.
func (e *oauthSite) bearer(changes jwt.MapClaims) func(*http.Request) {
	token := e.mint(changes)
	return func(req *http.Request) { req.Header.Set("Authorization", "Bearer "+token) }
}

// authFault is a client that connects with a good token, and then calls a tool in a way that is refused.
type authFault struct {
	tool  string
	times int
	sign  func(*http.Request)
}

// authFaults has one for each rule that it should raise.
func authFaults(e *oauthSite, good func(*http.Request)) map[string]authFault {
	inAnHour := time.Now().Add(time.Hour).Unix()
	opaque := func(req *http.Request) { req.Header.Set("Authorization", "Bearer "+e.secret("an-opaque-token")) }
	inURL := func(req *http.Request) { req.URL.RawQuery = "access_token=" + e.mint(nil) }
	return map[string]authFault{
		"auth.expired":             {"list_jars", 1, e.bearer(jwt.MapClaims{"exp": inAnHour - 7200})},
		"auth.not_yet_valid":       {"list_jars", 1, e.bearer(jwt.MapClaims{"nbf": inAnHour - 60})},
		"auth.audience":            {"list_jars", 1, e.bearer(jwt.MapClaims{"aud": "https://other.test"})},
		"auth.scope":               {"add_jar", 1, good},
		"auth.scope_lost":          {"list_jars", 1, e.bearer(jwt.MapClaims{"scope": "jars:write"})},
		"auth.retry_loop":          {"add_jar", 3, good},
		"auth.forbidden":           {"blocked", 1, good},
		"auth.invalid_token":       {"list_jars", 1, opaque},
		"auth.token_in_url":        {"list_jars", 1, inURL},
		"auth.challenge_malformed": {"garbled", 1, good},
		"auth.challenge_missing":   {"mute", 1, func(*http.Request) {}},
	}
}

func (f authFault) commit(e *oauthSite, name string, good func(*http.Request), proxied http.RoundTripper) {
	signing := roundTripper(func(req *http.Request) (*http.Response, error) {
		signed := req.Clone(req.Context())
		if isToolCall := req.Header.Get("Mcp-Name") != ""; isToolCall {
			f.sign(signed)
		} else {
			good(signed)
		}
		return proxied.RoundTrip(signed)
	})
	session, err := e.connect(name, &http.Client{Transport: signing}, nil)
	require.NoError(e.t, err)
	for range f.times {
		_, err = session.CallTool(e.t.Context(), &mcp.CallToolParams{Name: f.tool})
		require.Error(e.t, err, name)
	}
	_ = session.Close() // it may report the refusal again
}

func TestALoginWorksThroughTheHTTPSProxyAndEachVerdictReachesJaeger(t *testing.T) {
	sessions := testkit.Home(t)
	j := stack.NewJaeger(t).Start()
	e := newOAuthSite(t)
	c := stack.StartCollector(t, otelcol, jaegerConfig, j.OTLP)
	shim, address := testkit.StartHTTPShim(t, mcpotel, "--https-proxy", "--target", e.endpoint, "--target-ca", e.pem,
		"--label", "pantry", "--run", "auth", "--collector", c.Address)
	proxied := throughProxy(t, e, sessions, address)
	web := &http.Client{Transport: proxied}

	// An honest client logs in, and steps up for a second scope.
	session, err := e.connect("honest", web, logIn(t, web))
	require.NoError(t, err)
	for _, tool := range []string{"list_jars", "add_jar"} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool})
		require.NoError(t, err)
		require.Equal(t, tool+" is done", result.Content[0].(*mcp.TextContent).Text)
	}
	require.NoError(t, session.Close())
	testkit.Wait(t, "the step-up on the terminal", func() bool { return strings.Contains(shim.Errors(), "step-up succeeded") })
	require.Equal(t, `[["auth.login","info"],["auth.scope","info"]]`,
		query(t, "findings.#.[rule,severity]", "analyze").Raw)

	good := e.bearer(nil)
	faults := authFaults(e, good)
	for rule, fault := range faults {
		fault.commit(e, rule, good, proxied)
	}
	e.claim("https://other.test/mcp")
	_, err = e.connect("misled", web, logIn(t, web))
	require.Error(t, err)

	var tr stack.Trace
	for rule := range faults {
		tr = j.Search("pantry", "mcpotel.finding.rule", rule)
		require.Contains(t, shim.Errors(), rule+":")
	}
	tr = append(tr, j.Search("pantry", "mcpotel.finding.rule", "auth.resource_mismatch")...)
	interrupt(t, shim)
	c.RequireCopies(t, sessions)

	// No secret is in anything that was written.
	report, _ := exec.Command(mcpotel, "analyze", "--json").CombinedOutput()
	everything := testkit.ReadAll(sessions)[0] + shim.Errors() + c.Errors() + string(report) +
		output(t, mcpotel, "show", "--auth") + output(t, mcpotel, "show", "--frames", "-v")
	for _, s := range tr {
		everything += s.Raw.Raw
	}
	require.Greater(t, len(e.secrets), 15)
	for _, secret := range e.secrets {
		require.NotContains(t, everything, secret)
	}
}

func TestExecLetsATypeScriptClientLogIn(t *testing.T) {
	testkit.Home(t)
	e := newOAuthSite(t)
	for name, value := range map[string]string{"NODE_EXTRA_CA_CERTS": e.pem, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}

	printed := output(t, mcpotel, "proxy", "--https-proxy", "--listen", "0", "--target", e.endpoint, "--target-ca", e.pem,
		"--exec", "--", "node", "login-client.js", e.endpoint)

	require.Contains(t, printed, "list_jars is done")
	require.Equal(t, `[1,"ts-agent",1,[["auth.login","info"]]]`,
		query(t, "[totals.runs,runs.0.client,totals.tool_calls,findings.#.[rule,severity]]", "analyze").Raw)
}
