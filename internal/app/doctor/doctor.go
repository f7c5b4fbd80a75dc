// Package doctor looks for the reasons why nothing is being recorded.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/capture/shipper"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// The values of Check.Status.
const (
	OK      = "ok"
	Note    = "note"
	Problem = "problem"
)

// Check is one thing that was looked at.
type Check struct {
	Status  string `json:"status"`
	Subject string `json:"subject"`
	Message string `json:"message"`
}

// Doctor examines one user's set-up.
type Doctor struct {
	Configs []*hosts.Config
	// Faults are those of the configs and settings that could not be read.
	Faults    []error
	Collector string
	Access    shipper.Access
	// Patience is how long a server may take to start. Without any, none is started.
	Patience time.Duration
	Tell     func(Check)

	home string
	// recorded holds when each label was last heard of.
	recorded map[string]time.Time
}

func (d *Doctor) say(status, subject, format string, args ...any) {
	d.Tell(Check{status, subject, fmt.Sprintf(format, args...)})
}

// Run tells of each check as it is done.
func (d *Doctor) Run(ctx context.Context) {
	d.checkHome()
	for _, fault := range d.Faults {
		d.say(Problem, "config", "%v", fault)
	}
	collectors, wrapped, plain := map[string]shipper.Access{d.Collector: d.Access}, 0, 0
	for _, c := range d.Configs {
		if c.HasBOM() && c.Host.ID == "claude-desktop" {
			d.say(Problem, c.Host.Name, "%s starts with a byte order mark, at which the host drops its servers; save it without one", c.Path)
		}
		for _, s := range c.Servers {
			if shim, _ := s.Shim(); len(shim) > 0 {
				wrapped++
				collector, access := cmp.Or(s.Flag("--collector"), d.Collector), d.Access
				if d.Collector != "" && collector != d.Collector {
					access.TokenFile = "" // it is another collector's
				}
				collectors[collector] = shipper.Access{CA: cmp.Or(s.Flag("--collector-ca"), access.CA), TokenFile: cmp.Or(s.Flag("--collector-token-file"), access.TokenFile)}
				d.checkServer(ctx, c, s)
			} else if plain++; s.URL == "" && !s.Off {
				d.say(Note, c.Host.Name+": "+s.Name, "it is not wrapped, so it is not recorded")
			}
		}
	}
	switch {
	case wrapped > 0:
	case plain > 0 || len(d.recorded) == 0:
		d.say(map[bool]string{true: Problem, false: Note}[plain > 0], "hosts", "no server in any host's config goes through the shim; `mcpotel wrap` lists what there is")
	}
	for _, collector := range slices.Sorted(maps.Keys(collectors)) {
		if collector != "" {
			d.checkCollector(ctx, collector, collectors[collector])
		}
	}
	d.checkBacklog()
}

func (d *Doctor) checkHome() {
	dir, err := home.SessionsDir()
	if d.home = filepath.Dir(dir); err == nil {
		err = tryWriting(dir)
	}
	if err != nil {
		d.say(Problem, "home", "%s cannot be written, so shims record in the temporary folder instead: %v", d.home, err)
		return
	}
	files, _ := lines.List(dir) // it was just written
	d.recorded = map[string]time.Time{}
	for _, file := range files {
		if session, err := recording.FirstSession(file.Path); err == nil && session.Start.Time.After(d.recorded[session.Start.Header.Label]) {
			d.recorded[session.Start.Header.Label] = session.Start.Time
		}
	}
	d.say(OK, "home", "%s can be written, and holds %s", d.home, text.Count(len(files), "recording"))
}

func tryWriting(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, ".mcpotel-*")
	if err != nil {
		return err
	}
	_, err = probe.WriteString("room\n") // a full disk still makes empty files
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}

func (d *Doctor) checkCollector(ctx context.Context, address string, access shipper.Access) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	s, err := shipper.New(address, access, func(error) {})
	if err == nil {
		err = s.Probe(ctx)
	}
	if err != nil {
		d.say(Problem, "collector", "%v. Frames are recorded all the same, and wait for it.", err)
	} else {
		d.say(OK, "collector", "%s takes frames", s.Collector)
	}
}

func (d *Doctor) checkBacklog() {
	waiting := map[string]int{}
	for _, cursors := range shipper.Cursors() {
		for _, c := range cursors {
			if _, err := os.Stat(c.File); err == nil && !c.Done && !recording.Live(c.File) {
				waiting[c.Collector]++
			}
		}
	}
	for _, collector := range slices.Sorted(maps.Keys(waiting)) {
		d.say(Problem, "shipping", "frames of %s are waiting to be shipped; `mcpotel send --collector %s` delivers them", text.Count(waiting[collector], "session"), collector)
	}
}

func (d *Doctor) checkServer(ctx context.Context, c *hosts.Config, s *hosts.Server) {
	subject, l := c.Host.Name+": "+s.Name, newLaunch(c, s)
	shim, own := s.Shim()
	if s.Off {
		d.say(Note, subject, "it is disabled")
		return
	}
	if _, err := l.find(shim[0]); err != nil {
		d.say(Problem, subject, "the shim %s is stale: %v. `mcpotel wrap %s` puts in the right path (%s).", shim[0], err, s.Name, c.Place(s))
		return
	}
	label := cmp.Or(s.Flag("--label"), s.Name)
	seen := "nothing has been recorded of it yet: restart " + c.Host.Name + ", and use it"
	if at := d.recorded[label]; !at.IsZero() {
		seen = "it was last recorded at " + at.Local().Format(time.DateTime)
	}
	theirs := cmp.Or(home.ExpandTilde(l.env["MCPOTEL_HOME"]), home.DefaultDir())
	switch out := s.Flag("--out"); {
	case out != "":
		seen = "it records in " + out
	case filepath.Clean(theirs) != d.home:
		d.say(Problem, subject, "its shim records in %s, but this shell reads %s; set MCPOTEL_HOME in the entry's env, or unset it here", theirs, d.home)
	}
	if d.Patience == 0 || l.unknown != "" {
		d.say(Note, subject, "%s", strings.TrimPrefix(l.unknown+"; it was not started; "+seen, "; "))
	} else if err := l.try(ctx, own, d.Patience); err != nil {
		d.say(Problem, subject, "the server does not start in %s's environment: %v (%s)", c.Host.Name, err, c.Place(s))
	} else {
		d.say(OK, subject, "the server starts; %s", seen)
	}
}
