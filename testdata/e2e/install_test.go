package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

const module = "github.com/mcpotel/mcpotel"

// TestInstallsFromAGitURL does what the README says, with the module's URL pointing at a snapshot of this tree.
func TestInstallsFromAGitURL(t *testing.T) {
	repo := t.TempDir()
	bin := t.TempDir()
	root := testkit.Path(".")
	git := func(args ...string) string {
		return output(t, append([]string{"git", "--git-dir", repo, "--work-tree", root, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	output(t, "git", "init", "--quiet", "--bare", repo)
	git("add", "--all", root)
	git("commit", "--quiet", "--message", "Snapshot")
	commit := strings.TrimSpace(git("rev-parse", "HEAD"))

	elsewhere := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(elsewhere, "laptop.yaml"), []byte(git("show", "HEAD:config/laptop.yaml")), 0o600))
	t.Chdir(elsewhere)
	install := exec.Command("go", "install", module+"/cmd/mcpotel@"+commit, module+"/cmd/otelcol-mcp@"+commit)
	install.Env = append(os.Environ(), "GOBIN="+bin, "GOPRIVATE="+module, "CGO_ENABLED=0", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repo+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	out, err := install.CombinedOutput()
	require.NoError(t, err, "%s", out)

	sessions := testkit.Home(t)
	c := startCollector(t, filepath.Join(bin, "otelcol-mcp"), "laptop.yaml", "")
	require.Contains(t, output(t, filepath.Join(bin, "mcpotel"), "demo"), "1 run, 4 sessions")
	for !strings.Contains(c.Line(), "tools/call order") {
		continue
	}
	c.requireCopies(t, sessions)
}
