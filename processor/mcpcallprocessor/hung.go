package mcpcallprocessor

import (
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// reportHung announces the calls that have been silent too long, while they are still open.
func (s *session) reportHung(now moment) {
	for c := front(&s.client.calls.watched); c != nil && now.time.Sub(c.lastHeard) >= s.config.HungAfter; c = front(&s.client.calls.watched) {
		s.client.calls.stopWatching(c)
		if !s.sawAllSince(c) {
			continue
		}
		if s.suspectReply != nil && s.suspectReply.ID == c.id {
			continue
		}
		c.hung = true
		span := s.childSpan(c, attr.KindHung, "hung: ", c.at, now)
		f := s.verdict(ruleHung, c, now, "has had no answer from the "+c.dir.Reverse().Sender()+" for "+c.elapsed(now))
		spans.Fail(span, attr.KindHung, f.Message)
		f.Attach(span)
	}
}

// withdrawHung replaces the warning about a call that turned out not to hang.
func (s *session) withdrawHung(c *callState, span ptrace.Span, at moment, predicate string) {
	if c.hung {
		s.verdict(ruleSlow, c, at, predicate).Attach(span)
	}
}

// sawAllSince reports whether no frame after the request is missing. Only then does silence prove anything.
func (s *session) sawAllSince(c *callState) bool {
	return !c.backfilled && s.seen.Covers(c.at.seq, s.latest.seq)
}
