package demo

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The calendar's OAuth scopes. The agent's token has only the first.
const (
	readScope  = "calendar:read"
	writeScope = "calendar:write"
)

const tokenLifetime = 55 * time.Minute

// startCalendar serves a calendar over HTTP behind a shim, and returns a transport to it whose token may only read.
func startCalendar(launch Launcher) (transport mcp.Transport, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	key := []byte(rand.Text())
	target := "http://" + listener.Addr().String() + "/mcp"
	server := &http.Server{Handler: requireScope(key, calendarHandler()), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends when it is closed

	token, err := newToken(key, target, readScope)
	if err != nil {
		_ = server.Close()
		return nil, nil, err
	}
	endpoint, stopShim, err := startHTTPShim(launch.HTTP(calendar, target))
	if err != nil {
		_ = server.Close()
		return nil, nil, err
	}

	transport = &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: bearer(token)}}
	stop = func() {
		stopShim()
		_ = server.Close()
	}
	return transport, stop, nil
}

func calendarHandler() http.Handler {
	server := newServer(calendar)
	mcp.AddTool(server, &mcp.Tool{Name: "add_event", Description: "Put a dinner in the calendar."}, addEvent)

	getServer := func(*http.Request) *mcp.Server { return server }
	return mcp.NewStreamableHTTPHandler(getServer, &mcp.StreamableHTTPOptions{Stateless: true})
}

func addEvent(_ context.Context, _ *mcp.CallToolRequest, dinner dish) (*mcp.CallToolResult, any, error) {
	return textResult("added " + dinner.Name), nil, nil
}

// newToken makes a JWT, as an authorization server would.
func newToken(key []byte, audience, scope string) (string, error) {
	claims := jwt.MapClaims{"aud": audience, "scope": scope, "exp": time.Now().Add(tokenLifetime).Unix()}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(key)
}

// scopeOf checks a request's token, and returns the scope that it grants.
func scopeOf(req *http.Request, key []byte) (string, error) {
	token := strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer ")
	claims := jwt.MapClaims{}
	getKey := func(*jwt.Token) (any, error) { return key, nil }
	_, err := jwt.ParseWithClaims(token, claims, getKey, jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}))
	return fmt.Sprint(claims["scope"]), err
}

// requireScope refuses a request without the right token, with the challenges of RFC 6750.
func requireScope(key []byte, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		needed := readScope
		if req.Header.Get("Mcp-Name") == "add_event" {
			needed = writeScope
		}

		granted, err := scopeOf(req, key)
		switch {
		case err != nil:
			w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
			w.WriteHeader(http.StatusUnauthorized)
		case !strings.Contains(granted, needed):
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, needed))
			w.WriteHeader(http.StatusForbidden)
		default:
			next.ServeHTTP(w, req)
		}
	})
}

// bearer is an http.RoundTripper that sends itself as the token.
type bearer string

func (token bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(req)
}
