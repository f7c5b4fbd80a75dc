package shim

// The shim takes the place of the user's own proxy in the client's environment. So it goes on as the client would
// have: through that proxy, or directly to the hosts in NO_PROXY.

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// proxyVariable reads a variable such as HTTPS_PROXY, which may also be spelled in small letters.
func proxyVariable(name string) string {
	return cmp.Or(os.Getenv(name), os.Getenv(strings.ToLower(name)))
}

// userNoProxy has the entries of both spellings, since clients differ in which they prefer.
func userNoProxy() string {
	both := slices.Compact([]string{os.Getenv("NO_PROXY"), os.Getenv("no_proxy")})
	return strings.Join(splitNoProxy(strings.Join(both, ",")), ",")
}

func splitNoProxy(noProxy string) []string {
	return strings.FieldsFunc(noProxy, func(r rune) bool { return r == ',' || r == ' ' })
}

// proxyHabit is what is known of how a client picks its proxy.
type proxyHabit struct {
	// takesHTTP says that the shim is the client's HTTP_PROXY too.
	takesHTTP bool
	// either is [Client.EitherProxy].
	either bool
}

// userProxies are those that the client would have used in this process's environment.
func userProxies(habit proxyHabit) *httpproxy.Config {
	forAll := proxyVariable("ALL_PROXY")
	config := &httpproxy.Config{
		HTTPSProxy: cmp.Or(proxyVariable("HTTPS_PROXY"), forAll),
		HTTPProxy:  cmp.Or(proxyVariable("HTTP_PROXY"), forAll),
		NoProxy:    userNoProxy(),
	}

	switch {
	case habit.either:
		config.HTTPSProxy = cmp.Or(config.HTTPSProxy, config.HTTPProxy)
		config.HTTPProxy = cmp.Or(config.HTTPProxy, config.HTTPSProxy)
	case !habit.takesHTTP:
		// A plain request then comes only from a client that sends those to HTTPS_PROXY.
		config.HTTPProxy = cmp.Or(config.HTTPSProxy, config.HTTPProxy)
	}
	return config
}

// nextProxy returns the proxy that the environment names for a URL, or nil.
func (p *forwardProxy) nextProxy(to *url.URL) (*url.URL, error) {
	next, err := p.userProxyFor(to)
	// In a shell that has the client's variables, the environment names this very proxy.
	if next != nil && p.isSelf(next) {
		return nil, nil
	}
	return next, err
}

func (p *forwardProxy) isSelf(u *url.URL) bool {
	return isLoopback(u.Hostname()) && u.Port() == strconv.Itoa(p.address.(*net.TCPAddr).Port)
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// withoutExemptions removes from a value of NO_PROXY the entries that would take a client around the shim to a target.
func withoutExemptions(noProxy string, targets []*target) (rest string, changed bool) {
	entries := splitNoProxy(noProxy)
	kept := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
		return slices.ContainsFunc(targets, func(t *target) bool { return exempts(entry, t.url) })
	})
	return strings.Join(kept, ","), len(kept) < len(entries)
}

// exempts reports whether a client may take an entry of NO_PROXY to cover u.
func exempts(entry string, u *url.URL) bool {
	if isLoopback(u.Hostname()) {
		// The library would say yes to any entry. Some clients take one name of this machine for all its names.
		host, _, _ := strings.Cut(entry, "/")
		withPort := url.URL{Host: host}
		return entry == "*" || isLoopback(host) || isLoopback(withPort.Hostname())
	}

	// For most clients .example.com covers example.com too.
	config := httpproxy.Config{HTTPProxy: "any", HTTPSProxy: "any", NoProxy: strings.TrimPrefix(entry, ".")}
	proxy, _ := config.ProxyFunc()(u)
	return proxy == nil
}
