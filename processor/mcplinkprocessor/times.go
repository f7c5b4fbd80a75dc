package mcplinkprocessor

// This file splits the duration of a call among the server, the user and the client.
//
// Each time that it was the client's turn is a wait. Waits may overlap, so it is their union that counts.
// The user's time is the union of the waits for a person, the client's is what the other waits add to that,
// and the server has the rest:
//
//	call          0 ---------------------- 10 s
//	elicitation        2 ------- 6              user    4 s
//	sampling                  5 ---- 7          client  1 s
//	                                            server  5 s

import (
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// wait is a time in which it was the client's turn.
type wait struct {
	from, to time.Time
	// forUser says that a person was asked, rather than a model or the client itself.
	forUser bool
}

// noteWait keeps a wait until the call in which it fell has ended.
func (s *session) noteWait(during pcommon.SpanID, w wait) {
	waits, _ := s.waits.Get(during)
	s.waits.Add(during, append(waits, w))
}

// takeWaits returns the waits that fell in a call, and forgets them.
func (s *session) takeWaits(msg *message) []wait {
	waits, _ := s.waits.Peek(msg.SpanID())
	s.waits.Remove(msg.SpanID())

	// A question that is still open has no span yet, so mcp_call tells of it on the call.
	if since, open := msg.QuestionOpenSince(); open {
		waits = append(waits, wait{from: since, to: msg.End(), forUser: true})
		msg.Attributes().Remove(attr.QuestionOpenSince)
	}
	return waits
}

// putTimeSplit gives a span the three times that add up to its duration.
func putTimeSplit(c call.Span, waits []wait) {
	slices.SortFunc(waits, func(a, b wait) int { return a.from.Compare(b.from) })
	user := unionWithin(c, waits, func(w wait) bool { return w.forUser })
	all := unionWithin(c, waits, func(wait) bool { return true })

	attrs := c.Attributes()
	attrs.PutDouble(attr.ServerTime, spans.Millis(c.Duration()-all))
	attrs.PutDouble(attr.UserTime, spans.Millis(user))
	attrs.PutDouble(attr.ClientTime, spans.Millis(all-user))
}

// unionWithin is how much of a span is covered by the waits that count. The waits are in the order of their starts.
func unionWithin(c call.Span, waits []wait, counts func(wait) bool) time.Duration {
	var total time.Duration
	coveredUntil := c.Start()
	for _, w := range waits {
		if w.from.Before(coveredUntil) {
			w.from = coveredUntil
		}
		if w.to.After(c.End()) {
			w.to = c.End()
		}
		if counts(w) && w.to.After(w.from) {
			total += w.to.Sub(w.from)
			coveredUntil = w.to
		}
	}
	return total
}
