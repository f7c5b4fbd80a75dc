package doctor

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/capture/shipper"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// probeTimeout is how long a collector may take to answer.
const probeTimeout = 5 * time.Second

func (d *Doctor) checkCollectors(ctx context.Context) {
	collectors := d.collectors()
	d.accessByName = map[string]shipper.Access{}
	for _, address := range slices.Sorted(maps.Keys(collectors)) {
		name, err := probe(ctx, address, collectors[address])
		d.accessByName[name] = collectors[address]
		if err != nil {
			d.reportf(Problem, "collector", "%v. Frames are recorded all the same, and wait for it.", err)
			continue
		}
		d.reportf(OK, "collector", "%s takes frames", name)
	}
}

// collectors returns the address of each collector in use, with the access that a shim would have to it.
func (d *Doctor) collectors() map[string]shipper.Access {
	collectors := map[string]shipper.Access{d.Collector: d.Access}
	for _, config := range d.Configs {
		for _, s := range config.Servers {
			if !s.Wrapped() {
				continue
			}
			address := cmp.Or(s.Flag("--collector"), d.Collector)
			usual := d.Access
			if d.Collector != "" && address != d.Collector {
				usual.TokenFile = "" // one collector's token is never sent to another
			}
			collectors[address] = shipper.Access{
				CA:        cmp.Or(s.Flag("--collector-ca"), usual.CA),
				TokenFile: cmp.Or(s.Flag("--collector-token-file"), usual.TokenFile),
			}
		}
	}
	delete(collectors, "") // the shims that ship nothing
	return collectors
}

// probe asks whether a collector takes frames, and returns its address as messages give it.
func probe(ctx context.Context, address string, access shipper.Access) (name string, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()

	ignoreWarning := func(error) {}
	s, err := shipper.New(address, access, ignoreWarning)
	if err != nil {
		return "", err
	}
	return s.Collector, s.Probe(ctx)
}

// checkBacklog reports the sessions that ended before their collector had all their frames.
func (d *Doctor) checkBacklog() {
	waiting := map[string]int{}
	for _, cursors := range shipper.Cursors() {
		for _, cursor := range cursors {
			if isWaiting(cursor) {
				waiting[cursor.Collector]++
			}
		}
	}

	for _, collector := range slices.Sorted(maps.Keys(waiting)) {
		d.reportf(Problem, "shipping",
			"frames of %s are waiting to be shipped; `%s` delivers them",
			text.Count(waiting[collector], "session"), d.sendCommand(collector))
	}
}

// sendCommand ships to a collector with the access that its shims have.
func (d *Doctor) sendCommand(collector string) string {
	args := []string{"send", "--collector", collector}
	access := d.accessByName[collector]
	if access.CA != "" {
		args = append(args, "--collector-ca", access.CA)
	}
	if access.TokenFile != "" {
		args = append(args, "--collector-token-file", access.TokenFile)
	}
	return d.Command(args...)
}

// isWaiting reports whether a recording has frames to ship, and no shim that still ships them.
func isWaiting(cursor shipper.Cursor) bool {
	_, err := os.Stat(cursor.File)
	return err == nil && !cursor.Done && !recording.Live(cursor.File)
}
