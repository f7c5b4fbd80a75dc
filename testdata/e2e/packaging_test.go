package e2e

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/testdata/e2e/stack"
)

func TestArchiveHoldsWorkingPrograms(t *testing.T) {
	testkit.Home(t)
	dist := t.TempDir()
	name := "mcpotel_1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	output(t, "make", "-C", testkit.Path("."), "dist", "DIST="+dist, "VERSION=v1.2.3", "TARGETS="+runtime.GOOS+"/"+runtime.GOARCH)
	t.Chdir(dist)
	require.Equal(t, fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte(testkit.Read(name+".tar.gz"))), name), testkit.Read("checksums.txt"))
	output(t, "tar", "-xzf", name+".tar.gz")
	require.Equal(t, "mcpotel version v1.2.3\n", output(t, name+"/mcpotel", "--version"))
	output(t, name+"/otelcol-mcp", "validate", "--config", name+"/config/sidecar.yaml")
}

func TestBashCompletesCommandsAndFlags(t *testing.T) {
	testkit.Home(t)
	require.NoError(t, exec.Command("bash", "-c", `source <("$0" completion bash) && complete -p mcpotel`, mcpotel).Run())
	require.Contains(t, output(t, mcpotel, "__complete", "u"), "unwrap\t")
	require.Contains(t, output(t, mcpotel, "__complete", "export", "--format", ""), "html\n")
}

func TestDoctorFindsFramesThatWaitForACollector(t *testing.T) {
	testkit.Home(t)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	address := testkit.FreeAddress(t)
	t.Setenv("MCPOTEL_COLLECTOR", address)
	output(t, mcpotel, "call", "tools/list", "--", mcpotel, "demo-server", "recipes")
	said, err := exec.Command(mcpotel, "doctor").Output()
	require.EqualError(t, err, "exit status 1")
	require.Regexp(t, `(?s)cannot reach the collector.*frames of 1 session are waiting`, string(said))

	stack.StartCollector(t, otelcol, testkit.Path("config/laptop.yaml"), "", "MCPOTEL_LISTEN="+address)
	output(t, mcpotel, "send")
	require.Contains(t, output(t, mcpotel, "doctor"), "takes frames")
}
