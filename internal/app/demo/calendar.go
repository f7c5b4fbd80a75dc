package demo

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const calendar = "calendar"

// startCalendar serves a calendar over HTTP behind a shim, and returns a way to it with a token that may only read.
func startCalendar(launch Launcher) (mcp.Transport, func(), error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	key, target := []byte(rand.Text()), "http://"+listener.Addr().String()+"/mcp"
	server := &http.Server{Handler: requireScope(key, calendarHandler()), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends when it is closed

	token, signErr := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
		"aud": target, "scope": "calendar:read", "exp": time.Now().Add(55 * time.Minute).Unix(),
	}).SignedString(key)
	endpoint, stopShim, err := startShim(launch.HTTP(calendar, target))
	stop := func() {
		stopShim()
		_ = server.Close()
	}
	if err = errors.Join(signErr, err); err != nil {
		stop()
		return nil, nil, err
	}
	return &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: bearer(token)}}, stop, nil
}

// startShim reads the shim's address from the end of its first line that has one.
func startShim(command []string) (endpoint string, stop func(), err error) {
	cmd := exec.Command(command[0], command[1:]...)
	stderr, err := cmd.StderrPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		return "", func() {}, err
	}
	stop = func() {
		if cmd.Process.Signal(os.Interrupt) != nil { // as on Windows
			_ = cmd.Process.Kill()
		}
		_, _ = io.Copy(io.Discard, stderr)
		_ = cmd.Wait()
	}
	var said string
	for lines := bufio.NewScanner(stderr); lines.Scan(); said = lines.Text() {
		if _, endpoint, found := strings.Cut(lines.Text(), "point the client at "); found {
			return endpoint, stop, nil
		}
	}
	return "", stop, errors.New(said)
}

type bearer string

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(req)
}

func calendarHandler() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: calendar, Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "add_event", Description: "Put a dinner in the calendar."},
		func(_ context.Context, _ *mcp.CallToolRequest, d dish) (*mcp.CallToolResult, any, error) {
			return say("added %s", d.Name), nil, nil
		})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
}

func requireScope(key []byte, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		needed, claims := "calendar:read", jwt.MapClaims{}
		if req.Header.Get("Mcp-Name") == "add_event" {
			needed = "calendar:write"
		}
		_, err := jwt.ParseWithClaims(strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer "), claims,
			func(*jwt.Token) (any, error) { return key, nil }, jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}))
		switch {
		case err != nil:
			w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
			w.WriteHeader(http.StatusUnauthorized)
		case !strings.Contains(fmt.Sprint(claims["scope"]), needed):
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, needed))
			w.WriteHeader(http.StatusForbidden)
		default:
			next.ServeHTTP(w, req)
		}
	})
}
