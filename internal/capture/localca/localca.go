// Package localca is the certificate authority with which the HTTPS proxy opens TLS to its targets.
//
// A client has to trust this authority, so it must be able to do little harm. Its certificate has
// X.509 name constraints that allow only the targets' hosts: even with its key, nobody can vouch
// for another. Each set of hosts has an authority of its own.
//
// An IP address cannot be allowed in that way. BoringSSL, and so Claude Code, refuses a certificate for an
// address if its authority has any constraint on addresses. Such an authority is constrained in names only,
// and is sealed instead: it signs one certificate, for its hosts, and its key is then dropped unwritten.
package localca

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/atomicfile"
	"github.com/mcpotel/mcpotel/internal/base/ids"
)

const (
	lifetime = 90 * 24 * time.Hour
	// An authority with less than renewBefore left is replaced.
	renewBefore = 30 * 24 * time.Hour
)

// Authority is kept between runs, so that a client need not be restarted with the shim.
type Authority struct {
	// Dir holds its files.
	Dir string
	// PEM is its certificate.
	PEM []byte
	// Leaf is a server certificate for all its hosts.
	Leaf tls.Certificate
}

// Open loads or makes the authority for exactly these hosts, in a folder of its own below dir.
func Open(dir string, hosts []string) (*Authority, error) {
	hosts = slices.Compact(slices.Sorted(slices.Values(hosts)))
	dir = filepath.Join(dir, ids.Short(hosts...))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}

	if _, addresses := splitHosts(hosts); len(addresses) > 0 {
		return openSealed(dir, hosts)
	}

	root, err := loadOrCreateRoot(filepath.Join(dir, "private.pem"), hosts)
	if err != nil {
		return nil, err
	}
	leaf, err := newLeaf(root, hosts)
	if err != nil {
		return nil, err
	}
	return &Authority{Dir: dir, PEM: certificatePEM(root.Certificate[0]), Leaf: leaf}, nil
}

// openSealed keeps the server's certificate with its key, followed by the authority's certificate without one.
func openSealed(dir string, hosts []string) (*Authority, error) {
	const chainLength = 2
	path := filepath.Join(dir, "sealed.pem")
	chain, ok := loadFresh(path)
	if !ok || len(chain.Certificate) != chainLength {
		var err error
		chain, err = newSealedChain(hosts)
		if err != nil {
			return nil, err
		}
		if err := save(path, chain); err != nil {
			return nil, err
		}
	}

	root := chain.Certificate[1]
	chain.Certificate = chain.Certificate[:1]
	return &Authority{Dir: dir, PEM: certificatePEM(root), Leaf: chain}, nil
}

// Write puts a file in the authority's folder, and returns its path.
func (a *Authority) Write(name string, content []byte) (string, error) {
	path := filepath.Join(a.Dir, name)
	return path, writeFile(path, content)
}

func loadOrCreateRoot(path string, hosts []string) (tls.Certificate, error) {
	if root, ok := loadFresh(path); ok {
		return root, nil
	}

	root, err := newRoot(hosts)
	if err != nil {
		return tls.Certificate{}, err
	}
	return root, save(path, root)
}

// loadFresh reads what save wrote, unless that is near its end.
func loadFresh(path string) (tls.Certificate, bool) {
	chain, err := tls.LoadX509KeyPair(path, path)
	return chain, err == nil && time.Until(chain.Leaf.NotAfter) >= renewBefore
}

// save keeps a key and its certificates in one file, so that two shims cannot mix theirs.
func save(path string, chain tls.Certificate) error {
	key, err := x509.MarshalPKCS8PrivateKey(chain.PrivateKey)
	if err != nil {
		return err
	}

	content := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	for _, der := range chain.Certificate {
		content = append(content, certificatePEM(der)...)
	}
	return writeFile(path, content)
}

func certificatePEM(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func writeFile(path string, content []byte) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
