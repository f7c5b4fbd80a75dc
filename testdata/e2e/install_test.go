package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/testdata/e2e/stack"
)

// snapshot commits this tree to a repository of its own, and returns the URL and the commit.
func snapshot(t *testing.T) (url, commit string) {
	repo := t.TempDir()
	root := testkit.Path(".")
	git := func(args ...string) string {
		options := []string{"git", "--git-dir", repo, "--work-tree", root, "-c", "user.name=test", "-c", "user.email=test@example.com"}
		return output(t, append(options, args...)...)
	}
	output(t, "git", "init", "--quiet", "--bare", repo)
	git("add", "--all", root)
	git("commit", "--quiet", "--message", "Snapshot")
	return "file://" + repo, strings.TrimSpace(git("rev-parse", "HEAD"))
}

func TestInstallsFromAGitURL(t *testing.T) {
	url, commit := snapshot(t)
	env := []string{"URL=" + url, "COMMIT=" + commit, "CGO_ENABLED=0", "GIT_ALLOW_PROTOCOL=file"}
	blocks := codeBlocks(t, "docs/getting-started/install.md", "## From a git URL")
	dir := t.TempDir()
	cloned := t.TempDir()
	direct := t.TempDir()

	blocks[0].run(t, dir, append(env, "GOBIN="+cloned)...)
	blocks[1].run(t, dir, append(env, "GOBIN="+direct)...)

	sessions := testkit.Home(t)
	c := stack.StartCollector(t, filepath.Join(cloned, "otelcol-mcp"), filepath.Join(dir, "mcpotel", "config", "laptop.yaml"), "")
	for _, bin := range []string{cloned, direct} {
		require.Contains(t, output(t, filepath.Join(bin, "mcpotel"), "demo"), "1 run, 4 sessions")
	}
	for !strings.Contains(c.Line(), "tools/call order") {
		continue
	}
	c.RequireCopies(t, sessions)
}
