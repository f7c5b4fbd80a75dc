package client

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
)

// closeWait is how long a server gets after each request to stop.
const closeWait = 2 * time.Second

var errNotStarted = errors.New("the server could not be started")

type pipe struct {
	cmd    *exec.Cmd
	lines  chan string
	exited chan struct{}
}

// Command dials a server on stdio. Its stderr is this process's.
func Command(command []string) Dialer {
	return Process(func() *exec.Cmd {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Stderr = os.Stderr
		return cmd
	})
}

// Process dials a server on stdio that command prepares, as often as it is needed.
func Process(command func() *exec.Cmd) Dialer {
	return func(deliver func(arrival)) (transport, error) {
		p := &pipe{cmd: command(), lines: make(chan string, 64), exited: make(chan struct{})}
		in, inErr := p.cmd.StdinPipe()
		out, outErr := p.cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr, p.cmd.Start()); err != nil {
			return nil, err
		}
		go func() {
			defer in.Close()
			for line := range p.lines {
				_, _ = io.WriteString(in, line+"\n") // the reader tells of the server's end
			}
		}()
		go func() {
			defer close(p.exited)
			for r, err := bufio.NewReader(out), error(nil); err == nil; {
				var line string
				line, err = r.ReadString('\n')
				deliverAll(deliver, line, nil)
			}
			_ = p.cmd.Wait() // ProcessState has the outcome
			if code := p.cmd.ProcessState.ExitCode(); code == 126 || code == 127 {
				deliver(arrival{err: errNotStarted})
			} else {
				deliver(arrival{err: fmt.Errorf("the server ended (%s)", p.cmd.ProcessState)})
			}
		}()
		return p, nil
	}
}

// deliverAll passes on whatever messages can be made out, and reports whether one was a response.
func deliverAll(deliver func(arrival), body string, of *outgoing) (answered bool) {
	if body = strings.TrimSpace(body); body == "" {
		return false
	}
	line := jsonrpc.Read(&frame.Frame{Body: body}, math.MaxInt32)
	for i := range line.Messages {
		// A request amid noise is most likely the server's log of what it was sent.
		if m := &line.Messages[i]; !m.Broken && (line.Flaw != jsonrpc.Noisy || m.Kind == jsonrpc.Response) {
			deliver(arrival{message: m, of: of})
			answered = answered || m.Kind == jsonrpc.Response
		}
	}
	return answered
}

func (p *pipe) send(ctx context.Context, out *outgoing) error {
	select {
	case p.lines <- jsonrpc.OneLine(out.raw):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// close stops the server as hosts do.
func (p *pipe) close() {
	close(p.lines)
	for _, next := range []os.Signal{syscall.SIGTERM, os.Kill} {
		select {
		case <-p.exited:
			return
		case <-time.After(closeWait):
			_ = p.cmd.Process.Signal(next) // Windows has only the second
		}
	}
}
