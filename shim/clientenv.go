package shim

import (
	"bytes"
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

const (
	// nodeExtraCerts names the authorities that Node.js trusts besides its own.
	nodeExtraCerts = "NODE_EXTRA_CA_CERTS"
	// codexBundle, if the user has set it, is what Codex reads in place of SSL_CERT_FILE.
	codexBundle = "CODEX_CA_CERTIFICATE"
)

var (
	// bundleVariables name all the authorities that OpenSSL and Go, Python's requests, and curl trust.
	bundleVariables = []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}
	// systemBundles are where Unix systems keep the authorities that they trust.
	systemBundles = []string{
		"/etc/ssl/certs/ca-certificates.crt",
		"/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/ssl/ca-bundle.pem",
		"/etc/ssl/cert.pem",
	}
)

// envVar is a variable for a client's environment.
type envVar struct{ name, value string }

// inBothCases sets a variable in capitals and in small letters, since clients differ in which they prefer.
func inBothCases(name, value string) []envVar {
	return []envVar{{name: name, value: value}, {name: strings.ToLower(name), value: value}}
}

// proxyEnv returns the variables that point a client at the HTTPS proxy.
func proxyEnv(address string) []envVar {
	return append(inBothCases("HTTPS_PROXY", "http://"+address), envVar{name: "NODE_USE_ENV_PROXY", value: "1"})
}

// trustedByClients lists the files of authorities that the environment gives to one kind of client or another.
func trustedByClients() []string {
	var files []string
	for _, name := range append(bundleVariablesInUse(), nodeExtraCerts) {
		if file := os.Getenv(name); file != "" {
			files = append(files, file)
		}
	}
	return files
}

func bundleVariablesInUse() []string {
	if os.Getenv(codexBundle) == "" {
		return slices.Clone(bundleVariables)
	}
	return slices.Concat(bundleVariables, []string{codexBundle})
}

// trustEnv returns the variables that add the local authority to those that a client trusts already.
func trustEnv(ca *localca.Authority) ([]envVar, error) {
	var env []envVar
	for _, name := range bundleVariablesInUse() {
		candidates := append([]string{os.Getenv(name), os.Getenv("SSL_CERT_FILE")}, systemBundles...)
		bundle, found := extendBundle(ca, candidates...)
		if !found {
			continue // a bundle with our authority alone would break all other traffic
		}
		path, err := ca.Write(strings.ToLower(name)+".pem", bundle)
		if err != nil {
			return nil, err
		}
		env = append(env, envVar{name: name, value: path})
	}

	path, err := writeNodeExtraCerts(ca)
	if err != nil {
		return nil, err
	}
	return append(env, envVar{name: nodeExtraCerts, value: path}), nil
}

// authorityFile is a file with the local authority, among those that trustEnv wrote.
func authorityFile(env []envVar) string {
	i := slices.IndexFunc(env, func(v envVar) bool { return v.name == nodeExtraCerts })
	return env[i].value
}

// writeNodeExtraCerts returns a file with the authority, and with any that the user gives Node.js already.
func writeNodeExtraCerts(ca *localca.Authority) (string, error) {
	alone, err := ca.Write("ca.pem", ca.PEM)
	if err != nil {
		return "", err
	}

	current := os.Getenv(nodeExtraCerts)
	bundle, found := extendBundle(ca, current)
	if !found || current == alone {
		return alone, nil
	}
	return ca.Write("node_extra_ca_certs.pem", bundle)
}

// extendBundle returns the first of the files that can be read, with the authority's certificate at its end.
func extendBundle(ca *localca.Authority, paths ...string) (bundle []byte, found bool) {
	ours := slices.Concat([]byte("\n"), ca.PEM)
	for _, path := range paths {
		if trusted, err := os.ReadFile(path); err == nil {
			// In a shell that has these variables from an earlier run, the certificate is there already.
			return append(bytes.ReplaceAll(trusted, ours, nil), ours...), true
		}
	}
	return nil, false
}

// warnOfBypass names the targets for which clients are likely to ignore HTTPS_PROXY.
func warnOfBypass(targets []*target) {
	config := httpproxy.Config{
		HTTPSProxy: "http://proxy", // any will do
		NoProxy:    userNoProxy(),
	}
	proxyFor := config.ProxyFunc()
	for _, t := range targets {
		if proxy, _ := proxyFor(&url.URL{Scheme: "https", Host: t.url.Host}); proxy == nil {
			warnf("many clients will not use a proxy for %s, which is on loopback or in NO_PROXY", t.url.Hostname())
		}
	}
}

// printClientEnv tells the user how to start a client. Only what a shell can read goes to stdout.
func (p *forwardProxy) printClientEnv() {
	for _, t := range p.targets {
		warnf("recording %s, as an HTTPS proxy on %s (experimental)", t.safeURL, loopback.Dialable(p.address))
	}
	warnf("start the client with these settings:")

	for _, v := range p.clientEnv {
		if runtime.GOOS == "windows" {
			fmt.Println(v.forPowerShell())
		} else {
			fmt.Println(v.forPOSIXShell())
		}
	}
}

func (v envVar) forPowerShell() string {
	return fmt.Sprintf("$env:%s = '%s'", v.name, strings.ReplaceAll(v.value, "'", "''"))
}

func (v envVar) forPOSIXShell() string {
	const needNoQuotes = "abcdefghijklmnopqrstuvwxyz0123456789/:._-"
	if strings.Trim(strings.ToLower(v.value), needNoQuotes) == "" {
		return fmt.Sprintf("export %s=%s", v.name, v.value)
	}
	return fmt.Sprintf("export %s='%s'", v.name, strings.ReplaceAll(v.value, "'", `'\''`))
}
