package shim

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/capture/localca"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestClientEnvAddsTheAuthorityOnceToWhatIsTrusted(t *testing.T) {
	dir := t.TempDir()
	ca, err := localca.Open(dir, []string{"mcp.test"})
	require.NoError(t, err)
	for name, content := range map[string]string{"SSL_CERT_FILE": "general", "CURL_CA_BUNDLE": "curl", nodeExtraCerts: "node"} {
		testkit.Write(t, filepath.Join(dir, name), content)
		t.Setenv(name, filepath.Join(dir, name))
	}
	t.Setenv("REQUESTS_CA_BUNDLE", "")

	// The second time is in a shell that has the variables of the first.
	for range 2 {
		env, err := trustEnv(ca)
		require.NoError(t, err)

		values := map[string]string{}
		for _, v := range env {
			values[v.name] = v.value
		}
		for name, trusted := range map[string]string{
			"SSL_CERT_FILE":      "general",
			"REQUESTS_CA_BUNDLE": "general",
			"CURL_CA_BUNDLE":     "curl",
			nodeExtraCerts:       "node",
		} {
			require.Equal(t, trusted+"\n"+string(ca.PEM), testkit.Read(values[name]), name)
			t.Setenv(name, values[name])
		}
	}
}

func TestVariablesAreQuotedForTheShell(t *testing.T) {
	for _, test := range []struct{ value, posix, powerShell string }{
		{value: "/Home/a.pem", posix: "export A=/Home/a.pem", powerShell: "$env:A = '/Home/a.pem'"},
		{value: "a $b", posix: "export A='a $b'", powerShell: "$env:A = 'a $b'"},
		{value: "it's", posix: `export A='it'\''s'`, powerShell: "$env:A = 'it''s'"},
	} {
		v := envVar{name: "A", value: test.value}
		require.Equal(t, test.posix, v.forPOSIXShell())
		require.Equal(t, test.powerShell, v.forPowerShell())
	}
}
