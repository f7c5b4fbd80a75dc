//go:build unix

package shim

import (
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var (
	// stopSignals are those with which a host or a user asks a process to end.
	stopSignals = []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM}
	// forwardedSignals go on to the child.
	forwardedSignals = append([]os.Signal{
		unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGABRT, unix.SIGWINCH, unix.SIGXCPU, unix.SIGTRAP, unix.SIGSEGV,
	}, stopSignals...)
)

// catchSignals returns the signals to forward, as they come.
func catchSignals() <-chan os.Signal {
	// Caught, SIGPIPE becomes a write error. Ignored, it would be ignored by the child too.
	signal.Notify(make(chan os.Signal, 1), unix.SIGPIPE)

	signals := make(chan os.Signal, signalQueue)
	for _, sig := range forwardedSignals {
		// One that is ignored, as under nohup, must stay so for the child to inherit that.
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	return signals
}

func isStopSignal(sig os.Signal) bool { return slices.Contains(stopSignals, sig) }

// signalName returns a name such as SIGTERM.
func signalName(sig os.Signal) string {
	number, _ := sig.(syscall.Signal)
	if name := unix.SignalName(number); name != "" {
		return name
	}
	return fmt.Sprintf("SIG%d", number)
}

// exitStatus returns a process's status as a shell would, and the name of the signal that ended it, if one did.
func exitStatus(state *os.ProcessState) (code int, signalled string) {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitSignalBase + int(status.Signal()), signalName(status.Signal())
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
		script := fmt.Sprintf("ulimit -c 0; kill -%d $$; exit %d", number, exitSignalBase+number)
		_ = unix.Exec("/bin/sh", []string{"sh", "-c", script}, nil)
	}
}
