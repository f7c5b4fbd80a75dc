package localca

import (
	"crypto/x509"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestTrustingReadsAFileHoweverItWasSaved(t *testing.T) {
	a, err := Open(t.TempDir(), []string{"mcp.test"})
	require.NoError(t, err)

	for name, saved := range map[string]encoding.Encoding{
		"UTF-8":            unicode.UTF8,
		"UTF-8 with a BOM": unicode.UTF8BOM,
		"UTF-16":           unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			content, err := saved.NewEncoder().Bytes(a.PEM)
			require.NoError(t, err)
			file, err := a.Write("ca.pem", content)
			require.NoError(t, err)

			roots, err := Trusting(file)
			require.NoError(t, err)
			_, err = a.Leaf.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "mcp.test"})
			require.NoError(t, err)
		})
	}
}

func TestTrustingWithoutACertificate(t *testing.T) {
	roots, err := Trusting("")
	require.NoError(t, err)
	require.Nil(t, roots)

	file := filepath.Join(t.TempDir(), "ca.pem")
	_, err = Trusting(file)
	require.ErrorContains(t, err, file)

	require.NoError(t, writeFile(file, []byte("hello")))
	_, err = Trusting(file)
	require.EqualError(t, err, file+" holds no PEM certificate")
}
