// Package shim stands between an MCP client and its server, and records what passes.
// It changes no message and interprets none.
package shim

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// Options say how a session is recorded. The zero value records in mcpotel's home.
type Options struct {
	// Out is a file or a folder for the recording.
	Out string
	// Label names the server. By default it is taken from the command, or the target.
	Label string
	// Run groups sessions under a name.
	Run string
	// Collector is the URL of an mcp receiver to ship frames to.
	Collector string
	// CollectorCA is a PEM file of further authorities to trust for it, and CollectorTokenFile holds a bearer token.
	CollectorCA, CollectorTokenFile string
	// DiscardShipped removes from the recording what the collector has acknowledged.
	DiscardShipped bool
	// MaxFrameSize is how many bytes of a frame are recorded.
	MaxFrameSize int
	// Redact scrubs each frame before it is recorded, by the built-in rules and these member names, JSONPaths and regular expressions.
	Redact                                  bool
	RedactKeys, RedactPaths, RedactPatterns []string
}

// Stdio runs command on this process's standard streams and signals, and returns its exit status.
// It takes over the process: if a signal ends the server, the same signal ends the caller.
func Stdio(command []string, opts Options) int {
	if len(command) == 0 {
		warn(errors.New("no server command"))
		return 2
	}
	signals := catchSignals()
	// The server starts first, so that it boots while the recording is opened.
	srv, err := startServer(command)
	s := openSession(stdioHeader(command), opts)
	var exit *frame.Exit
	if err != nil {
		exit = startFailure(command[0], err)
		warn(errors.New(exit.Error))
	} else {
		exit = relayStdio(srv, s, cmp.Or(opts.MaxFrameSize, frame.DefaultMaxSize), signals)
	}
	s.close(exit, signals)
	if exit.Signal != "" {
		dieOfSignal(exit.Code - 128)
	}
	return exit.Code
}

// relayStdio carries the three streams and the signals until the server has exited.
func relayStdio(srv *child, s *session, limit int, signals <-chan os.Signal) *frame.Exit {
	var (
		input       = newRelay(srv.stdin, s, frame.Message, frame.ToServer, limit)
		inputClosed atomic.Bool
		outputs     sync.WaitGroup
	)
	// Whichever side of a stream closes, the other sees it close.
	go func() {
		if input.pump(os.Stdin) == nil {
			inputClosed.Store(true)
		} else {
			closeStdStream(os.Stdin)
		}
		_ = srv.stdin.Close()
	}()
	outputs.Go(func() {
		_ = newRelay(os.Stdout, s, frame.Message, frame.ToClient, limit).pump(srv.stdout)
		_ = srv.stdout.Close()
		closeStdStream(os.Stdout)
	})
	outputs.Go(func() {
		_ = newRelay(os.Stderr, s, frame.Stderr, "", limit).pump(srv.stderr)
		_ = srv.stderr.Close()
	})

	exit := srv.wait(signals)
	exit.InputClosed = inputClosed.Load()

	// A grandchild may hold the pipes open for ever, so only what is in them now is read.
	_ = srv.stdin.Close()
	srv.stdout.drain()
	srv.stderr.drain()
	drained := make(chan struct{})
	go func() {
		outputs.Wait()
		_ = input.flush()
		close(drained)
	}()
	awaitUnlessStopped(drained, signals)
	return exit
}

func warn(err error) { fmt.Fprintf(os.Stderr, "mcpotel: %v\n", err) }
