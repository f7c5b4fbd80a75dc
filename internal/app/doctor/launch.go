package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// launch is how a host would start a server.
type launch struct {
	env map[string]string
	dir string
	// own are the values of the entry's variables, which a server's complaint may quote.
	own []string
	// unknown says which placeholder only the host can fill in.
	unknown string
}

func newLaunch(c *hosts.Config, s *hosts.Server) *launch {
	l := &launch{env: c.Host.Environment()}
	for name, value := range s.Env {
		l.env[name] = l.expand(value)
		l.own = append(l.own, l.env[name])
	}
	for _, word := range s.Command {
		l.expand(word)
	}
	l.dir = cmp.Or(l.expand(s.Cwd), s.Project)
	return l
}

// expand fills in ${NAME}, ${NAME:-default}, ${env:NAME}, {env:NAME} and the folders that editors know.
func (l *launch) expand(s string) string {
	return regexp.MustCompile(`\$\{[^}]*\}|\{env:[^}]*\}`).ReplaceAllStringFunc(s, func(placeholder string) string {
		name, usual, _ := strings.Cut(strings.TrimPrefix(strings.Trim(placeholder, "${}"), "env:"), ":-")
		switch {
		case name == "userHome":
			return home.ExpandTilde("~")
		case name == "workspaceFolder":
			cwd, _ := os.Getwd()
			return cwd
		case strings.Contains(name, ":"):
			l.unknown = "only the host can fill in " + text.Name(placeholder)
		}
		return cmp.Or(os.Getenv(name), usual)
	})
}

// find looks a program up as the host would, which may be with another PATH than this process has.
func (l *launch) find(program string) (string, error) {
	program = l.expand(program)
	if strings.ContainsAny(program, `/\`) {
		if !filepath.IsAbs(program) {
			program, _ = filepath.Abs(filepath.Join(l.dir, program))
		}
		path, err := exec.LookPath(program)
		if err != nil {
			return "", errors.New("there is no such program")
		}
		return path, nil
	}
	search := cmp.Or(l.env["PATH"], l.env["Path"])
	for _, dir := range filepath.SplitList(search) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path, nil
		}
	}
	if here, err := exec.LookPath(program); err == nil {
		return "", fmt.Errorf("it is not in the host's PATH, %s; write %s instead", search, here)
	}
	return "", errors.New("it is not in PATH")
}

// try starts the server without the shim, so that nothing is recorded, and does a handshake.
func (l *launch) try(ctx context.Context, command []string, patience time.Duration) error {
	program, err := l.find(command[0])
	if err != nil {
		return fmt.Errorf("%s: %w", secret.Command(command[:1])[0], err)
	}
	var stderr lastLine
	c, err := client.Dial(client.Options{
		PreferLegacy: true, Capabilities: "{}", Timeout: patience, Heard: func(*jsonrpc.Message) {}, Answer: func(client.Question) string { return "" },
		Dial: client.Process(func() *exec.Cmd {
			cmd := exec.Command(program)
			for _, arg := range command[1:] {
				cmd.Args = append(cmd.Args, l.expand(arg))
			}
			cmd.Env, cmd.Dir, cmd.Stderr, cmd.WaitDelay = []string{}, l.dir, &stderr, time.Second
			for name, value := range l.env {
				cmd.Env = append(cmd.Env, name+"="+value)
			}
			return cmd
		}),
	})
	if err == nil {
		err = c.Greet(ctx)
	}
	if c.Close(); err == nil {
		return nil
	}
	said := stderr.String()
	for _, value := range l.own {
		if len(value) >= 6 {
			said = strings.ReplaceAll(said, value, secret.Mask)
		}
	}
	if said != "" {
		return fmt.Errorf(`%w; it said "%s"`, err, text.Excerpt(said))
	}
	return err
}

// lastLine keeps the end of a server's log.
type lastLine struct {
	mu   sync.Mutex
	tail []byte
}

func (w *lastLine) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tail = append(w.tail, p...)
	w.tail = w.tail[max(0, len(w.tail)-16<<10):]
	return len(p), nil
}

func (w *lastLine) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return finding.CauseInStderr(strings.Split(strings.TrimSpace(string(w.tail)), "\n"))
}
