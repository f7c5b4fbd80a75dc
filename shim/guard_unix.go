//go:build unix

package shim

// The guard is a small shell that runs beside the server, in the same process group. It has two jobs.
//
// It kills the server if the shim is killed, which it learns from the end of its input.
//
// And it tells the shim which signals went to the whole group. Ctrl-C reaches the shim and the server
// alike, so forwarding it would be a second one, which many servers take as an order to quit without
// cleaning up. `kill SHIM` reaches only the shim, and must be forwarded. The two look the same to the
// shim, but the guard gets only the first. So the shim asks the guard before it forwards a signal.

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

// guardScript takes the server's pid and the signals to watch for. It answers each line of input with
// the signals that it got since the last. A trap also interrupts read, and hit tells that from the
// end of the input. Traps run between commands, so got is copied and cleared in a single one.
const guardScript = `server=$1; shift
for s; do trap "got=\"\$got $s\" hit=1" $s; done
while :; do
	hit=
	if read -r _; then told=$got got=; echo "$told"; elif [ -z "$hit" ]; then kill -KILL $server; exit; fi
done`

// guardTimeout is how long the guard has to answer.
const guardTimeout = 250 * time.Millisecond

// guard is the shim's side of that shell.
type guard struct {
	server *os.Process
	// shell is nil if it could not be started.
	shell     *exec.Cmd
	questions io.Writer
	// answers is nil if the shell cannot be asked.
	answers chan string
	// toGroup holds the signals that the guard has reported and that the shim has yet to handle.
	toGroup map[string]bool
	// interruptedAt is when the guard last reported SIGINT.
	interruptedAt time.Time
}

// newGuard does without the shell where there is none. Every signal is then forwarded.
func newGuard(server *os.Process) *guard {
	g := &guard{server: server, toGroup: map[string]bool{}}
	_ = g.startShell()
	return g
}

func (g *guard) startShell() error {
	shell := exec.Command("/bin/sh", "-c", guardScript, "guard", strconv.Itoa(g.server.Pid))
	for _, sig := range forwardedSignals {
		shell.Args = append(shell.Args, trapName(sig))
	}
	shell.Env = []string{}
	shell.Dir = "/"

	stdin, err := shell.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := shell.StdoutPipe()
	if err != nil {
		return err
	}
	if err := shell.Start(); err != nil {
		return err
	}

	g.shell = shell
	g.questions = stdin
	g.answers = make(chan string, 1)
	go sendLines(g.answers, stdout)
	return nil
}

func sendLines(to chan<- string, from io.Reader) {
	defer close(to)
	scanner := bufio.NewScanner(from)
	for scanner.Scan() {
		to <- scanner.Text()
	}
}

// trapName is a signal's name as the shell's trap takes it.
func trapName(sig os.Signal) string { return strings.TrimPrefix(signalName(sig), "SIG") }

// forward sends sig to the server, unless that got it with the rest of the group.
func (g *guard) forward(sig os.Signal) {
	g.ask()
	wentToGroup := g.toGroup[trapName(sig)]
	delete(g.toGroup, trapName(sig))

	// The server may have moved to a group of its own.
	serverGroup, _ := unix.Getpgid(g.server.Pid)
	ourGroup, _ := unix.Getpgid(0)
	if !wentToGroup || serverGroup != ourGroup {
		_ = g.server.Signal(sig)
	}
}

// ask adds to toGroup the signals that the shell got since it was last asked.
func (g *guard) ask() {
	if g.answers == nil {
		return
	}

	_, _ = io.WriteString(g.questions, "\n")
	select {
	case answer := <-g.answers:
		for name := range strings.FieldsSeq(answer) {
			g.toGroup[name] = true
			if name == trapName(unix.SIGINT) {
				g.interruptedAt = time.Now()
			}
		}
	case <-time.After(guardTimeout):
		g.answers = nil // each later answer would be to the question before
	}
}

// sawInterrupt reports whether the group got SIGINT lately enough to explain an exit now.
// It asks the shell, since the server may have died of that signal before the shim has seen its own.
func (g *guard) sawInterrupt() bool {
	g.ask()
	return time.Since(g.interruptedAt) <= maxStopTime
}

// dismiss ends the shell, once the server has exited.
func (g *guard) dismiss() {
	if g.shell != nil {
		_ = g.shell.Process.Kill()
		_ = g.shell.Wait()
	}
}
