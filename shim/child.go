package shim

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// stopTime is the longest that hosts wait after a signal. A server that lives longer took it for something else.
const stopTime = 10 * time.Second

// child is the wrapped process. The client of --exec is one too, without the pipes.
type child struct {
	cmd            *exec.Cmd
	stdin          *os.File
	stdout, stderr *outputPipe
	exited         chan struct{}
}

func startServer(command []string) (*child, error) {
	cmd, err := newCommand(command)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the host would have run it
	}
	inRead, inWrite, inErr := os.Pipe()
	outRead, outWrite, outErr := os.Pipe()
	errRead, errWrite, errErr := os.Pipe()
	if err := errors.Join(err, inErr, outErr, errErr); err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = inRead, outWrite, errWrite
	s := &child{cmd: cmd, stdin: inWrite, stdout: &outputPipe{File: outRead}, stderr: &outputPipe{File: errRead}}
	err = s.start()
	_, _, _ = inRead.Close(), outWrite.Close(), errWrite.Close()
	return s, err
}

func (s *child) start() error {
	cmd := s.cmd
	s.exited = make(chan struct{})
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when this thread ends, so the thread must outlive the server.
		runtime.LockOSThread()
		err := cmd.Start()
		if errors.Is(err, syscall.ENOEXEC) { // a script without #!, which execvp gives to the shell
			script := &exec.Cmd{Path: "/bin/sh", Args: append([]string{"sh", cmd.Path}, cmd.Args[1:]...), Env: cmd.Env, SysProcAttr: cmd.SysProcAttr}
			script.Stdin, script.Stdout, script.Stderr = cmd.Stdin, cmd.Stdout, cmd.Stderr
			s.cmd, err = script, script.Start()
		}
		started <- err
		if err == nil {
			_ = s.cmd.Wait() // ProcessState has the outcome
			close(s.exited)
		}
	}()
	return <-started
}

// wait passes signals on until the server exits.
func (s *child) wait(signals <-chan os.Signal) *frame.Exit {
	g := newGuard(s.cmd.Process)
	defer g.dismiss()
	exit := new(frame.Exit)
	var receivedAt time.Time
	receive := func(sig os.Signal) {
		if isStopSignal(sig) {
			exit.Received, receivedAt = signalName(sig), time.Now()
		}
	}
	for {
		select {
		case sig := <-signals:
			receive(sig)
			g.forward(sig)
		case <-s.exited:
			// A signal to the whole group can end the server before the shim has seen it.
			for len(signals) > 0 {
				receive(<-signals)
			}
			if time.Since(receivedAt) > stopTime {
				exit.Received = ""
			}
			exit.Code, exit.Signal = exitStatus(s.cmd.ProcessState)
			return exit
		}
	}
}

// awaitUnlessStopped waits for done, but only a moment longer once the host loses patience.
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
				giveUp = time.After(200 * time.Millisecond)
			}
		}
	}
}
