package shim

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/loopback"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/capture/localca"
)

// forwardProxy serves a client that keeps the server's URL, and has the shim as its HTTPS_PROXY.
type forwardProxy struct {
	targets   []*target
	address   net.Addr
	clientEnv []envVar
	tls       *tls.Config
	// inner serves the connections whose TLS was opened.
	inner      *http.Server
	opened     chan net.Conn
	closed     chan struct{}
	distrusted sync.Once
}

func newForwardProxy(targets []*target, address net.Addr) (*forwardProxy, error) {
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
	p := &forwardProxy{
		targets: targets, address: address, opened: make(chan net.Conn), closed: make(chan struct{}),
		tls: &tls.Config{Certificates: []tls.Certificate{ca.Leaf}, NextProtos: []string{"h2", "http/1.1"}},
	}
	if p.clientEnv, err = newClientEnv(loopback.Dialable(address), ca); err != nil {
		return nil, err
	}
	warnOfBypass(targets)
	targets[0].transport.Proxy = func(req *http.Request) (*url.URL, error) { return p.nextProxy(req.URL) }
	p.inner = newHTTPServer(http.HandlerFunc(p.serveOpened))
	go func() { _ = p.inner.Serve(innerListener{p}) }() // it ends when it is closed
	return p, nil
}

func (p *forwardProxy) close() { _ = p.inner.Close() }

// targetsOn returns the targets that are on a host.
func (p *forwardProxy) targetsOn(host string) []*target {
	u := &url.URL{Scheme: "https", Host: host}
	return slices.DeleteFunc(slices.Clone(p.targets), func(t *target) bool { return !t.isSameOrigin(u) })
}

func (p *forwardProxy) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if req.Method != http.MethodConnect {
		http.Error(w, "mcpotel: this shim is an HTTPS proxy; give the client the server's own URL, and this address as HTTPS_PROXY", http.StatusMethodNotAllowed)
		return
	}
	if len(p.targetsOn(req.Host)) == 0 {
		p.tunnel(w, req)
		return
	}
	conn, err := acceptTunnel(w)
	if err != nil {
		return
	}
	secured := tls.Server(conn, p.tls)
	patience, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := secured.HandshakeContext(patience); err != nil {
		p.distrusted.Do(func() {
			warnf("a client gave up on TLS for %s (%v); it may not trust the local authority in %s", text.Inert(req.Host), err, p.clientEnv[len(p.clientEnv)-1].value)
		})
		_ = conn.Close()
		return
	}
	select {
	case p.opened <- secured:
	case <-p.closed:
		_ = conn.Close()
	}
}

func (p *forwardProxy) serveOpened(w http.ResponseWriter, req *http.Request) {
	targets := p.targetsOn(req.Host)
	if len(targets) == 0 {
		http.Error(w, "mcpotel: this connection is for another host", http.StatusMisdirectedRequest)
		return
	}
	upstream := *req.URL
	upstream.Scheme, upstream.Host = "https", req.Host
	// Metadata has its endpoint's path at the end.
	i := slices.IndexFunc(targets, func(t *target) bool {
		return t.isEndpoint(&upstream) || isMetadata(&upstream) && strings.HasSuffix(upstream.Path, t.url.Path)
	})
	targets[max(i, 0)].proxy(w, req, &upstream, nil)
}

type innerListener struct{ *forwardProxy }

func (l innerListener) Addr() net.Addr { return l.address }

func (l innerListener) Close() error {
	close(l.closed)
	return nil
}

func (l innerListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.opened:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}
