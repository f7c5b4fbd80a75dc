package shim

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/mcpotel/mcpotel/internal/base/loopback"
	"github.com/mcpotel/mcpotel/internal/capture/localca"
)

// envVar is a variable for a client's environment.
type envVar struct{ name, value string }

// systemBundles are where Unix systems keep the authorities that they trust.
var systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}

// newClientEnv point a client at the proxy, and add the authority to what it trusts already. The last names the authority.
func newClientEnv(address string, ca *localca.Authority) ([]envVar, error) {
	found := []envVar{{"HTTPS_PROXY", "http://" + address}, {"https_proxy", "http://" + address}, {"NODE_USE_ENV_PROXY", "1"}}
	with := func(name string, paths ...string) []byte {
		for _, path := range append([]string{os.Getenv(name)}, paths...) {
			if trusted, err := os.ReadFile(path); err == nil {
				return slices.Concat([]byte(strings.ReplaceAll(string(trusted), "\n"+string(ca.PEM), "")), []byte("\n"), ca.PEM)
			}
		}
		return nil
	}
	// These replace the system's authorities, so without those they would break all other traffic.
	for _, name := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"} {
		if bundle := with(name, append([]string{os.Getenv("SSL_CERT_FILE")}, systemBundles...)...); bundle != nil {
			path, err := ca.Write(strings.ToLower(name)+".pem", bundle)
			if err != nil {
				return nil, err
			}
			found = append(found, envVar{name, path})
		}
	}
	path, err := ca.Write("ca.pem", ca.PEM)
	if extra := with("NODE_EXTRA_CA_CERTS"); extra != nil && err == nil && os.Getenv("NODE_EXTRA_CA_CERTS") != path {
		path, err = ca.Write("node_extra_ca_certs.pem", extra)
	}
	return append(found, envVar{"NODE_EXTRA_CA_CERTS", path}), err
}

func warnOfBypass(targets []*target) {
	config := httpproxy.Config{HTTPSProxy: "http://proxy", NoProxy: cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))}
	for _, t := range targets {
		if next, _ := config.ProxyFunc()(&url.URL{Scheme: "https", Host: t.url.Host}); next == nil {
			warnf("many clients will not use a proxy for %s, which is on loopback or in NO_PROXY", t.url.Hostname())
		}
	}
}

// printClientEnv writes to stdout what a shell can read.
func (p *forwardProxy) printClientEnv() {
	for _, t := range p.targets {
		warnf("recording %s, as an HTTPS proxy on %s (experimental)", t.safeURL, loopback.Dialable(p.address))
	}
	warnf("start the client with these settings:")
	for _, s := range p.clientEnv {
		switch {
		case runtime.GOOS == "windows":
			fmt.Printf("$env:%s = '%s'\n", s.name, strings.ReplaceAll(s.value, "'", "''"))
		case strings.Trim(strings.ToLower(s.value), "abcdefghijklmnopqrstuvwxyz0123456789/:._-") == "":
			fmt.Printf("export %s=%s\n", s.name, s.value)
		default:
			fmt.Printf("export %s='%s'\n", s.name, strings.ReplaceAll(s.value, "'", `'\''`))
		}
	}
}

// startClient starts the program of --exec on the shim's own streams.
func startClient(command []string, settings []envVar) (*child, error) {
	cmd, err := newCommand(command)
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, os.Environ()
	for _, s := range settings {
		cmd.Env = append(cmd.Env, s.name+"="+s.value)
	}
	client := &child{cmd: cmd}
	return client, client.start()
}
