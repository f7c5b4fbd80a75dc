package shim

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/mcpotel/mcpotel/internal/base/loopback"
)

// reverseProxy serves a client that dials the shim in place of the server.
type reverseProxy struct {
	*target
	allowed []string
	refused sync.Once
}

func (p *reverseProxy) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if err := p.admit(req); err != nil {
		p.refused.Do(func() { warn(err) })
		http.Error(w, "mcpotel: "+err.Error(), http.StatusForbidden)
		return
	}
	asked := *req.URL
	asked.Scheme, asked.Host = "http", req.Host
	p.proxy(w, req, p.upstreamURL(req.URL), &asked)
}

// admit does what the server no longer can, now that it sees its own name in Host: it keeps web pages away.
func (p *reverseProxy) admit(req *http.Request) error {
	if req.Method == http.MethodConnect {
		return fmt.Errorf("this shim is a reverse proxy; to serve as HTTPS_PROXY, start it with --https-proxy")
	}
	return loopback.Admit(req, p.allowed)
}
