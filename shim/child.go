package shim

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// Exit statuses, as a shell has them.
const (
	exitUsage         = 2
	exitCannotExecute = 126
	exitNotFound      = 127
	// exitSignalBase plus its number is the status of a process that a signal ended.
	exitSignalBase = 128
)

const (
	// signalQueue is how many signals may wait to be forwarded.
	signalQueue = 16
	// maxStopTime is the longest that hosts wait after a stop signal.
	// If the server lives longer, the signal is not what ended it.
	maxStopTime = 10 * time.Second
	// stopGrace is how long the shim goes on with its last work after a stop signal.
	stopGrace = 200 * time.Millisecond
)

// child is a process that the shim started: a stdio server, or the client of --exec.
type child struct {
	cmd *exec.Cmd
	// exited is closed once cmd.ProcessState is set.
	exited chan struct{}

	// These are the shim's ends of a server's pipes. A client has none.
	stdin  *os.File
	stdout *outputPipe
	stderr *outputPipe
}

// startServer starts command with a pipe for each standard stream.
func startServer(command []string) (*child, error) {
	cmd, err := newCommand(command)
	if err != nil {
		return nil, err
	}

	stdinRead, stdinWrite, stdinErr := os.Pipe()
	stdoutRead, stdoutWrite, stdoutErr := os.Pipe()
	stderrRead, stderrWrite, stderrErr := os.Pipe()
	if err := errors.Join(stdinErr, stdoutErr, stderrErr); err != nil {
		return nil, err
	}
	// The server has its own copies of its ends. The shim's would keep the pipes from closing.
	defer stdinRead.Close()
	defer stdoutWrite.Close()
	defer stderrWrite.Close()

	cmd.Stdin = stdinRead
	cmd.Stdout = stdoutWrite
	cmd.Stderr = stderrWrite
	server := &child{
		cmd:    cmd,
		stdin:  stdinWrite,
		stdout: &outputPipe{File: stdoutRead},
		stderr: &outputPipe{File: stderrRead},
	}
	return server, server.start()
}

// startClient starts the program of --exec on the shim's own streams, with env added to its environment.
func startClient(command []string, env []envVar) (*child, error) {
	cmd, err := newCommand(command)
	if err != nil {
		return nil, err
	}

	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.Env = os.Environ()
	for _, v := range env {
		cmd.Env = append(cmd.Env, v.name+"="+v.value)
	}

	client := &child{cmd: cmd}
	return client, client.start()
}

func (c *child) start() error {
	if errors.Is(c.cmd.Err, exec.ErrDot) {
		c.cmd.Err = nil // Go refuses a program that PATH finds in ".", but a host or a shell would have run it
	}

	c.exited = make(chan struct{})
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when this thread ends, so the thread must outlive the child.
		runtime.LockOSThread()
		err := c.cmd.Start()
		if errors.Is(err, syscall.ENOEXEC) {
			c.cmd = asShellScript(c.cmd)
			err = c.cmd.Start()
		}
		started <- err

		if err == nil {
			_ = c.cmd.Wait() // ProcessState has the outcome
			close(c.exited)
		}
	}()
	return <-started
}

// asShellScript hands a script without #! to the shell, as execvp does.
func asShellScript(cmd *exec.Cmd) *exec.Cmd {
	return &exec.Cmd{
		Path:        "/bin/sh",
		Args:        append([]string{"sh", cmd.Path}, cmd.Args[1:]...),
		Env:         cmd.Env,
		Stdin:       cmd.Stdin,
		Stdout:      cmd.Stdout,
		Stderr:      cmd.Stderr,
		SysProcAttr: cmd.SysProcAttr,
	}
}

// startFailure is the exit of a program that could not be started.
func startFailure(program string, err error) *frame.Exit {
	program = secret.Command([]string{program})[0]
	if errors.Is(err, exec.ErrNotFound) {
		return &frame.Exit{Code: exitNotFound, Error: fmt.Sprintf("cannot start %q: not found in PATH", program)}
	}

	code := exitCannotExecute
	if errors.Is(err, fs.ErrNotExist) {
		code = exitNotFound
	}
	// The outer errors repeat the program's name, without the masks.
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return &frame.Exit{Code: code, Error: fmt.Sprintf("cannot start %q: %v", program, err)}
}

// wait passes signals on until the child exits.
func (c *child) wait(signals <-chan os.Signal) *frame.Exit {
	g := newGuard(c.cmd.Process)
	defer g.dismiss()

	var stop lastStop
	for {
		select {
		case sig := <-signals:
			stop.note(sig)
			g.forward(sig)
		case <-c.exited:
			// A signal to the whole group can end the child before the shim has seen it.
			for len(signals) > 0 {
				stop.note(<-signals)
			}
			code, signal := exitStatus(c.cmd.ProcessState)
			return &frame.Exit{Code: code, Signal: signal, Received: stop.recent(), Interrupted: g.sawInterrupt()}
		}
	}
}

// lastStop is the latest stop signal that the shim received.
type lastStop struct {
	name string
	at   time.Time
}

func (l *lastStop) note(sig os.Signal) {
	if isStopSignal(sig) {
		*l = lastStop{name: signalName(sig), at: time.Now()}
	}
}

// recent is the signal's name, or "" if it came too long ago to explain an exit now.
func (l *lastStop) recent() string {
	if time.Since(l.at) > maxStopTime {
		return ""
	}
	return l.name
}

// awaitUnlessStopped waits for done, but only for stopGrace more once a stop signal has come.
func awaitUnlessStopped(done <-chan struct{}, signals <-chan os.Signal) {
	var giveUp <-chan time.Time
	for {
		select {
		case <-done:
			return
		case <-giveUp:
			return
		case sig := <-signals:
			if isStopSignal(sig) && giveUp == nil {
				giveUp = time.After(stopGrace)
			}
		}
	}
}

// awaitStop returns the next stop signal.
func awaitStop(signals <-chan os.Signal) os.Signal {
	for {
		if sig := <-signals; isStopSignal(sig) {
			return sig
		}
	}
}
