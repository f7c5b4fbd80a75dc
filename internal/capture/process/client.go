// Package process finds the client that started a shim.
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

// info is what each system can tell about a process.
type info struct {
	pid, parent int
	name        string
	started     time.Time
	// birth is the start time in a form that a change of the clock leaves alone.
	birth string
	// sharesInput says that the process handed its own input pipe on to the shim.
	sharesInput bool
	// standalone says that no other program talks to the process, as with a shell at a terminal.
	standalone bool
}

var launchers = []string{
	"sh", "bash", "dash", "ash", "zsh", "fish", "ksh", "csh", "tcsh", "nu", "cmd", "powershell", "pwsh",
	"env", "sudo", "nohup", "timeout", "time", "nice", "stdbuf", "caffeinate", "disclaimer",
	"npx", "bunx", "uv", "uvx", "pipx", "go", "mise", "direnv", "op", "doppler",
}

// Client describes the nearest ancestor that is more than a shell or launcher.
// It is zero if that cannot be told.
func Client() frame.Client { return describe(findClient(os.Getppid(), inspect)) }

// Child describes a client that this process started.
func Child(pid int) frame.Client { return describe(inspect(pid)) }

func describe(client info, ok bool) frame.Client {
	if !ok {
		return frame.Client{}
	}
	return frame.Client{
		ID:      ids.Short(machine(), strconv.Itoa(client.pid), client.birth),
		Name:    client.name,
		PID:     client.pid,
		Started: client.started.UTC(),
	}
}

func findClient(pid int, inspect func(pid int) (info, bool)) (info, bool) {
	p, ok := inspect(pid)
	for hops := 0; ok && hops < 16 && passesOn(p); hops++ {
		parent, found := inspect(p.parent)
		// A younger parent is a reused pid.
		if !found || parent.started.After(p.started) {
			break
		}
		p = parent
	}
	return p, ok
}

func passesOn(p info) bool {
	name := strings.TrimSuffix(strings.ToLower(p.name), ".exe")
	return p.sharesInput || !p.standalone && slices.Contains(launchers, name)
}
