// Package loopback is how mcpotel listens: on this machine unless told otherwise, and closed to web pages.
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

// Listen takes a host and port, or a port alone. Without an address it tries the usual one, and then any free port.
func Listen(address, usual string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(cmp.Or(address, usual))
	if err != nil {
		host, port = "", address
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	switch {
	case err == nil:
		return listener, nil
	case address == "":
		return net.Listen("tcp", "127.0.0.1:0")
	default:
		return nil, fmt.Errorf("cannot listen on %s: %w", address, cmp.Or(errors.Unwrap(err), err))
	}
}

// Dialable is an address at which a client on this machine reaches a listener.
func Dialable(addr net.Addr) string {
	tcp := *addr.(*net.TCPAddr)
	if tcp.IP.IsUnspecified() {
		tcp.IP = net.IPv4(127, 0, 0, 1)
	}
	return tcp.String()
}

// IsOpen reports whether other machines may reach a listener.
func IsOpen(addr net.Addr) bool { return !addr.(*net.TCPAddr).IP.IsLoopback() }

// Admit refuses a Host or an Origin that is neither loopback nor allowed.
func Admit(req *http.Request, allowed []string) error {
	accepts := func(host string) bool {
		return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() ||
			slices.ContainsFunc(allowed, func(name string) bool { return strings.EqualFold((&url.URL{Host: name}).Hostname(), host) })
	}
	// A page cannot rebind an address, so any will do as the Host.
	if host := (&url.URL{Host: req.Host}).Hostname(); net.ParseIP(host) == nil && !accepts(host) {
		return fmt.Errorf("refused a request for the host %[1]q; --allow-host %[1]q accepts it", text.Inert(text.Name(host)))
	}
	for _, origin := range req.Header["Origin"] {
		host := origin
		if u, err := url.Parse(origin); err == nil && u.Host != "" {
			host = u.Hostname()
		}
		if !accepts(host) {
			return fmt.Errorf("refused a request from a page on %[1]q; --allow-host %[1]q accepts it", text.Inert(text.Name(host)))
		}
	}
	return nil
}
