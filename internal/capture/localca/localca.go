// Package localca is the certificate authority with which the HTTPS proxy opens TLS to its targets.
//
// A client has to trust this authority, so it must be able to do little harm. Its certificate has
// X.509 name constraints that allow only the targets' hosts: even with its key, nobody can vouch
// for another. Each set of hosts has an authority of its own.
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

	root, err := loadOrCreateRoot(filepath.Join(dir, "private.pem"), hosts)
	if err != nil {
		return nil, err
	}
	leaf, err := newLeaf(root, hosts)
	if err != nil {
		return nil, err
	}
	return &Authority{Dir: dir, PEM: certificatePEM(root), Leaf: leaf}, nil
}

// Write puts a file in the authority's folder, and returns its path.
func (a *Authority) Write(name string, content []byte) (string, error) {
	path := filepath.Join(a.Dir, name)
	return path, writeFile(path, content)
}

// loadOrCreateRoot keeps the key and the certificate in one file, so that two shims cannot mix theirs.
func loadOrCreateRoot(path string, hosts []string) (tls.Certificate, error) {
	root, err := tls.LoadX509KeyPair(path, path)
	if err == nil && time.Until(root.Leaf.NotAfter) >= renewBefore {
		return root, nil
	}

	root, err = newRoot(hosts)
	if err != nil {
		return tls.Certificate{}, err
	}
	return root, saveRoot(path, root)
}

func saveRoot(path string, root tls.Certificate) error {
	key, err := x509.MarshalPKCS8PrivateKey(root.PrivateKey)
	if err != nil {
		return err
	}
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	return writeFile(path, slices.Concat(keyPEM, certificatePEM(root)))
}

func certificatePEM(cert tls.Certificate) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]})
}

func writeFile(path string, content []byte) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
