//go:build unix

package shim

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// guardScript answers each line with the signals that it got since the last, and kills process $1 when its input ends.
// Traps run between commands, so got is taken and cleared in one.
const guardScript = `server=$1; shift
for s; do trap "got=\"\$got $s\" hit=1" $s; done
while :; do
	hit=
	if read -r _; then told=$got got=; echo "$told"; elif [ -z "$hit" ]; then kill -KILL $server; exit; fi
done`

// guard is a small shell in the shim's process group. It ends the server if the shim is killed.
// It also witnesses signals sent to the whole group, which the server has had already:
// many servers take a second Ctrl-C as an order to quit without cleaning up.
type guard struct {
	server    *os.Process
	shell     *exec.Cmd
	ask       io.Writer
	answers   chan string
	witnessed map[string]bool
}

// newGuard does without the shell where there is none. Every signal is then forwarded.
func newGuard(server *os.Process) *guard {
	g := &guard{server: server, witnessed: map[string]bool{}}
	shell := exec.Command("/bin/sh", "-c", guardScript, "guard", strconv.Itoa(server.Pid))
	for _, sig := range forwardedSignals {
		shell.Args = append(shell.Args, shortName(sig))
	}
	shell.Env, shell.Dir = []string{}, "/"
	ask, inErr := shell.StdinPipe()
	out, outErr := shell.StdoutPipe()
	if inErr != nil || outErr != nil || shell.Start() != nil {
		return g
	}
	answers := make(chan string, 1)
	g.shell, g.ask, g.answers = shell, ask, answers
	go func() {
		defer close(answers)
		for lines := bufio.NewScanner(out); lines.Scan(); {
			answers <- lines.Text()
		}
	}()
	return g
}

func shortName(sig os.Signal) string { return strings.TrimPrefix(signalName(sig), "SIG") }

// forward sends sig to the server unless it had it with the rest of the group.
func (g *guard) forward(sig os.Signal) {
	g.hear()
	toGroup := g.witnessed[shortName(sig)]
	delete(g.witnessed, shortName(sig))
	serverGroup, _ := unix.Getpgid(g.server.Pid)
	if ourGroup, _ := unix.Getpgid(0); !toGroup || serverGroup != ourGroup {
		_ = g.server.Signal(sig)
	}
}

func (g *guard) hear() {
	if g.answers == nil {
		return
	}
	_, _ = io.WriteString(g.ask, "\n")
	select {
	case answer := <-g.answers:
		for name := range strings.FieldsSeq(answer) {
			g.witnessed[name] = true
		}
	case <-time.After(250 * time.Millisecond):
		g.answers = nil // its answers would now be one behind
	}
}

func (g *guard) dismiss() {
	if g.shell != nil {
		_ = g.shell.Process.Kill()
		_ = g.shell.Wait()
	}
}
