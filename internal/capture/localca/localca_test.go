package localca

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestEvenItsKeyVouchesOnlyForItsHosts(t *testing.T) {
	dir := t.TempDir()
	for _, hosts := range [][]string{{"mcp.test"}, {"127.0.0.1"}, {"::1", "mcp.test"}} {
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
