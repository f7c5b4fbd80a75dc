package shim

import (
	"errors"
	"net/http"
	"sync"

	"github.com/mcpotel/mcpotel/internal/base/loopback"
)

// reverseProxy serves a client that dials the shim in place of the server.
type reverseProxy struct {
	target       *target
	allowedHosts []string
	warnOnce     sync.Once
}

func (p *reverseProxy) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if err := p.admit(req); err != nil {
		p.warnOnce.Do(func() { warn(err) })
		http.Error(w, "mcpotel: "+err.Error(), http.StatusForbidden)
		return
	}

	dialled := *req.URL
	dialled.Scheme = "http"
	dialled.Host = req.Host
	p.target.proxy(w, req, p.target.upstreamURL(req.URL), &dialled)
}

// admit keeps web pages away by checking Host and Origin. Behind the shim the server cannot do that
// itself, since it always sees its own name in Host.
func (p *reverseProxy) admit(req *http.Request) error {
	if req.Method == http.MethodConnect {
		return errors.New("this shim is a reverse proxy; to serve as HTTPS_PROXY, start it with --https-proxy")
	}
	return loopback.Admit(req, p.allowedHosts)
}
