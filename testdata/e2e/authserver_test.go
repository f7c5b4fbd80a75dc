package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/stretchr/testify/assert"
	"golang.org/x/oauth2"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// estate is an MCP server behind the SDK's bearer check, and its authorization server. Both use TLS.
type estate struct {
	t             *testing.T
	mcp, login    *httptest.Server
	endpoint, pem string
	key           []byte

	mu      sync.Mutex
	grants  map[string]url.Values
	secrets []string
	// claimed is the resource in the metadata.
	claimed string
}

func newEstate(t *testing.T) *estate {
	e := &estate{t: t, key: []byte(rand.Text()), grants: map[string]url.Values{}, pem: filepath.Join(t.TempDir(), "servers.pem")}
	site, login := http.NewServeMux(), http.NewServeMux()
	e.mcp, e.login = httptest.NewUnstartedServer(site), httptest.NewUnstartedServer(login)
	for _, s := range []*httptest.Server{e.mcp, e.login} {
		s.EnableHTTP2 = true
		s.StartTLS()
		t.Cleanup(s.Close)
	}
	e.endpoint, e.claimed = e.mcp.URL+"/mcp", e.mcp.URL+"/mcp"
	testkit.Write(t, e.pem, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: e.mcp.Certificate().Raw})))

	site.HandleFunc("/.well-known/oauth-protected-resource/mcp", func(w http.ResponseWriter, req *http.Request) {
		e.mu.Lock()
		defer e.mu.Unlock()
		auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{Resource: e.claimed, AuthorizationServers: []string{e.login.URL}}).ServeHTTP(w, req)
	})
	site.Handle("/mcp", e.guard(jars()))
	login.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]any{
			"issuer": e.login.URL, "authorization_endpoint": e.login.URL + "/authorize", "token_endpoint": e.login.URL + "/token", "registration_endpoint": e.login.URL + "/register",
			"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		})
	})
	login.HandleFunc("/register", func(w http.ResponseWriter, req *http.Request) {
		client := map[string]any{}
		assert.NoError(t, json.NewDecoder(req.Body).Decode(&client))
		client["client_id"], client["client_secret"] = "agent", e.secret(rand.Text())
		writeJSON(w, http.StatusCreated, client)
	})
	login.HandleFunc("/authorize", e.authorize)
	login.HandleFunc("/token", e.token)
	return e
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v)
}

func (e *estate) secret(s string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.secrets = append(e.secrets, s)
	return s
}

func (e *estate) authorize(w http.ResponseWriter, req *http.Request) {
	asked, code := req.URL.Query(), e.secret(rand.Text())
	e.mu.Lock()
	defer e.mu.Unlock()
	e.grants[code] = asked
	http.Redirect(w, req, asked.Get("redirect_uri")+"?"+url.Values{"code": {code}, "state": asked["state"]}.Encode(), http.StatusFound)
}

func (e *estate) token(w http.ResponseWriter, req *http.Request) {
	e.mu.Lock()
	asked := e.grants[req.FormValue("code")]
	e.mu.Unlock()
	if oauth2.S256ChallengeFromVerifier(req.FormValue("code_verifier")) != asked.Get("code_challenge") || asked.Get("resource") != e.endpoint {
		writeJSON(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}
	writeJSON(w, http.StatusOK, map[string]any{"token_type": "Bearer", "expires_in": 3600, "access_token": e.mint(jwt.MapClaims{"scope": asked.Get("scope")})})
}

func (e *estate) mint(changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"iss": e.login.URL, "sub": "cook", "aud": e.endpoint, "scope": "jars:read", "exp": time.Now().Add(time.Hour).Unix(), "jti": rand.Text()}
	maps.Copy(claims, changes)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(e.key)
	if err != nil {
		e.t.Error(err)
	}
	for _, part := range strings.Split(token, ".")[1:] {
		e.secret(part)
	}
	return token
}

func jars() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "pantry"}, nil)
	for _, name := range []string{"list_jars", "add_jar"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: name + " is done"}}}, nil, nil
		})
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
}

// guard also plays a faulty server, for three tools that do not exist.
func (e *estate) guard(next http.Handler) http.Handler {
	verify := func(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
		claims := jwt.MapClaims{}
		if _, err := jwt.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return e.key, nil }, jwt.WithAudience(e.endpoint)); err != nil {
			return nil, fmt.Errorf("%w: %s", auth.ErrInvalidToken, token)
		}
		return &auth.TokenInfo{Scopes: strings.Fields(claims["scope"].(string)), Expiration: time.Now().Add(time.Hour)}, nil
	}
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		scope := "jars:read"
		switch req.Header.Get("Mcp-Name") {
		case "add_jar":
			scope = "jars:write"
		case "blocked":
			http.Error(w, "not from this network", http.StatusForbidden)
			return
		case "garbled":
			w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token`)
			fallthrough
		case "mute":
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		auth.RequireBearerToken(verify, &auth.RequireBearerTokenOptions{ResourceMetadataURL: e.mcp.URL + "/.well-known/oauth-protected-resource/mcp", Scopes: []string{scope}})(next).ServeHTTP(w, req)
	})
}
