package mcpcallprocessor

import (
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// reportHung announces the calls that have been silent too long, while they are still open.
func (s *session) reportHung(now moment) {
	for c := front(&s.calls.quiet); c != nil && now.time.Sub(c.heard) >= s.config.HungAfter; c = front(&s.calls.quiet) {
		s.calls.stopWatching(c)
		if !s.sawAllSince(c) {
			continue
		}
		if s.doubtful != nil && s.doubtful.ID == c.id {
			continue
		}
		c.hung = true
		span := s.newsSpan(c, attr.KindHung, "hung: ", c.at, now)
		f := s.verdict(ruleHung, c, now, "has had no answer from the "+c.dir.Reverse().Sender()+" for "+elapsed(c, now))
		spans.Fail(span, attr.KindHung, f.Message)
		f.Attach(span)
	}
}

// withdrawHung replaces the warning about a call that turned out not to hang.
func (s *session) withdrawHung(c *call, span ptrace.Span, at moment, predicate string) {
	if c.hung {
		s.verdict(ruleSlow, c, at, predicate).Attach(span)
	}
}

// sawAllSince reports whether no frame after the request is missing. Only then does silence prove anything.
func (s *session) sawAllSince(c *call) bool {
	return !c.backfilled && s.seen.Covers(c.at.seq, s.latest.seq)
}
