package process

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// maxWrappers is how many ancestors are looked past.
const maxWrappers = 16

// wrappers are the programs that a client may put between itself and the shim.
var wrappers = []string{
	"sh", "bash", "dash", "ash", "zsh", "fish", "ksh", "csh", "tcsh", "nu", "cmd", "powershell", "pwsh",
	"env", "sudo", "nohup", "timeout", "time", "nice", "stdbuf", "caffeinate", "disclaimer",
	"npx", "bunx", "uv", "uvx", "pipx", "go", "mise", "direnv", "op", "doppler",
}

// info is what the operating system tells of a process. Each system has its own inspect, which fills it in.
type info struct {
	pid     int
	parent  int
	name    string
	started time.Time
	// startStamp is the start time in a form that a change of the clock leaves alone.
	startStamp string
	// sharesInput says that the process handed its own input pipe on to the shim.
	sharesInput bool
	// standalone says that no other program talks to the process, as with a shell at a terminal.
	standalone bool
}

// Client describes the nearest ancestor that is more than a shell or wrapper.
// It is zero if that cannot be told.
func Client() frame.Client {
	p, ok := findClient(os.Getppid(), inspect)
	if !ok {
		return frame.Client{}
	}
	return p.asClient()
}

// Child describes a client that this process started. It is zero if that cannot be told.
func Child(pid int) frame.Client {
	p, ok := inspect(pid)
	if !ok {
		return frame.Client{}
	}
	return p.asClient()
}

// findClient climbs from pid to the first process that is no wrapper, or as far as it can.
func findClient(pid int, inspect func(pid int) (info, bool)) (info, bool) {
	p, ok := inspect(pid)
	if !ok {
		return info{}, false
	}

	for range maxWrappers {
		if !p.isWrapper() {
			break
		}
		parent, ok := p.findParent(inspect)
		if !ok {
			break
		}
		p = parent
	}
	return p, true
}

func (p info) findParent(inspect func(pid int) (info, bool)) (info, bool) {
	parent, ok := inspect(p.parent)
	// If the parent is the younger one, the real parent is gone and its pid was reused.
	return parent, ok && !parent.started.After(p.started)
}

// isWrapper reports whether p only passes on what its parent says.
func (p info) isWrapper() bool {
	if p.sharesInput {
		return true
	}
	name := strings.TrimSuffix(strings.ToLower(p.name), ".exe")
	return !p.standalone && slices.Contains(wrappers, name)
}

func (p info) id(scope string) string { return ids.Short(scope, strconv.Itoa(p.pid), p.startStamp) }

func (p info) asClient() frame.Client {
	return frame.Client{
		ID:      p.id(pidScope()),
		Name:    p.name,
		PID:     p.pid,
		Started: p.started.UTC(),
	}
}
