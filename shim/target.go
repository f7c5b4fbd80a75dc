package shim

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/capture/credential"
	"github.com/mcpotel/mcpotel/internal/capture/localca"
	"github.com/mcpotel/mcpotel/internal/capture/process"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// target is an MCP endpoint, and its recording.
type target struct {
	url *url.URL
	// safeURL is the URL without its secrets, and keys are those in its path.
	safeURL     string
	pathSecrets []string
	transport   *http.Transport
	limit       int
	reducer     *credential.Reducer
	recorder    recorder

	exchanges atomic.Int64
	// sseEndpoints maps the URIs at which open HTTP+SSE streams take messages to their fingerprints.
	sseEndpoints sync.Map
	// otherPaths holds the other paths that MCP requests were sent or redirected to.
	otherPaths *lru.Cache[string, struct{}]
}

func newTargets(opts HTTPOptions) ([]*target, error) {
	transport, err := newTransport(opts.TargetCA)
	switch {
	case err != nil:
		return nil, err
	case len(opts.Targets) == 0:
		return nil, errors.New("name the server's URL with --target")
	case len(opts.Targets) > 1 && !opts.HTTPSProxy:
		return nil, errors.New("a reverse proxy has one --target; start a shim for each, or use --https-proxy")
	case len(opts.Targets) > 1 && opts.Label != "":
		return nil, errors.New("--label names one server; without it, each --target is named for its host")
	case len(opts.Exec) > 0 && !opts.HTTPSProxy:
		return nil, errors.New("--exec goes with --https-proxy")
	}
	var targets []*target
	for _, raw := range opts.Targets {
		u, err := url.Parse(strings.TrimSpace(raw))
		switch {
		case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
			return nil, errors.New("--target needs a whole URL, such as https://example.com/mcp or http://127.0.0.1:3000/mcp")
		case opts.HTTPSProxy && u.Scheme != "https":
			return nil, errors.New("--https-proxy needs an https target; for an http one, leave it out")
		}
		u.Fragment, u.Path = "", cmp.Or(u.Path, "/")
		found, _ := lru.New[string, struct{}](64) // fails only for a size below 1
		targets = append(targets, &target{
			url: u, safeURL: secret.Address(u.String()), pathSecrets: secret.KeysIn(u.Path), transport: transport, otherPaths: found,
			limit: cmp.Or(opts.MaxFrameSize, frame.DefaultMaxSize), reducer: credential.NewReducer(),
		})
	}
	return targets, nil
}

func newTransport(authorities string) (*http.Transport, error) {
	t := http.DefaultTransport.(*http.Transport).Clone()
	// Asking for gzip would change the request. Go's two idle connections would make many clients reconnect all the time.
	t.DisableCompression, t.MaxIdleConns, t.MaxIdleConnsPerHost = true, 0, 256
	// Many servers close an idle connection after 5 s, and a request that crosses that would fail.
	t.IdleConnTimeout = 4 * time.Second
	roots, err := localca.Trusting(authorities)
	if err != nil {
		return nil, fmt.Errorf("--target-ca: %w", err)
	}
	t.TLSClientConfig = &tls.Config{RootCAs: roots}
	return t, nil
}

// startRecording opens the target's session, and returns what ends it.
func (t *target) startRecording(header frame.Header, opts HTTPOptions, signals <-chan os.Signal) func(*frame.Exit) {
	header.Label, header.Target = process.LabelOfURL(t.url), t.safeURL
	s := openSession(&header, opts.Options)
	t.recorder = s
	if s.file != nil && opts.Watch != nil {
		s.onEnd = opts.Watch(s.file.Name(), s.id)
	}
	return func(exit *frame.Exit) { s.close(exit, signals) }
}

// shownPath is the path for a client of a reverse proxy. "/" stands for the target's, so a key in that stays off the terminal.
func (t *target) shownPath() string {
	if len(t.pathSecrets) > 0 || strings.Contains(t.safeURL, "/"+secret.Mask) {
		return "/"
	}
	return t.url.EscapedPath()
}

// hostPort is a URL's host and port, spelled in one way.
func hostPort(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}

func (t *target) isSameOrigin(u *url.URL) bool {
	return u.Scheme == t.url.Scheme && hostPort(u) == hostPort(t.url)
}

func (t *target) hasPath(u *url.URL) bool {
	return strings.TrimSuffix(u.Path, "/") == strings.TrimSuffix(t.url.Path, "/")
}

// isEndpoint reports whether u, on the target's host, is known to take MCP messages.
func (t *target) isEndpoint(u *url.URL) bool {
	return t.hasPath(u) || t.otherPaths.Contains(u.Path) || t.sseSessionOf(u) != ""
}

func (t *target) sseSessionOf(u *url.URL) string {
	fingerprint, _ := t.sseEndpoints.Load(endpointKey(u))
	s, _ := fingerprint.(string)
	return s
}

// endpointKey allows for clients that spell a query anew.
func endpointKey(u *url.URL) string { return u.Path + "?" + u.Query().Encode() }

func isMetadata(u *url.URL) bool { return strings.Contains(u.Path, "/.well-known/") }

// upstreamURL maps what a client of the reverse proxy asked for to the server.
func (t *target) upstreamURL(asked *url.URL) *url.URL {
	u := &url.URL{Scheme: t.url.Scheme, Host: t.url.Host, Path: asked.Path, RawPath: asked.RawPath, RawQuery: asked.RawQuery, ForceQuery: asked.ForceQuery}
	if u.Path == "/" {
		u.Path, u.RawPath = t.url.Path, t.url.RawPath
	}
	if t.url.RawQuery != "" && t.hasPath(u) && t.sseSessionOf(u) == "" {
		given := strings.Split(u.RawQuery, "&")
		own := slices.DeleteFunc(strings.Split(t.url.RawQuery, "&"), func(pair string) bool { return slices.Contains(given, pair) })
		u.RawQuery = strings.Trim(strings.Join(append(own, u.RawQuery), "&"), "&")
	}
	return u
}
