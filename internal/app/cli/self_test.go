package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestBuiltByGoRun(t *testing.T) {
	hash := strings.Repeat("4f", 32)
	for executable, want := range map[string]bool{
		"/tmp/go-build750538541/b001/exe/mcpotel":           true,
		"/home/a/.cache/go-build/4f/" + hash + "-d/mcpotel": true,
		"/ci/cache/4f/" + hash + "-d/mcpotel":               true,
		"/home/a/go/bin/mcpotel":                            false,
		"/nix/store/" + hash + "-mcpotel/bin/mcpotel":       false,
	} {
		require.Equal(t, want, builtByGoRun(executable), executable)
	}
}

func TestInvocationAfterGoRun(t *testing.T) {
	const temporary = "/tmp/go-build1/b001/exe/mcpotel"

	t.Chdir(testkit.Path("."))
	require.Equal(t, "go run ./cmd/mcpotel", invocation(temporary))

	// Elsewhere it is the import path of the main package, which here is the test's.
	t.Chdir(t.TempDir())
	require.Regexp(t, `^go run github.com/mcpotel/mcpotel/`, invocation(temporary))
}

func TestInvocationOfABuiltProgram(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a program needs an extension")
	}
	install := func() string {
		path := filepath.Join(t.TempDir(), "mcpotel")
		require.NoError(t, os.WriteFile(path, nil, 0o700))
		return path
	}
	self := install()
	another := install()
	setArgs(t, "my tools/mcpotel", "demo")

	for name, test := range map[string]struct{ path, want string }{
		"it is in PATH":        {path: filepath.Dir(self), want: "mcpotel"},
		"none is in PATH":      {path: t.TempDir(), want: "'my tools/mcpotel'"},
		"another one is there": {path: filepath.Dir(another), want: "'my tools/mcpotel'"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PATH", test.path)
			require.Equal(t, test.want, invocation(self))
		})
	}
}

func TestWrapRefusesWhatGoRunBuilt(t *testing.T) {
	inMovedCache := "/ci/cache/4f/" + strings.Repeat("4f", 32) + "-d/mcpotel"
	for _, self := range []string{"/tmp/go-build1/b001/exe/mcpotel", inMovedCache} {
		_, err := lastingPath(self)
		require.ErrorContains(t, err, "install mcpotel first", self)
	}
}

func TestLastingPathPrefersTheLinkThatStartedTheProgram(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	self := filepath.Join(t.TempDir(), "mcpotel-1.0")
	link := filepath.Join(t.TempDir(), "mcpotel")
	require.NoError(t, os.WriteFile(self, nil, 0o700))
	require.NoError(t, os.Symlink(self, link))
	t.Setenv("PATH", filepath.Dir(link))

	for startedAs, want := range map[string]string{"mcpotel": link, "another": self} {
		setArgs(t, startedAs)
		path, err := lastingPath(self)
		require.NoError(t, err)
		require.Equal(t, want, path)
	}
}

func TestCommandLine(t *testing.T) {
	for want, command := range map[string][]string{
		`npx -y @scope/files /a/b`:   {"npx", "-y", "@scope/files", "/a/b"},
		`sh -c 'a | b' ''`:           {"sh", "-c", "a | b", ""},
		`say 'it'\''s' '$HOME'`:      {"say", "it's", "$HOME"},
		`db --password '[redacted]'`: {"db", "--password", "hunter2"},
	} {
		require.Equal(t, want, commandLine(command))
	}
}

func setArgs(t *testing.T, args ...string) {
	before := os.Args
	t.Cleanup(func() { os.Args = before })
	os.Args = args
}
