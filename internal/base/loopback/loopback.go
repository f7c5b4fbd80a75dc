// Package loopback is how mcpotel listens: on this machine unless told otherwise, and closed to web pages.
//
// Binding 127.0.0.1 keeps other machines out, but not the user's own browser. A page can send requests to
// a local port, or point its own domain at 127.0.0.1 (DNS rebinding). So a server calls [Listen] once,
// and [Admit] for each request.
package loopback

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/text"
)

const defaultHost = "127.0.0.1"

// Listen listens on address, which is HOST:PORT, :PORT or PORT. The host defaults to 127.0.0.1.
// If address is empty, it tries the usual address, and then any free port.
func Listen(address, usual string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(cmp.Or(address, usual))
	if err != nil {
		port = address
	}

	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, defaultHost), port))
	switch {
	case err == nil:
		return listener, nil
	case address == "":
		return net.Listen("tcp", net.JoinHostPort(defaultHost, "0"))
	default:
		cause := cmp.Or(errors.Unwrap(err), err) // the wrapper would only repeat the address
		return nil, fmt.Errorf("cannot listen on %s: %w", address, cause)
	}
}

// Dialable is an address at which a client on this machine reaches a TCP listener.
func Dialable(addr net.Addr) string {
	tcp := *addr.(*net.TCPAddr)
	if tcp.IP.IsUnspecified() {
		tcp.IP = net.ParseIP(defaultHost)
	}
	return tcp.String()
}

// IsOpen reports whether other machines may reach a TCP listener.
func IsOpen(addr net.Addr) bool { return !addr.(*net.TCPAddr).IP.IsLoopback() }

// Admit returns an error for a request whose Host or Origin is neither loopback nor one of the allowed hosts.
func Admit(req *http.Request, allowed []string) error {
	// DNS rebinding needs a name, so any IP address will do as the Host.
	host := withoutPort(req.Host)
	if net.ParseIP(host) == nil && !isTrusted(host, allowed) {
		return refusal("for the host", host)
	}

	for _, origin := range req.Header["Origin"] {
		if page := hostOfOrigin(origin); !isTrusted(page, allowed) {
			return refusal("from a page on", page)
		}
	}
	return nil
}

func isTrusted(host string, allowed []string) bool {
	if strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() {
		return true
	}
	return slices.ContainsFunc(allowed, func(name string) bool {
		return strings.EqualFold(withoutPort(name), host)
	})
}

func withoutPort(hostPort string) string {
	u := url.URL{Host: hostPort}
	return u.Hostname()
}

// hostOfOrigin returns an origin that is no URL, such as "null", as it is.
func hostOfOrigin(origin string) string {
	if u, err := url.Parse(origin); err == nil && u.Host != "" {
		return u.Hostname()
	}
	return origin
}

func refusal(relation, host string) error {
	shown := text.Inert(text.Name(host))
	return fmt.Errorf("refused a request %s %q; --allow-host %q accepts it", relation, shown, shown)
}
