// Package localca is a certificate authority that can vouch for a few hosts and no others.
package localca

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/atomicfile"
	"github.com/mcpotel/mcpotel/internal/base/ids"
)

const (
	lifetime = 90 * 24 * time.Hour
	// An authority with less than this left is replaced.
	renewal = 30 * 24 * time.Hour
)

// Authority is kept between runs, so that a client need not be restarted with the shim.
type Authority struct {
	// Dir holds its files.
	Dir string
	// PEM is its certificate.
	PEM []byte
	// Leaf is a certificate for all its hosts.
	Leaf tls.Certificate
}

// Open loads or makes the authority for exactly these hosts, in a folder of its own below dir.
func Open(dir string, hosts []string) (*Authority, error) {
	hosts = slices.Compact(slices.Sorted(slices.Values(hosts)))
	a := &Authority{Dir: filepath.Join(dir, ids.Short(hosts...))}
	if err := os.MkdirAll(a.Dir, 0o700); err != nil {
		return nil, err
	}
	// One file holds the key and the certificate, so that two shims cannot mix theirs.
	private := filepath.Join(a.Dir, "private.pem")
	root, err := tls.LoadX509KeyPair(private, private)
	if err != nil || time.Until(root.Leaf.NotAfter) < renewal {
		if root, err = newRoot(hosts); err == nil {
			err = save(private, root)
		}
	}
	if err != nil {
		return nil, err
	}
	a.PEM = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate[0]})
	a.Leaf, err = newLeaf(root, hosts)
	return a, err
}

// Write puts a file in the authority's folder, and returns its path.
func (a *Authority) Write(name string, content []byte) (string, error) {
	path := filepath.Join(a.Dir, name)
	return path, atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func save(path string, root tls.Certificate) error {
	key, err := x509.MarshalPKCS8PrivateKey(root.PrivateKey)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
			pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate[0]})))
		return err
	})
}

func split(hosts []string) (names []string, addresses []net.IP) {
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip == nil {
			names = append(names, host)
		} else if short := ip.To4(); short != nil {
			addresses = append(addresses, short)
		} else {
			addresses = append(addresses, ip)
		}
	}
	return names, addresses
}

func newRoot(hosts []string) (tls.Certificate, error) {
	names, addresses := split(hosts)
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: "mcpotel local authority", OrganizationalUnit: []string{ids.Short(strings.Join(hosts, " "), rand.Text())}},
		NotAfter: time.Now().Add(lifetime), KeyUsage: x509.KeyUsageCertSign,
		IsCA: true, MaxPathLenZero: true, PermittedDNSDomainsCritical: true, PermittedDNSDomains: names,
	}
	for _, ip := range addresses {
		template.PermittedIPRanges = append(template.PermittedIPRanges, &net.IPNet{IP: ip, Mask: net.CIDRMask(8*len(ip), 8*len(ip))})
	}
	// A kind of name that has no constraint is free.
	if len(names) == 0 {
		template.PermittedDNSDomains = []string{"invalid"}
	}
	if len(addresses) == 0 {
		template.ExcludedIPRanges = []*net.IPNet{{IP: net.IPv4zero.To4(), Mask: net.CIDRMask(0, 32)}, {IP: net.IPv6zero, Mask: net.CIDRMask(0, 128)}}
	}
	return issue(template, nil)
}

func newLeaf(root tls.Certificate, hosts []string) (tls.Certificate, error) {
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "mcpotel proxy"}, NotAfter: root.Leaf.NotAfter, KeyUsage: x509.KeyUsageDigitalSignature}
	template.DNSNames, template.IPAddresses = split(hosts)
	return issue(template, &root)
}

// issue signs a certificate with a new key. Without an issuer it signs itself.
func issue(template *x509.Certificate, issuer *tls.Certificate) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore, template.BasicConstraintsValid = time.Now().Add(-time.Hour), true
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, &key.PublicKey, issuer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}
