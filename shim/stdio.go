package shim

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/capture/process"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// Stdio runs command on this process's standard streams and signals, and returns its exit status.
// It takes over the process: if a signal ends the server, the same signal ends the caller.
func Stdio(command []string, opts Options) int {
	if len(command) == 0 {
		warn(errors.New("no server command"))
		return exitUsage
	}
	signals := catchSignals()

	// The server starts first, so that it boots while the recording is opened.
	server, err := startServer(command)
	s := openSession(stdioHeader(command), opts)

	var exit *frame.Exit
	if err != nil {
		exit = startFailure(command[0], err)
		warn(errors.New(exit.Error))
	} else {
		exit = relayStdio(server, s, opts.frameLimit(), signals)
	}

	s.close(exit, signals)
	if exit.Signal != "" {
		dieOfSignal(exit.Code - exitSignalBase)
	}
	return exit.Code
}

func stdioHeader(command []string) *frame.Header {
	cwd, _ := os.Getwd()
	command = secret.Command(command)
	header := &frame.Header{
		Label:     process.Label(command, cwd),
		Transport: frame.Stdio,
		Command:   command,
		Cwd:       cwd,
		Client:    process.Client(),
	}
	run.NoteConversations(header, func(name, value string) bool {
		return process.StartedWith(header.Client.PID, name, value)
	})
	return header
}

// relayStdio carries the three streams and the signals until the server has exited.
// Whichever side closes a stream, the other side sees it close.
func relayStdio(server *child, s *session, limit int, signals <-chan os.Signal) *frame.Exit {
	input := newRelay(server.stdin, s, frame.Message, frame.ToServer, limit)
	var clientClosedInput atomic.Bool
	go func() {
		if err := input.pump(os.Stdin); err != nil {
			closeStdStream(os.Stdin) // the server has closed its end
		} else {
			clientClosedInput.Store(true)
		}
		_ = server.stdin.Close()
	}()

	var outputs sync.WaitGroup
	outputs.Go(func() {
		_ = newRelay(os.Stdout, s, frame.Message, frame.ToClient, limit).pump(server.stdout)
		_ = server.stdout.Close()
		closeStdStream(os.Stdout)
	})
	outputs.Go(func() {
		_ = newRelay(os.Stderr, s, frame.Stderr, "", limit).pump(server.stderr)
		_ = server.stderr.Close()
	})

	exit := server.wait(signals)
	exit.InputClosed = clientClosedInput.Load()

	// A grandchild may hold the pipes open for ever, so only what is in them now is read.
	_ = server.stdin.Close()
	server.stdout.drain()
	server.stderr.drain()
	drained := make(chan struct{})
	go func() {
		outputs.Wait()
		_ = input.flush()
		close(drained)
	}()
	awaitUnlessStopped(drained, signals)
	return exit
}
