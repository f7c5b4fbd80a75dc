//go:build unix

// The tests of package shim_test run the shim as a process, through the mcpotel command.
package shim_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/app/cli"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mcpotel": func() { os.Exit(cli.Main()) }})
}

const (
	ping     = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	callRead = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read"}}`
)

func reply(id int) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{}}`, id) }

// padded is a notification with size bytes of padding.
func padded(id, size int) string {
	const format = `{"jsonrpc":"2.0","method":"notifications/message","params":{"n":%d,"pad":"%s"}}`
	return fmt.Sprintf(format, id, strings.Repeat("x", size))
}

// mcpotel runs a command, and returns its stdout.
func mcpotel(args ...string) string {
	out, _ := exec.Command("mcpotel", args...).Output()
	return string(out)
}

// proxy starts a shim, in a process group of its own, around a shell script.
func proxy(t *testing.T, script string, flags ...string) *testkit.Process {
	args := slices.Concat([]string{"proxy"}, flags, []string{"--", "sh", "-c", script})
	cmd := exec.Command("mcpotel", args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Dir = t.TempDir()

	p := testkit.Start(t, cmd)
	t.Cleanup(func() { _ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL) })
	return p
}

// echo sends each line to a shim around cat, and waits for it to come back.
func echo(t *testing.T, p *testkit.Process, lines ...string) {
	for _, line := range lines {
		p.Send(line)
		require.Equal(t, line, p.Line())
	}
}

// finish closes a shim's input, and waits for its clean exit.
func finish(t *testing.T, p *testkit.Process) {
	require.NoError(t, p.In.Close())
	require.Equal(t, "exit status 0", p.Status())
}

// kill ends a shim with no chance to clean up, and waits for that.
func kill(t *testing.T, p *testkit.Process) {
	require.NoError(t, p.Process.Kill())
	p.Status()
}

// recordingIn returns the content of the first recording in a folder.
func recordingIn(dir string) string { return testkit.ReadAll(dir)[0] }
