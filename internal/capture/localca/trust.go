package localca

import (
	"crypto/x509"
	"fmt"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Trusting returns the system's authorities together with those in a PEM file.
// Without a file it returns nil, which crypto/tls takes for the system's.
func Trusting(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}

	roots := systemRoots()
	if err := addFile(roots, file); err != nil {
		return nil, err
	}
	return roots, nil
}

// TrustingReadable is [Trusting] for files that were meant for another program. It passes over those that it cannot read.
func TrustingReadable(files []string) *x509.CertPool {
	roots := systemRoots()
	for _, file := range files {
		_ = addFile(roots, file)
	}
	return roots
}

func systemRoots() *x509.CertPool {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return x509.NewCertPool()
	}
	return roots
}

func addFile(roots *x509.CertPool, file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	// Windows tools save text with a byte order mark, and some as UTF-16.
	pem, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}

	if !roots.AppendCertsFromPEM(pem) {
		return fmt.Errorf("%s holds no PEM certificate", file)
	}
	return nil
}
