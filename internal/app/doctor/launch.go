package doctor

// This file starts a server as its host would: with the host's environment and PATH, which
// are often not the shell's, and with the config's placeholders filled in.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/app/hosts"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
)

const (
	// minSecretLength keeps values such as "1" or "true" from being masked all over a server's message.
	minSecretLength = 6
	// stderrTailSize is how much of the end of a server's stderr is kept.
	stderrTailSize = 16 << 10
)

// launch is how a host would start a server.
type launch struct {
	env map[string]string
	dir string
	// secrets are the values of the entry's own variables, which a server's error message may quote.
	secrets []string
	// unfilled is a placeholder that only the host can fill in, such as ${input:token}, or "".
	unfilled string
}

func newLaunch(host *hosts.Host, s *hosts.Server) *launch {
	l := &launch{env: host.Environment()}
	for name, value := range s.Env {
		l.env[name] = l.expand(value)
		l.secrets = append(l.secrets, l.env[name])
	}
	for _, word := range s.Command {
		l.expand(word) // to learn of an unfilled placeholder before anything is started
	}
	l.dir = cmp.Or(l.expand(s.Cwd), s.Project)
	return l
}

// expand fills in ${NAME}, ${NAME:-default}, ${env:NAME}, {env:NAME} and the folders that editors know.
// It notes any other placeholder in l.unfilled.
func (l *launch) expand(s string) string {
	placeholders := regexp.MustCompile(`\$\{[^}]*\}|\{env:[^}]*\}`)
	return placeholders.ReplaceAllStringFunc(s, l.fillIn)
}

func (l *launch) fillIn(placeholder string) string {
	inside := strings.TrimPrefix(strings.Trim(placeholder, "${}"), "env:")
	name, fallback, _ := strings.Cut(inside, ":-")
	switch {
	case name == "userHome":
		return home.ExpandTilde("~")
	case name == "workspaceFolder":
		cwd, _ := os.Getwd()
		return cwd
	case strings.Contains(name, ":"):
		l.unfilled = text.Name(placeholder)
	}
	return cmp.Or(os.Getenv(name), fallback)
}

// lookPath finds a program as the host would.
func (l *launch) lookPath(program string) (string, error) {
	program = l.expand(program)
	if isBareName := !strings.ContainsAny(program, `/\`); isBareName {
		return l.searchPATH(program)
	}

	if !filepath.IsAbs(program) {
		program, _ = filepath.Abs(filepath.Join(l.dir, program))
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", errors.New("there is no such program")
	}
	return path, nil
}

func (l *launch) searchPATH(program string) (string, error) {
	hostPATH := cmp.Or(l.env["PATH"], l.env["Path"]) // the second is Windows's spelling
	for _, dir := range filepath.SplitList(hostPATH) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path, nil
		}
	}

	if inOurPATH, err := exec.LookPath(program); err == nil {
		return "", fmt.Errorf("it is not in the host's PATH, %s; write %s instead", hostPATH, inOurPATH)
	}
	return "", errors.New("it is not in PATH")
}

// tryHandshake starts the server and greets it. No shim is in between, so nothing is recorded.
func (l *launch) tryHandshake(ctx context.Context, command []string, timeout time.Duration) error {
	program, err := l.lookPath(command[0])
	if err != nil {
		return fmt.Errorf("%s: %w", secret.Command(command[:1])[0], err)
	}

	var stderr stderrTail
	c, err := client.Dial(client.Options{
		Dial:           client.Process(func() *exec.Cmd { return l.command(program, command[1:], &stderr) }),
		PreferLegacy:   true,
		Capabilities:   "{}",
		Timeout:        timeout,
		OnNotification: func(*jsonrpc.Message) {},
		Answer:         func(client.Question) string { return "" },
	})
	if err == nil {
		err = c.Handshake(ctx)
	}
	c.Close() // first, so that the server has written all that it will
	if err == nil {
		return nil
	}

	if cause := l.maskSecrets(stderr.cause()); cause != "" {
		return fmt.Errorf(`%w; it said "%s"`, err, text.Excerpt(cause))
	}
	return err
}

func (l *launch) command(program string, args []string, stderr io.Writer) *exec.Cmd {
	cmd := exec.Command(program)
	for _, arg := range args {
		cmd.Args = append(cmd.Args, l.expand(arg))
	}
	cmd.Env = []string{} // nil would mean this process's
	for name, value := range l.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Dir = l.dir
	cmd.Stderr = stderr
	cmd.WaitDelay = time.Second // a child of the server may hold stderr open
	return cmd
}

func (l *launch) maskSecrets(message string) string {
	for _, value := range l.secrets {
		if len(value) >= minSecretLength {
			message = strings.ReplaceAll(message, value, secret.Mask)
		}
	}
	return message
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
