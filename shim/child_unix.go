//go:build unix

package shim

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var (
	stopSignals      = []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM}
	forwardedSignals = append([]os.Signal{unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGABRT, unix.SIGWINCH, unix.SIGXCPU, unix.SIGTRAP, unix.SIGSEGV}, stopSignals...)
)

// newCommand leaves the server in the shim's process group, where it would have been without the shim.
func newCommand(command []string) (*exec.Cmd, error) {
	cmd := exec.Command(command[0], command[1:]...)
	if _, set := os.LookupEnv("PATH"); !set && cmd.Err != nil {
		for _, dir := range []string{"/bin/", "/usr/bin/"} { // where execvp looks
			if path, err := exec.LookPath(dir + command[0]); err == nil {
				cmd.Path, cmd.Err = path, nil
			}
		}
	}
	cmd.SysProcAttr = dieWithParent()
	return cmd, nil
}

func catchSignals() <-chan os.Signal {
	// Caught, SIGPIPE becomes a write error. Ignored, it would be ignored by the server too.
	signal.Notify(make(chan os.Signal, 1), unix.SIGPIPE)
	signals := make(chan os.Signal, 16)
	for _, sig := range forwardedSignals {
		if !signal.Ignored(sig) { // as under nohup, which the server must inherit
			signal.Notify(signals, sig)
		}
	}
	return signals
}

func isStopSignal(sig os.Signal) bool { return slices.Contains(stopSignals, sig) }

func signalName(sig os.Signal) string {
	number, _ := sig.(syscall.Signal)
	if name := unix.SignalName(number); name != "" {
		return name
	}
	return fmt.Sprintf("SIG%d", number)
}

func exitStatus(state *os.ProcessState) (code int, signal string) {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), signalName(status.Signal())
	}
	return state.ExitCode(), ""
}

// dieOfSignal ends this process by a signal. It returns if that cannot be done.
func dieOfSignal(number int) {
	switch sig := syscall.Signal(number); sig {
	case unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGKILL:
		signal.Reset(sig)
		_ = unix.Kill(os.Getpid(), sig)
		time.Sleep(200 * time.Millisecond) // delivery may be to another thread
	default:
		// The Go runtime would ignore the others or print a stack, and only exec removes its handlers.
		script := fmt.Sprintf("ulimit -c 0; kill -%d $$; exit %d", number, 128+number)
		_ = unix.Exec("/bin/sh", []string{"sh", "-c", script}, nil)
	}
}

// closeStdStream closes a standard stream for the other side. The descriptor stays taken, so no later file gets it.
func closeStdStream(f *os.File) {
	if null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0); err == nil {
		if conn, err := f.SyscallConn(); err == nil {
			_ = conn.Control(func(fd uintptr) { _ = unix.Dup2(int(null.Fd()), int(fd)) })
		}
		_ = null.Close()
	}
}

// maxPipeSize is the most that a pipe holds unless root raises the limit.
const maxPipeSize = 1 << 20

// outputPipe is a pipe from the server.
type outputPipe struct {
	*os.File
	drained int
}

// drain makes Read end at what the pipe holds, instead of waiting for its last writer.
func (o *outputPipe) drain() { _ = o.SetReadDeadline(time.Unix(1, 0)) }

func (o *outputPipe) Read(p []byte) (int, error) {
	n, err := o.File.Read(p)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err
	}
	if conn, err := o.SyscallConn(); err == nil && o.drained < maxPipeSize {
		_ = conn.Control(func(fd uintptr) { n, _ = unix.Read(int(fd), p) }) // the pipe does not block
	}
	if n <= 0 {
		return 0, io.EOF
	}
	o.drained += n
	return n, nil
}
