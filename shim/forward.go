package shim

// As a forward proxy, the shim is the client's HTTPS_PROXY, and the client keeps the server's own URL.
// The client asks for a tunnel with `CONNECT mcp.example.com:443`. For a target's host, the shim ends
// TLS itself, with a certificate of the local authority, and hands the connection to an inner HTTP
// server, which records its requests and sends them on. A tunnel to any other host is carried unread.

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/loopback"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/capture/localca"
)

const handshakeTimeout = time.Minute

// forwardProxy answers CONNECT requests.
type forwardProxy struct {
	targets []*target
	// address is where the proxy listens.
	address   net.Addr
	clientEnv []envVar
	tls       *tls.Config

	// inner serves the connections that are handed to intercepted.
	inner       *http.Server
	intercepted *connListener

	warnOnce sync.Once
}

func newForwardProxy(targets []*target, address net.Addr) (*forwardProxy, error) {
	ca, err := openAuthority(targets)
	if err != nil {
		return nil, err
	}
	clientEnv, err := newClientEnv(loopback.Dialable(address), ca)
	if err != nil {
		return nil, err
	}
	warnOfBypass(targets)

	p := &forwardProxy{
		targets:     targets,
		address:     address,
		clientEnv:   clientEnv,
		tls:         &tls.Config{Certificates: []tls.Certificate{ca.Leaf}, NextProtos: []string{"h2", "http/1.1"}},
		intercepted: newConnListener(address),
	}
	// The targets share one transport.
	targets[0].transport.Proxy = func(req *http.Request) (*url.URL, error) { return p.nextProxy(req.URL) }

	p.inner = newHTTPServer(http.HandlerFunc(p.serveIntercepted))
	go func() { _ = p.inner.Serve(p.intercepted) }() // it ends when it is closed
	return p, nil
}

func openAuthority(targets []*target) (*localca.Authority, error) {
	var hosts []string
	for _, t := range targets {
		hosts = append(hosts, strings.ToLower(t.url.Hostname()))
	}

	dir, err := home.AuthoritiesDir()
	if err != nil {
		return nil, err
	}
	ca, err := localca.Open(dir, hosts)
	if err != nil {
		return nil, fmt.Errorf("cannot keep a certificate authority: %w", err)
	}
	return ca, nil
}

func (p *forwardProxy) close() { _ = p.inner.Close() }

func (p *forwardProxy) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	switch {
	case req.Method != http.MethodConnect:
		const advice = "mcpotel: this shim is an HTTPS proxy; " +
			"give the client the server's own URL, and this address as HTTPS_PROXY"
		http.Error(w, advice, http.StatusMethodNotAllowed)
	case len(p.targetsOn(req.Host)) > 0:
		p.intercept(w, req)
	default:
		p.tunnel(w, req)
	}
}

// targetsOn returns the targets that are on a host and port.
func (p *forwardProxy) targetsOn(host string) []*target {
	origin := &url.URL{Scheme: "https", Host: host}
	var found []*target
	for _, t := range p.targets {
		if t.isSameOrigin(origin) {
			found = append(found, t)
		}
	}
	return found
}

// intercept accepts a tunnel, ends its TLS, and hands it to the inner server.
func (p *forwardProxy) intercept(w http.ResponseWriter, req *http.Request) {
	conn, err := acceptTunnel(w)
	if err != nil {
		return
	}

	ctx, cancel := context.WithTimeout(context.Background(), handshakeTimeout)
	defer cancel()
	decrypted := tls.Server(conn, p.tls)
	if err := decrypted.HandshakeContext(ctx); err != nil {
		p.warnOnce.Do(func() {
			warnf("a client gave up on TLS for %s (%v); it may not trust the local authority in %s",
				text.Inert(req.Host), err, authorityFile(p.clientEnv))
		})
		_ = conn.Close()
		return
	}

	select {
	case p.intercepted.conns <- decrypted:
	case <-p.intercepted.closed:
		_ = conn.Close()
	}
}

// serveIntercepted handles a request that came inside a tunnel.
func (p *forwardProxy) serveIntercepted(w http.ResponseWriter, req *http.Request) {
	targets := p.targetsOn(req.Host)
	if len(targets) == 0 {
		http.Error(w, "mcpotel: this connection is for another host", http.StatusMisdirectedRequest)
		return
	}

	upstream := *req.URL
	upstream.Scheme = "https"
	upstream.Host = req.Host
	chooseTarget(targets, &upstream).proxy(w, req, &upstream, nil)
}

// chooseTarget picks, among targets on one host, the one that u belongs to. If none is known to, it is the first.
func chooseTarget(targets []*target, u *url.URL) *target {
	for _, t := range targets {
		// The metadata of /mcp is at a path such as /.well-known/oauth-protected-resource/mcp.
		isItsMetadata := isMetadata(u) && strings.HasSuffix(u.Path, t.url.Path)
		if isItsMetadata || t.isEndpoint(u) {
			return t
		}
	}
	return targets[0]
}

// connListener is a net.Listener for connections that are already open, and are sent to it.
type connListener struct {
	address net.Addr
	conns   chan net.Conn
	closed  chan struct{}
}

func newConnListener(address net.Addr) *connListener {
	return &connListener{address: address, conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *connListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close may be called only once, which http.Server sees to.
func (l *connListener) Close() error {
	close(l.closed)
	return nil
}

func (l *connListener) Addr() net.Addr { return l.address }
