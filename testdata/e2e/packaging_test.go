package e2e

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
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

func TestTheManualsManifestBuildsAnotherCollector(t *testing.T) {
	testkit.Home(t)
	dir := t.TempDir()
	manifest := regexp.MustCompile("(?s)## In your own collector.*?```yaml\n(.*?)```").FindStringSubmatch(testkit.Read(testkit.Path("docs/guides/collector.md")))[1]
	testkit.Write(t, filepath.Join(dir, "manifest.yaml"), manifest+fmt.Sprintf("replaces: [%s => %s]\ndist: {name: theirs, output_path: %s}\n", module, testkit.Path("."), dir))
	output(t, "go", "tool", "-C", testkit.Path("."), "-modfile=tools/go.mod", "builder", "--config", filepath.Join(dir, "manifest.yaml"))

	testkit.Write(t, filepath.Join(dir, "config.yaml"), `
receivers: {mcp: {endpoint: "${env:MCPOTEL_LISTEN}"}}
processors: {mcp_call: , mcp_loop: , mcp_redact: }
exporters: {debug: {verbosity: detailed, sampling_initial: 1000}}
service:
  pipelines: {traces: {receivers: [mcp], processors: [mcp_call, mcp_loop, mcp_redact], exporters: [debug]}}
  telemetry: {metrics: {level: none}}
`)
	c := startCollector(t, filepath.Join(dir, "theirs"), filepath.Join(dir, "config.yaml"), "")
	output(t, mcpotel, "demo", "--collector", c.address)
	testkit.Wait(t, "a loop", func() bool {
		return strings.Contains(c.Errors(), "mcpotel.finding.rule: Str(loop.repeat)")
	})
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

	startCollector(t, otelcol, testkit.Path("config/laptop.yaml"), "", "MCPOTEL_LISTEN="+address)
	output(t, mcpotel, "send")
	require.Contains(t, output(t, mcpotel, "doctor"), "takes frames")
}
