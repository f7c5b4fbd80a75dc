package harexporter

// A HAR file is one JSON document, so a trace is held in memory until it is complete. That is when its
// root span arrives. A caller's trace has its root elsewhere, and is written once it has been idle for
// the timeout. While more than MaxHeldBytes are held, the oldest traces are evicted: written early.
// A trace that cannot be written stays and is tried again, unless it has to be evicted.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/analysis/har"
	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/base/atomicfile"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
)

// sweepInterval is how often idle traces are looked for, and failed writes are tried again.
const sweepInterval = time.Second

// harExporter holds traces, and writes each to a file.
type harExporter struct {
	config *Config
	logger *zap.Logger
	meter  *telemetry.Meter

	stopSweeper context.CancelFunc
	sweeper     sync.WaitGroup

	mu     sync.Mutex
	traces map[pcommon.TraceID]*heldTrace
	// oldestFirst has the same traces, in the order that they first arrived.
	oldestFirst []*heldTrace
	heldBytes   int
}

// heldTrace is a trace that is not yet written.
type heldTrace struct {
	id  pcommon.TraceID
	log har.Log
	// started is the start of the span that arrived first. It is part of the file's name.
	started time.Time
	// due is when it is written, by the wall clock.
	due time.Time
	// warned says that a failed write has been logged, so that each retry is not.
	warned bool
}

func newExporter(cfg *Config, logger *zap.Logger) *harExporter {
	return &harExporter{
		config:      cfg,
		logger:      logger,
		stopSweeper: func() {},
		traces:      map[pcommon.TraceID]*heldTrace{},
	}
}

func (e *harExporter) start(context.Context, component.Host) error {
	ctx, stop := context.WithCancel(context.Background())
	e.stopSweeper = stop
	e.sweeper.Go(func() { e.sweep(ctx) })
	return nil
}

func (e *harExporter) sweep(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-time.After(sweepInterval):
			_ = e.writeDue(now) // a failure is logged, and tried again
		}
	}
}

func (e *harExporter) shutdown(context.Context) error {
	e.stopSweeper()
	e.sweeper.Wait()

	whenAllAreDue := time.Now().Add(e.config.IdleTimeout)
	return e.writeDue(whenAllAreDue)
}

// consume never fails. A batch that bounced would not be made again, since mcp_call skips the frames that it has seen.
func (e *harExporter) consume(_ context.Context, td ptrace.Traces) error {
	now := time.Now()
	if mustWrite := e.hold(td, now); mustWrite {
		_ = e.writeDue(now) // a failure is logged, and tried again
	}
	return nil
}

// hold adds spans to their traces, and reports whether anything is to be written at once.
func (e *harExporter) hold(td ptrace.Traces, now time.Time) bool {
	e.mu.Lock()
	defer e.mu.Unlock()

	anyComplete := false
	for c := range call.All(td) {
		if c.IsForeign() {
			continue
		}
		t := e.traceOf(c)
		bytesBefore := t.log.Bytes
		t.log.Add(c)
		e.heldBytes += t.log.Bytes - bytesBefore
		if c.Redacted() {
			t.log.Comment = "Recognisable secrets were scrubbed."
		}

		t.due = now.Add(e.config.IdleTimeout)
		if isRoot(c) {
			t.due = now
			anyComplete = true
		}
	}
	return anyComplete || e.isOverLimit()
}

// isRoot reports whether a span is the last of its trace: the root of ours, or a transcript's turn that is one.
func isRoot(c call.Span) bool {
	return c.Kind() == attr.KindRoot || c.Kind() == attr.KindTurn && c.ParentSpanID().IsEmpty()
}

func (e *harExporter) traceOf(c call.Span) *heldTrace {
	t := e.traces[c.TraceID()]
	if t == nil {
		t = &heldTrace{id: c.TraceID(), started: c.Start()}
		e.traces[t.id] = t
		e.oldestFirst = append(e.oldestFirst, t)
	}
	return t
}

func (e *harExporter) isOverLimit() bool { return e.heldBytes > e.config.MaxHeldBytes }

// writeDue writes the traces that are due by a time, and evicts the oldest while too much is held.
func (e *harExporter) writeDue(by time.Time) error {
	e.mu.Lock()
	defer e.mu.Unlock()

	var errs []error
	for _, t := range e.oldestFirst {
		isEarly := t.due.After(by)
		if isEarly && !e.isOverLimit() {
			continue
		}
		if err := e.writeFile(t); err != nil {
			errs = append(errs, err)
			e.warn(t, err)
			if !e.isOverLimit() {
				continue
			}
			e.meter.Dropped(telemetry.Traces, 1)
		}

		e.meter.Evicted(telemetry.Traces, isEarly)
		e.heldBytes -= t.log.Bytes
		delete(e.traces, t.id)
	}

	e.oldestFirst = slices.DeleteFunc(e.oldestFirst, func(t *heldTrace) bool { return e.traces[t.id] == nil })
	e.meter.Held(telemetry.Bytes, e.heldBytes)
	return errors.Join(errs...)
}

// warn logs a trace's first failed write, and the one at which it is given up.
func (e *harExporter) warn(t *heldTrace, err error) {
	givenUp := e.isOverLimit()
	if t.warned && !givenUp {
		return
	}
	t.warned = true
	e.logger.Warn("Cannot write a HAR file", zap.Stringer("trace", t.id), zap.Bool("given_up", givenUp), zap.Error(err))
}

func (e *harExporter) writeFile(t *heldTrace) error {
	if t.log.Empty() {
		return nil
	}
	dir := home.ExpandTilde(e.config.Directory)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}

	name := t.started.UTC().Format("20060102T150405Z") + "-" + t.id.String() + ".har"
	return atomicfile.WriteNew(filepath.Join(dir, name), t.log.Write)
}
