package localca

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/ids"
)

// clockSkew is how far back a new certificate is valid, for a client whose clock is behind.
const clockSkew = time.Hour

// newRoot makes an authority that is constrained to hosts. If an address is among them, it allows every address.
func newRoot(hosts []string) (tls.Certificate, error) {
	// Clients look an authority up by its subject, so no two may have the same.
	unique := ids.Short(strings.Join(hosts, " "), rand.Text())
	names, addresses := splitHosts(hosts)

	template := &x509.Certificate{
		Subject:                     pkix.Name{CommonName: "mcpotel local authority", OrganizationalUnit: []string{unique}},
		NotAfter:                    time.Now().Add(lifetime),
		KeyUsage:                    x509.KeyUsageCertSign,
		IsCA:                        true,
		MaxPathLenZero:              true,
		PermittedDNSDomainsCritical: true,
		PermittedDNSDomains:         names,
	}

	// X.509 allows every name of a kind that has no constraint, so an unused kind is shut explicitly.
	if len(names) == 0 {
		template.PermittedDNSDomains = []string{"invalid"}
	}
	if len(addresses) == 0 {
		template.ExcludedIPRanges = []*net.IPNet{
			{IP: net.IPv4zero.To4(), Mask: net.CIDRMask(0, 8*net.IPv4len)},
			{IP: net.IPv6zero, Mask: net.CIDRMask(0, 8*net.IPv6len)},
		}
	}
	return issue(template, nil)
}

// newLeaf makes a server certificate for hosts.
func newLeaf(root tls.Certificate, hosts []string) (tls.Certificate, error) {
	names, addresses := splitHosts(hosts)
	return issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "mcpotel proxy"},
		NotAfter:    root.Leaf.NotAfter,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		DNSNames:    names,
		IPAddresses: addresses,
	}, &root)
}

// newSealedChain makes a server certificate for hosts, followed by that of an authority whose key nobody has.
func newSealedChain(hosts []string) (tls.Certificate, error) {
	root, err := newRoot(hosts)
	if err != nil {
		return tls.Certificate{}, err
	}
	chain, err := newLeaf(root, hosts)
	chain.Certificate = append(chain.Certificate, root.Certificate[0])
	return chain, err
}

// splitHosts tells DNS names from IP addresses. An IPv4 address comes in its 4-byte form.
func splitHosts(hosts []string) (names []string, addresses []net.IP) {
	for _, host := range hosts {
		ip := net.ParseIP(host)
		switch {
		case ip == nil:
			names = append(names, host)
		case ip.To4() != nil:
			addresses = append(addresses, ip.To4())
		default:
			addresses = append(addresses, ip)
		}
	}
	return names, addresses
}

// issue makes a certificate with a new key. Without an issuer it signs itself.
func issue(template *x509.Certificate, issuer *tls.Certificate) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}

	template.NotBefore = time.Now().Add(-clockSkew)
	template.BasicConstraintsValid = true
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, &key.PublicKey, issuer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}

	parsed, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: parsed}, err
}
