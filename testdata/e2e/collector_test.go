package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// collector is a running otelcol-mcp.
type collector struct {
	*testkit.Process
	address, health string
	recordings      string
	// metrics is the address of its own, in the configs that have them.
	metrics string
}

// startCollector runs a shipped config, unchanged, on the test's home.
func startCollector(t *testing.T, binary, config, backend string, env ...string) *collector {
	c := &collector{
		address:    testkit.FreeAddress(t),
		health:     testkit.FreeAddress(t),
		metrics:    testkit.FreeAddress(t),
		recordings: filepath.Join(os.Getenv("MCPOTEL_HOME"), "collector", "recordings"),
	}
	_, metricsPort, _ := strings.Cut(c.metrics, ":")
	settings := []string{
		"MCPOTEL_LISTEN=" + c.address,
		"MCPOTEL_HEALTH=" + c.health,
		"MCPOTEL_TELEMETRY_PORT=" + metricsPort,
		"MCPOTEL_BACKEND=http://" + backend,
	}

	cmd := exec.Command(binary, "--config", config)
	cmd.Env = slices.Concat(os.Environ(), settings, env)
	c.Process = testkit.Start(t, cmd)
	testkit.Wait(t, "the collector", func() bool {
		return strings.Contains(c.Errors(), "Everything is ready")
	})
	return c
}

func (c *collector) stop(t *testing.T) {
	require.NoError(t, c.Process.Process.Signal(syscall.SIGTERM))
	require.Equal(t, "exit status 0", c.Status())
}

// requireCopies waits until the collector's recordings are the shims', byte for byte.
func (c *collector) requireCopies(t *testing.T, dir string) {
	t.Helper()
	want := testkit.ReadAll(dir)
	require.NotEmpty(t, want)
	slices.Sort(want)
	testkit.Wait(t, "the jsonl output to equal the recordings", func() bool {
		got := testkit.ReadAll(c.recordings)
		slices.Sort(got)
		return slices.Equal(got, want)
	})
}
