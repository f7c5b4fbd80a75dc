package doctor

// This file tries a server out, as far as a host goes before the first call.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// stderrTailSize is how much of the end of a server's stderr is kept.
const stderrTailSize = 16 << 10

// trial is what came of starting a server.
type trial struct {
	// startErr is why the handshake failed, and listErr why the list of tools did.
	startErr, listErr error
	hasTools          bool
	// offersMore says that the server has prompts or resources.
	offersMore bool
	// noise is the first text on its stdout that was no message, or "".
	noise string
}

// try starts the server, greets it and lists its tools. No shim is in between, so nothing is recorded.
func (l *launch) try(ctx context.Context, command []string, timeout time.Duration) trial {
	program, err := l.lookPath(command[0])
	if err != nil {
		return trial{startErr: fmt.Errorf("%s: %w", secret.Command(command[:1])[0], err)}
	}

	var t trial
	var stderr stderrTail
	c, err := client.Dial(client.Options{
		Dial:         client.Process(func() *exec.Cmd { return l.command(program, command[1:], &stderr) }),
		PreferLegacy: true,
		Capabilities: "{}",
		Timeout:      timeout,
		OnNoise:      func(noise string) { t.noise = cmp.Or(t.noise, l.excerpt(noise)) },
		Answer:       func(client.Question) string { return "" },
	})
	if err == nil {
		err = c.Handshake(ctx)
	}
	if err == nil && c.Offers("tools") {
		t.hasTools, t.listErr = l.listTools(ctx, c)
	}
	t.offersMore = c.Offers("prompts") || c.Offers("resources")
	c.Close() // first, so that the server has written all that it will

	t.startErr = l.withCause(err, stderr.cause())
	t.listErr = l.withCause(t.listErr, stderr.cause())
	return t
}

func (l *launch) listTools(ctx context.Context, c *client.Client) (hasTools bool, err error) {
	outcome, err := c.Send(ctx, c.Request(mcp.ListTools, ""), client.LeaveTask)
	if err != nil {
		return false, err
	}
	reply := outcome.Replies[0]
	if reply.Error.Exists() {
		return false, errors.New(l.excerpt(reply.Error.Raw))
	}
	return reply.Result.Get("tools.0").Exists() || reply.Result.Get("nextCursor").Str != "", nil
}

// withCause adds what the server said on stderr to an error, if there is both.
func (l *launch) withCause(err error, said string) error {
	if err == nil || said == "" {
		return err
	}
	return fmt.Errorf(`%w; it said "%s"`, err, l.excerpt(said))
}

// stderrTail keeps the end of a server's stderr.
type stderrTail struct {
	mu   sync.Mutex
	tail []byte
}

func (w *stderrTail) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tail = append(w.tail, p...)
	if excess := len(w.tail) - stderrTailSize; excess > 0 {
		w.tail = w.tail[excess:]
	}
	return len(p), nil
}

// cause is the line that best says why the server failed.
func (w *stderrTail) cause() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return finding.CauseInStderr(strings.Split(strings.TrimSpace(string(w.tail)), "\n"))
}
