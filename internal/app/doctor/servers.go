package doctor

import (
	"cmp"
	"context"
	"time"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
)

func (d *Doctor) checkConfig(ctx context.Context, config *hosts.Config) {
	if config.HasBOM() && config.Host.RejectsBOM {
		d.reportf(Problem, config.Host.Name,
			"%s starts with a byte order mark, at which the host drops its servers; save it without one", config.Path)
	}

	for _, s := range config.Servers {
		subject := config.Host.Name + ": " + s.Name
		switch {
		case s.Wrapped() && s.Disabled:
			d.reportf(Note, subject, "it is disabled")
		case s.Wrapped():
			d.checkWrapped(ctx, subject, config, s)
		case s.URL == "" && !s.Disabled:
			d.reportf(Note, subject, "it is not wrapped, so it is not recorded")
		}
	}
}

// checkWrapped checks that the host can start the shim, that the shim records where this
// process reads, and that the server answers a handshake.
func (d *Doctor) checkWrapped(ctx context.Context, subject string, config *hosts.Config, s *hosts.Server) {
	l, err := newLaunch(config, s)
	if err != nil {
		d.reportf(Problem, subject, "%v (%s)", err, config.Place(s))
		return
	}
	shim, command := s.Shim()

	if _, err := l.lookPath(shim[0]); err != nil {
		d.reportf(Problem, subject, "the shim %s is stale: %v. `mcpotel wrap %s` puts in the right path (%s).",
			shim[0], err, s.Name, config.Place(s))
		return
	}

	if err := config.CheckHome(s); err != nil {
		d.reportf(Problem, subject, "%v", err)
	}

	recorded := d.describeRecordings(config.Host, s)
	if l.unfilled != "" {
		d.reportf(Note, subject, "only the host can fill in %s; it was not started; %s", l.unfilled, recorded)
		return
	}
	if d.StartTimeout == 0 {
		d.reportf(Note, subject, "it was not started; %s", recorded)
		return
	}
	if err := l.tryHandshake(ctx, command, d.StartTimeout); err != nil {
		d.reportf(Problem, subject, "the server does not start in %s's environment: %v (%s)",
			config.Host.Name, err, config.Place(s))
		return
	}
	d.reportf(OK, subject, "the server starts; %s", recorded)
}

// describeRecordings says what has been recorded of a wrapped server.
func (d *Doctor) describeRecordings(host *hosts.Host, s *hosts.Server) string {
	if out := s.Flag("--out"); out != "" {
		return "it records in " + out
	}
	label := cmp.Or(s.Flag("--label"), s.Name)
	if at := d.lastRecorded[label]; !at.IsZero() {
		return "it was last recorded at " + at.Local().Format(time.DateTime)
	}
	return "nothing has been recorded of it yet: restart " + host.Name + ", and use it"
}

// checkAnyIsWrapped speaks up if no server is wrapped. It is silent for a user who has
// recordings and no configs, and so records in another way.
func (d *Doctor) checkAnyIsWrapped() {
	const message = "no server in any host's config goes through the shim; `mcpotel wrap` lists what there is"

	hasServers := false
	for _, config := range d.Configs {
		for _, s := range config.Servers {
			if s.Wrapped() {
				return
			}
			hasServers = true
		}
	}

	switch {
	case hasServers:
		d.reportf(Problem, "hosts", message)
	case len(d.lastRecorded) == 0:
		d.reportf(Note, "hosts", message)
	}
}
