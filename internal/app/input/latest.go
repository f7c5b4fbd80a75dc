package input

// The latest run is the one that last did work. A host also starts its servers just to list them, and a session that
// is left open goes on pinging and logging, so neither a file's time nor its last frame will do. But no work is later
// than its recording's last frame, so the recordings are analysed from the newest until none can beat the best so far.

import (
	"fmt"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// maxClockSkew is how far ahead of this machine's clock a time may be before it is taken to be wrong.
const maxClockSkew = time.Minute

// The standing of a run's claim to be the latest, from the weakest. Time decides only among equals.
const (
	idleInFuture = iota
	idle
	workedInFuture
	worked
)

// contender is a run that may be the latest.
type contender struct {
	summary  run.Summary
	found    *analysed
	standing int
	at       time.Time
}

func newContender(summary run.Summary, found *analysed) *contender {
	c := &contender{summary: summary, found: found, standing: idle, at: summary.End}
	if lastWork := found.lastWork(summary); !lastWork.IsZero() {
		c.standing = worked
		c.at = lastWork
	}
	if time.Until(c.at) > maxClockSkew {
		c.standing--
	}
	return c
}

// beats reports whether c has the better claim. other may be nil.
func (c *contender) beats(other *contender) bool {
	if other == nil {
		return true
	}
	if c.standing != other.standing {
		return c.standing > other.standing
	}
	return c.at.After(other.at)
}

// addLatest adds the run that last did work or, if none did any, the one that ended last.
func (s *Selection) addLatest() error {
	s.fromHome = true
	c, err := readCatalog(s.shelf)
	if err != nil {
		return err
	}
	latest, failed, err := c.findLatest()
	if err != nil {
		return err
	}
	if latest == nil {
		return fmt.Errorf("no run is recorded in %s; %w", c.dir, ErrNothingRecorded)
	}

	// A server that fails to start lets its run do no work, and may be just what the user is looking for.
	if failed != nil && latest.standing == worked && failed.at.After(latest.at) {
		s.Warn(fmt.Errorf("a later run made no call but has %s; give %s as the INPUT to see it",
			text.Count(failed.summary.Warnings, "warning"), failed.summary.ID))
	}

	whole, err := c.wholeRun(latest.summary, latest.found)
	s.Latest = &whole
	s.addSummary(whole)
	return err
}

// findLatest also returns the last run that did no work and has warnings, of those that it saw. Either may be nil.
func (c *catalog) findLatest() (latest, failed *contender, err error) {
	tried := map[string]bool{}
	for _, e := range c.entries {
		if latest != nil && latest.standing == worked && e.active.Before(latest.at) {
			break
		}
		if tried[e.group] {
			continue
		}
		tried[e.group] = true

		found, err := c.analyse(map[string]bool{e.group: true})
		if err != nil {
			return nil, nil, err
		}
		for _, summary := range found.runs {
			next := newContender(summary, found)
			if next.beats(latest) {
				latest = next
			}
			if next.standing == idle && summary.Warnings > 0 && next.beats(failed) {
				failed = next
			}
		}
	}
	return latest, failed, nil
}
