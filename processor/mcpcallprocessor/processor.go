package mcpcallprocessor

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// gapWait is how long an ended session waits for missing frames, which may come by another route.
const gapWait = 10 * time.Second

// maxBatch bounds the spans that are made at once when much ends together.
const maxBatch = 2048

// callProcessor keeps the table of sessions. It does not use processorhelper, which cannot emit on a timer.
type callProcessor struct {
	logger *zap.Logger
	next   consumer.Traces
	stop   context.CancelFunc
	timers sync.WaitGroup

	// mu is held while emitting, because later processors depend on the order of spans.
	mu sync.Mutex
	shared
	open   *simplelru.LRU[string, *session]
	closed *simplelru.LRU[string, *history]
}

// shared is what sessions have in common.
type shared struct {
	config    *Config
	out       *spans.Batch
	roots     *roots
	heldBytes int
	meter     *telemetry.Meter
	// flushIfFull passes out on if it is long. No span of it may still be in hand.
	flushIfFull func()
}

func newProcessor(cfg *Config, logger *zap.Logger, next consumer.Traces) (*callProcessor, error) {
	p := &callProcessor{logger: logger, next: next, stop: func() {}, shared: shared{config: cfg, out: spans.NewBatch()}}
	var errs [3]error
	p.open, errs[0] = simplelru.NewLRU[string, *session](cfg.MaxSessions, nil)
	p.closed, errs[1] = simplelru.NewLRU[string, *history](cfg.MaxSessions, nil)
	p.roots, errs[2] = newRoots(cfg.MaxSessions)
	return p, errors.Join(errs[:]...)
}

func (*callProcessor) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

func (p *callProcessor) Start(context.Context, component.Host) error {
	ctx, stop := context.WithCancel(context.Background())
	p.stop = stop
	p.timers.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case now := <-time.After(time.Second):
				if err := p.emit(ctx, func() { p.expire(now) }); err != nil {
					p.logger.Warn("The next component refused spans", zap.Error(err))
				}
			}
		}
	})
	return nil
}

func (p *callProcessor) Shutdown(ctx context.Context) error {
	p.stop()
	p.timers.Wait()
	return p.emit(ctx, func() {
		for _, s := range p.open.Values() {
			p.close(s, attr.Interrupted)
		}
		p.roots.emitIdle(p.out, time.Now())
	})
}

func (p *callProcessor) ConsumeTraces(ctx context.Context, td ptrace.Traces) error {
	return p.emit(ctx, func() {
		now, frames := time.Now(), 0
		if err := framespan.Decode(ctx, td, func(e *recording.Entry) { frames++; p.take(e, now) }); err != nil {
			p.meter.Dropped(telemetry.Malformed, framespan.Count(td)-frames)
			p.logger.Warn("Dropped a malformed frame span", zap.Error(err))
		}
		if frames < td.SpanCount() {
			others := ptrace.NewTraces()
			td.CopyTo(others)
			spans.RemoveIf(others, func(_ pcommon.Map, span ptrace.Span) bool { return framespan.Is(span) })
			p.out.Adopt(others)
		}
	})
}

// emit runs work and passes on the spans that it made. A frame that is sent again
// is skipped, so its sender must not be able to cancel the delivery.
func (p *callProcessor) emit(ctx context.Context, work func()) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var refused error
	send := func() {
		td := p.out.Take()
		if count := td.SpanCount(); count > 0 {
			if err := p.next.ConsumeTraces(context.WithoutCancel(ctx), td); err != nil {
				p.meter.Dropped(telemetry.Spans, count)
				refused = err
			}
		}
	}
	p.flushIfFull = func() {
		if p.out.Added() >= maxBatch {
			send()
		}
	}
	work()
	p.meter.Held(telemetry.Sessions, p.open.Len())
	p.meter.Held(telemetry.Bytes, p.heldBytes)
	send()
	return refused
}

func (p *callProcessor) take(e *recording.Entry, now time.Time) {
	s, isOpen := p.open.Get(e.Session.ID)
	if !isOpen {
		past, wasOpen := p.closed.Peek(e.Session.ID)
		if !wasOpen {
			past = new(history)
		} else if e.Abandoned || past.has(e) {
			return
		}
		if s = newSession(&p.shared, e.Session, past); wasOpen && !e.IsFrame() {
			s.take(e) // damage after the end reopens nothing
			s.releaseAllRoots()
			return
		}
		if p.open.Len() == p.config.MaxSessions {
			_, oldest, _ := p.open.GetOldest()
			p.logger.Warn("Evicted the least active session; raise max_sessions", zap.String("session", oldest.source.Session))
			p.meter.Evicted(telemetry.Sessions, true)
			p.close(oldest, attr.Displaced)
		}
		s.reopened, s.hasStartLine, s.openedAt = wasOpen, e.Session.StartLine != "", now
		p.closed.Remove(e.Session.ID)
		p.open.Add(s.source.Session, s)
	}
	s.heardAt = now
	s.take(e)
	if e.Abandoned || s.exit != nil && s.seen.Missing() == 0 {
		p.close(s, attr.Abandoned)
	}
}

// close ends a session. An end frame, if there was one, overrides the reason.
func (p *callProcessor) close(s *session, ending string) {
	s.close(ending)
	p.open.Remove(s.source.Session)
	p.closed.Add(s.source.Session, s.history)
	p.flushIfFull()
}

func (p *callProcessor) expire(now time.Time) {
	if timeout := p.config.SessionTimeout; timeout > 0 {
		for _, s := range p.open.Values() {
			if silent := now.Sub(s.heardAt); silent >= timeout || s.exit != nil && silent >= gapWait {
				p.close(s, attr.Expired)
			} else if len(s.earlyReplies) > 0 && now.Sub(s.openedAt) >= gapWait {
				s.reportEarlyReplies()
			}
		}
	}
	if p.config.RootDelay > 0 {
		p.roots.emitIdle(p.out, now.Add(-p.config.RootDelay))
	}
}
