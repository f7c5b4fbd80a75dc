package localca

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestEvenItsKeyVouchesOnlyForItsHosts(t *testing.T) {
	dir := t.TempDir()
	for _, hosts := range [][]string{{"mcp.test"}, {"localhost", "mcp.test"}} {
		a, err := Open(dir, hosts)
		require.NoError(t, err)
		again, err := Open(dir, hosts)
		require.NoError(t, err)
		require.Equal(t, a.PEM, again.PEM)

		roots := x509.NewCertPool()
		require.True(t, roots.AppendCertsFromPEM(a.PEM))
		_, err = again.Leaf.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: hosts[0]})
		require.NoError(t, err)

		private := filepath.Join(a.Dir, "private.pem")
		root, err := tls.LoadX509KeyPair(private, private)
		require.NoError(t, err)
		for _, other := range []string{"other.test", "xmcp.test", "127.0.0.2", "::2"} {
			leaf, err := newLeaf(root, []string{other})
			require.NoError(t, err)
			_, err = leaf.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: other})
			require.ErrorContains(t, err, "not authorized to sign", "%s for %s", hosts, other)
		}

		if runtime.GOOS != "windows" {
			info, err := os.Stat(private)
			require.NoError(t, err)
			require.Equal(t, os.FileMode(0o600), info.Mode())
		}
	}
}

func TestAnAuthorityForAnAddressHasNoKey(t *testing.T) {
	dir := t.TempDir()
	for _, hosts := range [][]string{{"127.0.0.1"}, {"::1", "mcp.test"}} {
		a, err := Open(dir, hosts)
		require.NoError(t, err)
		again, err := Open(dir, hosts)
		require.NoError(t, err)
		require.Equal(t, a.PEM, again.PEM)

		block, _ := pem.Decode(a.PEM)
		root, err := x509.ParseCertificate(block.Bytes)
		require.NoError(t, err)
		require.Empty(t, slices.Concat(root.PermittedIPRanges, root.ExcludedIPRanges), "BoringSSL refuses these")
		require.Len(t, root.PermittedDNSDomains, 1)

		roots := x509.NewCertPool()
		roots.AddCert(root)
		for _, host := range hosts {
			_, err = again.Leaf.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host})
			require.NoError(t, err)
		}

		// The one key on disk is the server's, whose certificate can sign no other.
		files, err := os.ReadDir(a.Dir)
		require.NoError(t, err)
		require.Len(t, files, 1)
		stored, err := os.ReadFile(filepath.Join(a.Dir, files[0].Name()))
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(stored), "BEGIN PRIVATE KEY"))
		pair, err := tls.X509KeyPair(stored, stored)
		require.NoError(t, err)
		require.False(t, pair.Leaf.IsCA)
	}
}

func TestEachSetOfHostsHasOneAuthority(t *testing.T) {
	dir := t.TempDir()
	open := func(hosts ...string) []byte {
		a, err := Open(dir, hosts)
		require.NoError(t, err)
		return a.PEM
	}
	require.Equal(t, open("a.test", "b.test"), open("b.test", "a.test", "b.test"))
	require.NotEqual(t, open("a.test", "b.test"), open("a.test"))
}

func TestAnAuthorityIsReplacedNearItsEnd(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		open := func() []byte {
			a, err := Open(dir, []string{"mcp.test"})
			require.NoError(t, err)
			return a.PEM
		}
		const day = 24 * time.Hour
		first := open()

		time.Sleep(59 * day)
		require.Equal(t, first, open())

		time.Sleep(2 * day)
		require.NotEqual(t, first, open())
	})
}
