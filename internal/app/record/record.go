// Package record runs a host or any other agent, and keeps track of what is recorded meanwhile.
//
// It tells the host from the command line, and reads that host's configs. The remote servers in them are recorded
// by a proxy in this process. The local ones are recorded by their own shims, if they are wrapped, and those find
// this process through capture/registry. Afterwards, [Run.Missed] names the servers that left no recording.
package record

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/paths"
	"github.com/mcpotel/mcpotel/internal/capture/registry"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
	"github.com/mcpotel/mcpotel/shim"
)

const (
	// shimWait is how long the shims have to end after the command. One may ship frames for 1.5 s of that.
	shimWait = 3 * time.Second
	shimPoll = 10 * time.Millisecond
)

// Run is what came of a command.
type Run struct {
	// Record says what to read of it.
	Record input.Record
	shim.Outcome

	servers     []server
	eitherProxy bool
	// recorded has the labels of its sessions.
	recorded []string
}

// Command runs a command on this process's terminal until it exits. opts say how remote servers are recorded.
func Command(command []string, opts shim.Options, warn func(error)) (*Run, error) {
	r, err := plan(command, warn)
	if err != nil {
		return nil, err
	}

	shims, err := registry.Create(home.Variables())
	if err != nil {
		return nil, err
	}
	defer shims.Close()
	if err := os.Setenv(registry.Variable, shims.Dir); err != nil {
		return nil, err
	}

	r.Record.ID = shims.ID
	r.Record.Began = time.Now()
	r.Outcome = shim.Exec(shim.Client{Command: command, Remotes: remotesOf(r.servers), EitherProxy: r.eitherProxy}, opts)

	sessions, err := awaitSessions(shims)
	if err != nil {
		warn(fmt.Errorf("the list of this run's recordings is lost: %w", err))
	}
	r.Record.Ended = time.Now()
	r.add(sessions)

	// The command is gone, so from here on a signal is meant for this process.
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	return r, nil
}

// plan works out what a command will start.
func plan(command []string, warn func(error)) (*Run, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	r := &Run{Record: input.Record{Command: command, Dir: dir}}

	p, args := recognise(command)
	if p == nil {
		r.servers = findAnyServers(args, warn)
		return r, nil
	}

	r.Record.Host = p.host
	r.eitherProxy = p.eitherProxy

	// Configs are looked for from the working directory. A host whose folder is missing says so itself.
	others := args.values(p.dirFlags...)
	if len(others) == 0 || !paths.IsFolder(others[0]) {
		r.servers = p.findServers(args, warn)
		return r, nil
	}

	if err := os.Chdir(others[0]); err != nil {
		return nil, err
	}
	r.Record.Dir, _ = os.Getwd() // it has just been entered
	r.servers = p.findServers(args, warn)
	for i, s := range r.servers {
		if s.origin == usualFile && !s.config.IsUsers() {
			r.servers[i].origin = inOtherProject
		}
	}
	return r, os.Chdir(dir)
}

// remotesOf returns each URL once, under the name of its first entry. An incomplete one is left out,
// since the host may fill in a key that the proxy would not know to mask.
func remotesOf(servers []server) []shim.Remote {
	var remotes []shim.Remote
	for _, s := range servers {
		isListed := slices.ContainsFunc(remotes, func(r shim.Remote) bool { return r.URL == s.address.URL })
		if s.address.URL != "" && !s.address.IsIncomplete && !isListed {
			remotes = append(remotes, shim.Remote{Label: s.Name, URL: s.address.URL, Secrets: secretsOn(s.address.Origin, servers)})
		}
	}
	return remotes
}

// secretsOn returns those of all servers at an origin, since a request for one may be recorded with another's.
func secretsOn(origin string, servers []server) []string {
	var secrets []string
	for _, s := range servers {
		if strings.EqualFold(s.address.Origin, origin) {
			secrets = append(secrets, s.address.Secrets...)
		}
	}
	return secrets
}

// awaitSessions returns the sessions once their shims have ended, since a host need not wait for its servers.
func awaitSessions(shims *registry.Registry) ([]registry.Session, error) {
	ctx, cancel := context.WithTimeout(context.Background(), shimWait)
	defer cancel()

	isLive := func(s registry.Session) bool { return recording.Live(s.File) }
	for {
		sessions, err := shims.Sessions()
		if !slices.ContainsFunc(sessions, isLive) || ctx.Err() != nil {
			return sessions, err
		}
		time.Sleep(shimPoll)
	}
}

// add takes sessions in the order of their files. Several may share one.
func (r *Run) add(sessions []registry.Session) {
	for _, s := range sessions {
		r.recorded = append(r.recorded, s.Label)
		r.Record.Recordings = append(r.Record.Recordings, s.File)
	}
	r.Record.Recordings = slices.Compact(r.Record.Recordings)
}
