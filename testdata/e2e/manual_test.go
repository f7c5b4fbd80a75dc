package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/testdata/e2e/stack"
)

// codeBlock is a fenced block of a page of the manual.
type codeBlock struct{ language, text string }

var fence = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")

// codeBlocks returns those of a page, from a heading on.
func codeBlocks(t *testing.T, page, heading string) (blocks []codeBlock) {
	_, section, found := strings.Cut(testkit.Read(testkit.Path(page)), heading+"\n")
	require.True(t, found, "%s has no heading %q", page, heading)
	for _, match := range fence.FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, codeBlock{language: match[1], text: match[2]})
	}
	return blocks
}

// run runs a block of shell commands in dir, and returns what they printed.
func (b codeBlock) run(t *testing.T, dir string, env ...string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", b.text)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", b.text, out)
	return string(out)
}

// requireIn checks that each line of a block of output was printed. Spaces may differ, and … stands for anything.
func (b codeBlock) requireIn(t *testing.T, printed string) {
	t.Helper()
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	for line := range strings.Lines(b.text) {
		require.Regexp(t, strings.ReplaceAll(regexp.QuoteMeta(squeeze(line)), "…", ".*"), squeeze(printed))
	}
}

func TestTheTutorial(t *testing.T) {
	testkit.Home(t)
	dir := t.TempDir()
	// With these, npx finds the server without a network.
	require.NoError(t, os.Symlink(testkit.Path("testdata/e2e/node_modules"), filepath.Join(dir, "node_modules")))
	env := []string{"npm_config_offline=true", "PATH=" + filepath.Dir(mcpotel) + ":" + os.Getenv("PATH")}
	blocks := codeBlocks(t, "docs/getting-started/tutorial.md", "## 1. Capture a session")
	require.Greater(t, len(blocks), 8)

	var printed string
	for _, block := range blocks {
		if block.language == "sh" {
			printed = block.run(t, dir, env...)
		} else {
			block.requireIn(t, printed)
		}
	}
}

func TestTheREADMEsFirstCommandRunsTheDemo(t *testing.T) {
	testkit.Home(t)
	blocks := codeBlocks(t, "README.md", "# mcpotel")
	first, _, _ := strings.Cut(blocks[0].text, "\n")

	printed := codeBlock{text: first}.run(t, testkit.Path("."))

	blocks[1].requireIn(t, printed)
}

func TestTheManualsManifestBuildsAnotherCollector(t *testing.T) {
	testkit.Home(t)
	dir := t.TempDir()
	blocks := codeBlocks(t, "docs/guides/own-collector.md", "# Build your own collector")
	require.Len(t, blocks, 4, "the manifest, the command, the config and the output")
	testkit.Write(t, filepath.Join(dir, "manifest.yaml"), strings.Replace(blocks[0].text, "/path/to/mcpotel", testkit.Path("."), 1))
	blocks[1].run(t, dir)
	testkit.Write(t, filepath.Join(dir, "config.yaml"), blocks[2].text)

	c := stack.StartCollector(t, filepath.Join(dir, "my-collector", "my-collector"), filepath.Join(dir, "config.yaml"), "")
	output(t, mcpotel, "demo", "--collector", c.Address)

	testkit.Wait(t, "a loop", func() bool { return strings.Contains(c.Errors(), blocks[3].text) })
}
