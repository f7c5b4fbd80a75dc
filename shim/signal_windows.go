package shim

import (
	"os"
	"os/signal"
	"syscall"
)

// catchSignals keeps the shim alive through console events, which the child gets by itself.
func catchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, signalQueue)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	return signals
}

// isStopSignal is true of both signals that are caught.
func isStopSignal(os.Signal) bool { return true }

func signalName(sig os.Signal) string {
	if sig == os.Interrupt {
		return "SIGINT"
	}
	return "SIGTERM"
}

// exitStatus names no signal, since none ends a process on Windows.
func exitStatus(state *os.ProcessState) (code int, signalled string) { return state.ExitCode(), "" }

func dieOfSignal(int) {}
