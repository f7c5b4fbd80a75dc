package mcplinkprocessor

import (
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// wait is a time in which it was the client's turn.
type wait struct {
	from, to time.Time
	// user says that a person was asked, rather than a model or the client itself.
	user bool
}

// putTimes splits a span's duration into three parts that add up to it. Waits may overlap.
func putTimes(span ptrace.Span, waits []wait) {
	slices.SortFunc(waits, func(a, b wait) int { return a.from.Compare(b.from) })
	covered := func(counts func(wait) bool) (total time.Duration) {
		reached, end := span.StartTimestamp().AsTime(), span.EndTimestamp().AsTime()
		for _, w := range waits {
			if to := slices.MinFunc([]time.Time{w.to, end}, time.Time.Compare); counts(w) && to.After(reached) {
				total += max(0, min(to.Sub(w.from), to.Sub(reached)))
				reached = to
			}
		}
		return total
	}
	user, all := covered(func(w wait) bool { return w.user }), covered(func(wait) bool { return true })
	m := span.Attributes()
	m.PutDouble(attr.ServerTime, spans.Millis(spans.Duration(span)-all))
	m.PutDouble(attr.UserTime, spans.Millis(user))
	m.PutDouble(attr.ClientTime, spans.Millis(all-user))
}
