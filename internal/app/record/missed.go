package record

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
	"github.com/mcpotel/mcpotel/internal/capture/process"
	"github.com/mcpotel/mcpotel/internal/capture/registry"
	"github.com/mcpotel/mcpotel/internal/model/host"
)

// Missed is some servers that were not recorded, all for one reason.
type Missed struct {
	Servers []string
	// Why gives the reason, and the next step unless that is [Missed.WrapCommand].
	Why string
	// wrapFlags, if set, lead `mcpotel wrap` to their config.
	wrapFlags []string
}

// WrapCommand returns the arguments with which mcpotel wraps the servers, or nil if that would not help.
func (m Missed) WrapCommand() []string {
	if m.wrapFlags == nil {
		return nil
	}
	if slices.ContainsFunc(m.Servers, isFlag) {
		return slices.Concat([]string{"wrap"}, m.wrapFlags, []string{"--"}, m.Servers)
	}
	return slices.Concat([]string{"wrap"}, m.Servers, m.wrapFlags)
}

// Missed returns the servers of the host's configs that left no recording.
// clients are the names of those that the run shows, which tell what host an unknown command started.
func (r *Run) Missed(clients []string) []Missed {
	var all []Missed
	var named []string
	for _, s := range r.servers {
		if slices.Contains(named, s.Name) || r.wasRecorded(s.Name) || !r.wasExpected(s, clients) {
			continue
		}
		named = append(named, s.Name)

		missed := r.explain(r.entryInUse(s))
		isAlike := func(m Missed) bool { return m.Why == missed.Why && slices.Equal(m.wrapFlags, missed.wrapFlags) }
		i := slices.IndexFunc(all, isAlike)
		if i < 0 {
			i = len(all)
			all = append(all, missed)
		}
		all[i].Servers = append(all[i].Servers, s.Name)
	}
	return all
}

// entryInUse returns the entry of the same name that shadows s in its host, or else s.
func (r *Run) entryInUse(s server) server {
	for _, other := range r.servers {
		isRival := other.Name == s.Name && other.config.Host == s.config.Host
		if isRival && other.precedence() < s.precedence() {
			s = other
		}
	}
	return s
}

// wasRecorded asks of all entries with that name, since the host uses only one of them.
func (r *Run) wasRecorded(name string) bool {
	return slices.ContainsFunc(r.servers, func(s server) bool {
		hasShim := errors.Is(r.Unread[s.address.URL], registry.ErrHasShim)
		return s.Name == name && (hasShim || slices.Contains(r.recorded, r.labelOf(s)))
	})
}

// labelOf is the label that a server's session would have.
func (r *Run) labelOf(s server) string {
	if s.address.URL != "" {
		first := slices.IndexFunc(r.servers, func(other server) bool { return other.address.URL == s.address.URL })
		return r.servers[first].Name
	}
	if !s.Wrapped() {
		return s.Name // a script of the user's may start the shim
	}
	_, own := s.Shim()
	return cmp.Or(s.Flag("--label"), process.Label(own, r.Record.Dir))
}

// wasExpected keeps the servers of all the user's other hosts from being named after a script has run.
func (r *Run) wasExpected(s server, clients []string) bool {
	if r.Record.Host != nil || s.origin != usualFile {
		return true
	}

	var seen []*hosts.Host
	for _, client := range clients {
		if h := host.OfClient(client); h != nil {
			seen = append(seen, hosts.Find(h.Title))
		}
	}
	if len(seen) > 0 {
		return slices.ContainsFunc(seen, s.isReadBy)
	}
	return len(r.recorded) == 0 || !s.config.IsUsers()
}

// isReadBy reports whether a host reads the server's config. Several read .mcp.json.
func (s server) isReadBy(h *hosts.Host) bool {
	return s.config.Host.ID == h.ID || slices.Contains(h.ProjectFiles(filepath.Dir(s.config.Path)), s.config.Path)
}

func (r *Run) explain(s server) Missed {
	const notWrapped = "not wrapped"
	switch {
	case s.address.IsIncomplete && len(s.address.Unset) > 0:
		return Missed{Why: fmt.Sprintf("its URL needs %s, which is not set here; export it before `mcpotel record`", s.address.Unset[0])}
	case s.address.IsIncomplete:
		return Missed{Why: "only the host can fill in its URL; use a variable in it, and export that before `mcpotel record`"}
	case r.Unread[s.address.URL] != nil:
		return Missed{Why: fmt.Sprintf("left alone, since %v", r.Unread[s.address.URL])}
	case s.URL != "":
		return Missed{Why: "no request came through the proxy. If the host uses it and ignores HTTPS_PROXY and HTTP_PROXY, " +
			"start `mcpotel proxy --target URL` within the command, and give the host its address"}
	case s.Wrapped():
		return Missed{Why: "wrapped, but its shim left no recording; `mcpotel doctor` looks for the reason"}
	case s.origin == inline:
		return Missed{Why: notWrapped + "; put `mcpotel proxy --` in front of the command in " + s.config.Path}
	default:
		return Missed{Why: notWrapped, wrapFlags: s.wrapFlags()}
	}
}

func (s server) wrapFlags() []string {
	if s.origin == inOtherProject {
		return []string{"--host-config", s.config.Path}
	}
	return s.config.Flags()
}
