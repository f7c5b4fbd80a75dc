package mcpreceiver

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// interleave puts the frames of several sessions back in order of time. An SDK groups them by session,
// in no order, and a loop across servers depends on it. Each session keeps its own order.
func interleave(entries []recording.Entry) []recording.Entry {
	type timed struct {
		*recording.Entry
		at time.Time
	}
	all, reached := make([]timed, len(entries)), map[string]time.Time{}
	for i := range entries {
		e := &entries[i]
		if e.Frame.Time.After(reached[e.Session.ID]) {
			reached[e.Session.ID] = e.Frame.Time
		}
		all[i] = timed{e, reached[e.Session.ID]}
	}
	slices.SortStableFunc(all, func(a, b timed) int { return cmp.Or(a.at.Compare(b.at), strings.Compare(a.Session.ID, b.Session.ID)) })
	ordered := make([]recording.Entry, len(all))
	for i, e := range all {
		ordered[i] = *e.Entry
	}
	return ordered
}
