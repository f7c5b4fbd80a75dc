package shim

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mcpotel/mcpotel/internal/text"
)

// reverse serves a client that dials the shim in place of the server.
type reverse struct {
	*target
	allowed []string
	refused sync.Once
}

func (p *reverse) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if err := p.admit(req); err != nil {
		p.refused.Do(func() { warn(err) })
		http.Error(w, "mcpotel: "+err.Error(), http.StatusForbidden)
		return
	}
	asked := *req.URL
	asked.Scheme, asked.Host = "http", req.Host
	p.relay(w, req, p.upstreamURL(req.URL), &asked)
}

// admit does what the server no longer can, now that it sees its own name in Host: it keeps web pages away.
func (p *reverse) admit(req *http.Request) error {
	if req.Method == http.MethodConnect {
		return fmt.Errorf("this shim is a reverse proxy; to serve as HTTPS_PROXY, start it with --https-proxy")
	}
	// A page cannot rebind an address, so any will do as the Host.
	if host := (&url.URL{Host: req.Host}).Hostname(); net.ParseIP(host) == nil && !p.accepts(host) {
		return fmt.Errorf("refused a request for the host %[1]q; --allow-host %[1]q accepts it", text.Inert(text.Name(host)))
	}
	for _, origin := range req.Header["Origin"] {
		host := origin
		if u, err := url.Parse(origin); err == nil && u.Host != "" {
			host = u.Hostname()
		}
		if !p.accepts(host) {
			return fmt.Errorf("refused a request from a page on %[1]q; --allow-host %[1]q accepts it", text.Inert(text.Name(host)))
		}
	}
	return nil
}

func (p *reverse) accepts(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() ||
		slices.ContainsFunc(p.allowed, func(name string) bool { return strings.EqualFold((&url.URL{Host: name}).Hostname(), host) })
}
