package home

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInheritedVariablesFillOnlyTheGaps(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("MCPOTEL_HOME", "state")
	t.Setenv("MCPOTEL_RUN", "theirs")
	t.Setenv("MCPOTEL_REDACT", "true")
	t.Setenv("MCPOTEL_COLLECTOR", "http://127.0.0.1:4319")
	Inherit(Variables())
	t.Cleanup(func() { Inherit(nil) })

	t.Chdir(t.TempDir())
	require.NoError(t, os.Unsetenv("MCPOTEL_HOME"))
	require.NoError(t, os.Unsetenv("MCPOTEL_REDACT"))
	t.Setenv("MCPOTEL_RUN", "ours")
	t.Setenv("MCPOTEL_COLLECTOR", "")

	for name, want := range map[string]string{
		"MCPOTEL_HOME":      filepath.Join(dir, "state"),
		"MCPOTEL_REDACT":    "true",
		"MCPOTEL_RUN":       "ours",
		"MCPOTEL_COLLECTOR": "",
	} {
		require.Equal(t, want, getenv(name), name)
	}
	require.Empty(t, os.Getenv("MCPOTEL_REDACT"))
}
