//go:build unix

package shim_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/app/cli"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mcpotel": func() { os.Exit(cli.Main()) }})
}

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

func reply(id int) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{}}`, id) }

// proxy starts a shim, in a process group of its own, around a shell script.
func proxy(t *testing.T, script string, flags ...string) *testkit.Process {
	cmd := exec.Command("mcpotel", append(append([]string{"proxy"}, flags...), "--", "sh", "-c", script)...)
	cmd.SysProcAttr, cmd.Dir = &syscall.SysProcAttr{Setpgid: true}, t.TempDir()
	p := testkit.Start(t, cmd)
	t.Cleanup(func() { _ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL) })
	return p
}

func mcpotel(args ...string) string {
	out, _ := exec.Command("mcpotel", args...).Output()
	return string(out)
}

func running(pid string) bool {
	if stat := testkit.Read("/proc/" + pid + "/stat"); strings.Contains(stat, ") Z ") {
		return false // a container's first process may never reap it
	}
	n, _ := strconv.Atoi(pid)
	return syscall.Kill(n, 0) == nil
}

func TestRelaysAndRecordsEveryByte(t *testing.T) {
	sessions := testkit.Home(t)
	input := "Starting...\n" + reply(1) + "\r\n\xff\xfe\n\n\r\n ok" + reply(2) + "\n{\"a\":\"\\ud800\",\r\"b\":1.0}\n" + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "\nno newline"
	cmd := exec.Command("mcpotel", "proxy", "--", "sh", "-c", `cat; printf 'log\r\n\377' >&2`)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	require.NoError(t, cmd.Run())

	require.Equal(t, input, stdout.String())
	require.Equal(t, "log\r\n\xff", stderr.String())
	for direction, want := range map[string]string{"c2s": input, "s2c": input, "stderr": stderr.String()} {
		require.Equal(t, want, mcpotel("export", "--format", "wire", "--direction", direction))
	}
	testkit.RequireSchema(t, testkit.ReadAll(sessions)[0])
	files, _ := filepath.Glob(sessions + "/*")
	for path, mode := range map[string]os.FileMode{sessions: 0o700, files[0]: 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, mode, info.Mode().Perm())
	}
}

func TestHugeResultIsForwardedWholeAndStillPairs(t *testing.T) {
	testkit.Home(t)
	want := `{"jsonrpc":"2.0","id":1,"result":{"text":"` + strings.Repeat("a", 70_000) + "\"}}\n" +
		`{"result":{"text":"` + strings.Repeat("b", 40<<20) + `"},"jsonrpc":"2.0","id":2}` + "\n" + reply(3) + "\n"
	replies := filepath.Join(t.TempDir(), "replies")
	require.NoError(t, os.WriteFile(replies, []byte(want), 0o600))
	p := proxy(t, "read a; read b; read c; cat "+replies)
	for id := 1; id <= 3; id++ {
		p.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"read"}}`, id))
	}
	got, err := io.ReadAll(p.Out)
	require.NoError(t, err)
	require.Equal(t, sha256.Sum256([]byte(want)), sha256.Sum256(got))
	require.Equal(t, "exit status 0", p.Status())
	require.JSONEq(t, `[3,0,0,["capture.cut"]]`, gjson.Get(mcpotel("analyze", "--json"), "[totals.tool_calls,totals.unanswered,totals.errors,findings.#.rule]").Raw)
}

func TestNoResponseIsRecordedBeforeItsRequest(t *testing.T) {
	sessions := testkit.Home(t)
	p := proxy(t, "exec cat")
	for id := range 50 {
		p.Send(reply(id))
		require.Equal(t, reply(id), p.Line())
	}
	require.NoError(t, p.Process.Kill()) // and nothing that was received is missing
	p.Status()
	var directions string
	for _, e := range testkit.Entries(t, testkit.ReadAll(sessions)[0]) {
		directions += string(e.Frame.Dir)
	}
	require.Equal(t, strings.Repeat("c2ss2c", 50), directions)
}

func TestLeavesNoServerBehind(t *testing.T) {
	testkit.Home(t)
	for name, c := range map[string]struct {
		signal syscall.Signal
		group  bool
	}{"SIGTERM": {syscall.SIGTERM, false}, "SIGKILL": {syscall.SIGKILL, false}, "SIGKILL to the group": {syscall.SIGKILL, true}} {
		t.Run(name, func(t *testing.T) {
			p := proxy(t, "sleep 600 & echo $$; echo $!; wait")
			server, grandchild, target := p.Line(), p.Line(), p.Process.Pid
			if c.group {
				target = -target
			}
			require.NoError(t, syscall.Kill(target, c.signal))
			require.Equal(t, "signal: "+c.signal.String(), p.Status())
			testkit.Wait(t, "the server to end", func() bool { return !running(server) })
			testkit.Wait(t, "the grandchild to fare as it would alone", func() bool { return running(grandchild) != c.group })
		})
	}
}

func TestGuardEndsAServerThatLinuxWouldNot(t *testing.T) {
	if _, err := exec.LookPath("setpriv"); err != nil {
		t.Skip("setpriv, which clears the parent-death signal, is not installed")
	}
	testkit.Home(t)
	p := proxy(t, `exec setpriv --pdeathsig clear sh -c 'trap "echo up" USR1; echo $$; while :; do sleep 0.05; done'`)
	server := p.Line()
	require.NoError(t, p.Process.Signal(syscall.SIGUSR1)) // the answer shows that the guard is there
	require.Equal(t, "up", p.Line())
	require.NoError(t, p.Process.Kill())
	testkit.Wait(t, "the server to end", func() bool { return !running(server) })
}

func TestServerThatTrapsASignalEndsOnItsOwnTerms(t *testing.T) {
	testkit.Home(t)
	p := proxy(t, `trap 'echo bye; echo saved > state; exit 0' INT; echo ready; while :; do sleep 0.05; done`)
	p.Line()
	require.NoError(t, p.Process.Signal(syscall.SIGINT))
	require.Equal(t, "bye", p.Line())
	require.Equal(t, "exit status 0", p.Status())
	require.Equal(t, "saved\n", testkit.Read(filepath.Join(p.Dir, "state")))
}

func TestSignalToTheGroupArrivesOnce(t *testing.T) {
	testkit.Home(t)
	p := proxy(t, `trap 'echo term' TERM; trap 'echo mark' USR1; echo ready; while :; do read x; done`)
	p.Line()
	mark := func() {
		require.NoError(t, p.Process.Signal(syscall.SIGUSR1))
		require.Equal(t, "mark", p.Line())
	}
	mark()
	for _, target := range []int{-p.Process.Pid, p.Process.Pid, -p.Process.Pid, -p.Process.Pid} {
		require.NoError(t, syscall.Kill(target, syscall.SIGTERM))
		require.Equal(t, "term", p.Line())
		mark()
		mark()
	}
}

func TestEndsAsTheServerDid(t *testing.T) {
	testkit.Home(t)
	for script, want := range map[string]string{
		"exit 200":                    "exit status 200",
		"sleep 600 & exit 7":          "exit status 7",
		"yes >&2 & exit 7":            "exit status 7",
		"kill -USR1 $$":               "signal: user defined signal 1",
		"ulimit -c 0; kill -SEGV $$":  "signal: segmentation fault",
		"echo $$ | xargs kill -9; sh": "signal: killed",
	} {
		require.Equal(t, want, proxy(t, script).Status(), script)
	}
}

func TestOutputJustBeforeExitIsNotLost(t *testing.T) {
	testkit.Home(t)
	p := proxy(t, "sleep 600 & seq 30000")
	got, err := io.ReadAll(p.Out)
	require.NoError(t, err)
	require.Equal(t, 30000, bytes.Count(got, []byte("\n")))
}

func TestCrashEndsTheOpenCall(t *testing.T) {
	testkit.Home(t)
	p := proxy(t, "read x; echo boom >&2; exit 3")
	p.Send(ping)
	require.Equal(t, "exit status 3", p.Status())
	require.Equal(t, "boom\n", p.Errors())
	require.Contains(t, mcpotel("analyze"), `ping failed because the server exited with status 3; stderr: "boom"`)
}

func TestClosedStreamsPassThrough(t *testing.T) {
	testkit.Home(t)
	p := proxy(t, "exec >&-; read x; exit 4")
	_, err := p.Out.ReadByte()
	require.ErrorIs(t, err, io.EOF)
	require.NoError(t, p.In.Close())
	require.Equal(t, "exit status 4", p.Status())

	p = proxy(t, "exec yes")
	require.NoError(t, p.OutPipe.Close())
	require.Equal(t, "signal: broken pipe", p.Status())

	p = proxy(t, "exec sleep 600 <&-")
	testkit.Wait(t, "a write to fail", func() bool { _, err := p.In.Write([]byte("x\n")); return err != nil })
}

func TestEnvironmentIsPassedOnUnchanged(t *testing.T) {
	sessions := testkit.Home(t)
	cmd := exec.Command("mcpotel", "proxy", "--collector", testkit.FreeAddress(t), "--", "env")
	cmd.Env = []string{"PATH=/usr/bin", "MCPOTEL_HOME=" + filepath.Dir(sessions), "OTEL_SERVICE_NAME=private-value"}
	out, err := cmd.Output()
	require.NoError(t, err)
	require.Equal(t, cmd.Env, strings.Fields(string(out)))
	require.NotContains(t, testkit.Entries(t, testkit.ReadAll(sessions)[0])[0].Line, "private-value")
}

func TestRunsWhatExecvpWould(t *testing.T) {
	sessions := testkit.Home(t)
	script := filepath.Join(t.TempDir(), "no-shebang")
	require.NoError(t, os.WriteFile(script, []byte("echo $1\n"), 0o700))
	for _, program := range []string{script, "echo"} {
		cmd := exec.Command("mcpotel", "proxy", "--", program, "hello")
		cmd.Env = []string{"MCPOTEL_HOME=" + filepath.Dir(sessions)}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err)
		require.Equal(t, "hello\n", string(out))
	}
}

func TestTrafficFlowsWhenRecordingCannot(t *testing.T) {
	testkit.Home(t)
	t.Setenv("TMPDIR", t.TempDir())
	for out, warning := range map[string]string{"/dev/full": "frames are being lost", "/dev/null/x": "instead", "/dev/stdout": "carries the server's traffic"} {
		if _, err := os.Stat(out); os.IsNotExist(err) {
			continue
		}
		p := proxy(t, "exec cat", "--out", out)
		for range 3 {
			p.Send(ping)
			require.Equal(t, ping, p.Line())
		}
		require.NoError(t, p.In.Close())
		require.Equal(t, "exit status 0", p.Status())
		require.Contains(t, p.Errors(), warning)
		require.Equal(t, 1, strings.Count(p.Errors(), "\n"))
	}
}

func TestTwoShimsNeverMixTheirLines(t *testing.T) {
	testkit.Home(t)
	dir := t.TempDir()
	session := func() *testkit.Process {
		p := proxy(t, "exec cat", "--out", filepath.Join(dir, "run.jsonl"))
		p.Send("x")
		p.Line()
		return p
	}
	end := func(p *testkit.Process) {
		require.NoError(t, p.In.Close())
		p.Status()
	}
	first, second := session(), session()
	end(first)
	end(second)
	end(session())
	require.Contains(t, second.Errors(), "another mcpotel process is writing it")

	files := testkit.ReadAll(dir)
	require.Equal(t, []int{1, 2}, []int{strings.Count(files[0], `"kind":"start"`), strings.Count(files[1], `"kind":"start"`)})
}

func TestClientIsFoundPastAShell(t *testing.T) {
	sessions := testkit.Home(t)
	for _, script := range []string{"exec mcpotel proxy -- true", "mcpotel proxy -- true; :", `sh -c "mcpotel proxy -- true; :"; :`} {
		require.Equal(t, "exit status 0", testkit.Start(t, exec.Command("sh", "-c", script)).Status())
	}
	clients := map[string]frame.Client{}
	for _, text := range testkit.ReadAll(sessions) {
		client := testkit.Entries(t, text)[0].Frame.Header.Client
		require.Equal(t, os.Getpid(), client.PID)
		clients[client.ID] = client
	}
	require.Len(t, clients, 1)
}
