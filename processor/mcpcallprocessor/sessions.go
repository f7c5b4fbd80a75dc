package mcpcallprocessor

// Frames arrive at least once, and not always in order: a shim ships them while a receiver may
// also follow its file. Each session therefore keeps the set of sequence numbers that it has seen,
// and skips a frame that is in it. The set outlives the session, so that a recording which is sent
// again makes no new spans.
//
// A session closes when its end frame has come and no number before it is missing. Given frames
// 1, 2 and 5 (the end), it stays open for 3 and 4. It is closed without them after gapWait.

import (
	"time"

	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// gapWait is how long missing frames are waited for, by the wall clock. They may come by another route.
const gapWait = 10 * time.Second

// take hands an entry to its session. now is the wall clock.
func (p *callProcessor) take(e *recording.Entry, now time.Time) {
	s, isOpen := p.open.Get(e.Session.ID)
	if !isOpen {
		past, wasClosed := p.closed.Peek(e.Session.ID)
		isFrame := e.IsFrame() && !e.Abandoned
		if wasClosed && (!isFrame || past.has(e)) {
			p.takeAfterClose(e, past)
			return
		}
		s = p.openSession(e.Session, past, now)
	}

	s.heardAt = now
	s.take(e)

	isComplete := s.exit != nil && s.seen.Missing() == 0
	if e.Abandoned || isComplete {
		p.close(s, attr.Abandoned)
	}
}

// takeAfterClose deals with an entry that is no reason to reopen its session.
// Of those, only an unreadable line that was not seen before is reported.
func (p *callProcessor) takeAfterClose(e *recording.Entry, past *history) {
	if e.Abandoned || past.has(e) {
		return
	}
	s := newSession(&p.shared, e.Session, past)
	s.endIntroduction("")
	s.take(e)
	s.releaseAllRoots()
}

// openSession adds a session to the table. past is nil unless the session has been closed before.
func (p *callProcessor) openSession(from *recording.Session, past *history, now time.Time) *session {
	if p.open.Len() == p.config.MaxSessions {
		p.evictSession()
	}

	reopened := past != nil
	if !reopened {
		past = new(history)
	}
	s := newSession(&p.shared, from, past)
	s.reopened = reopened
	s.hasStartLine = from.StartLine != ""
	s.openedAt = now

	p.closed.Remove(from.ID)
	p.open.Add(s.source.Session, s)
	return s
}

func (p *callProcessor) evictSession() {
	_, oldest, _ := p.open.GetOldest()
	p.logger.Warn("Evicted the least active session; raise max_sessions", zap.String("session", oldest.source.Session))
	p.meter.Evicted(telemetry.Sessions, true)
	p.close(oldest, attr.SessionEvicted)
}

// close ends a session. ending is the reason to give if the session had no end frame.
func (p *callProcessor) close(s *session, ending string) {
	s.endIntroduction("")
	s.close(ending)
	p.open.Remove(s.source.Session)
	p.closed.Add(s.source.Session, s.history)
	p.flushIfFull()
}

// expire does all that goes by the wall clock.
func (p *callProcessor) expire(now time.Time) {
	if p.config.SessionTimeout > 0 {
		for _, s := range p.open.Values() {
			p.expireSession(s, now)
		}
	}
	if p.config.RootDelay > 0 {
		p.roots.emitIdle(p.out, now.Add(-p.config.RootDelay))
	}
}

func (p *callProcessor) expireSession(s *session, now time.Time) {
	silence := now.Sub(s.heardAt)
	gapStaysOpen := s.exit != nil && silence >= gapWait
	switch {
	case silence >= p.config.SessionTimeout || gapStaysOpen:
		p.close(s, attr.Expired)
	case len(s.earlyReplies) > 0 && now.Sub(s.openedAt) >= gapWait:
		s.reportEarlyReplies()
	case s.seemsKilled(silence):
		// The session stays open, since its machine may only be asleep.
		s.releaseIdleRoots()
	}
}
