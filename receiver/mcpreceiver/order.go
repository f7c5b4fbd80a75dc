package mcpreceiver

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// interleave puts the frames of several sessions back in order of time. An SDK groups them by session,
// in no order, and finding a loop across servers depends on the order.
//
// Each session keeps its own order: a frame that is earlier than the one before it, or has no time,
// sorts by the latest time that its session has reached.
func interleave(entries []recording.Entry) []recording.Entry {
	type timedEntry struct {
		entry *recording.Entry
		at    time.Time
	}
	timed := make([]timedEntry, len(entries))
	reached := map[string]time.Time{}
	for i := range entries {
		e := &entries[i]
		if e.Frame.Time.After(reached[e.Session.ID]) {
			reached[e.Session.ID] = e.Frame.Time
		}
		timed[i] = timedEntry{entry: e, at: reached[e.Session.ID]}
	}

	slices.SortStableFunc(timed, func(a, b timedEntry) int {
		return cmp.Or(a.at.Compare(b.at), strings.Compare(a.entry.Session.ID, b.entry.Session.ID))
	})

	ordered := make([]recording.Entry, len(timed))
	for i, t := range timed {
		ordered[i] = *t.entry
	}
	return ordered
}
