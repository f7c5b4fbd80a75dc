package harexporter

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
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

type harExporter struct {
	config *Config
	logger *zap.Logger
	meter  *telemetry.Meter
	stop   context.CancelFunc
	timer  sync.WaitGroup

	mu     sync.Mutex
	traces map[pcommon.TraceID]*trace
	// order holds the traces, oldest first.
	order []*trace
	bytes int
}

type trace struct {
	har.Log
	id      pcommon.TraceID
	started time.Time
	// due is when it is written, by the wall clock.
	due    time.Time
	warned bool
}

func newExporter(cfg *Config, logger *zap.Logger) *harExporter {
	return &harExporter{config: cfg, logger: logger, stop: func() {}, traces: map[pcommon.TraceID]*trace{}}
}

func (e *harExporter) start(context.Context, component.Host) error {
	ctx, stop := context.WithCancel(context.Background())
	e.stop = stop
	e.timer.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case now := <-time.After(time.Second):
				_ = e.write(now) // it has warned, and tries again
			}
		}
	})
	return nil
}

func (e *harExporter) shutdown(context.Context) error {
	e.stop()
	e.timer.Wait()
	return e.write(time.Now().Add(e.config.IdleTimeout))
}

// add never fails, since a batch that bounced would not be made again.
func (e *harExporter) add(_ context.Context, td ptrace.Traces) error {
	now := time.Now()
	if e.collect(td, now) {
		_ = e.write(now) // it has warned, and tries again
	}
	return nil
}

// collect reports whether anything is to be written at once.
func (e *harExporter) collect(td ptrace.Traces, now time.Time) (due bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for resource, span := range spans.All(td) {
		kind := spans.Str(span.Attributes(), attr.Kind)
		if kind == "" {
			continue
		}
		t := e.traces[span.TraceID()]
		if t == nil {
			t = &trace{id: span.TraceID(), started: span.StartTimestamp().AsTime()}
			e.traces[t.id], e.order = t, append(e.order, t)
		}
		e.bytes -= t.Bytes
		t.Add(resource, span)
		e.bytes += t.Bytes
		if spans.Bool(span.Attributes(), attr.Redacted) {
			t.Comment = "Recognisable secrets were scrubbed."
		}
		if t.due = now.Add(e.config.IdleTimeout); kind == attr.KindRoot || kind == attr.KindTurn && span.ParentSpanID().IsEmpty() {
			t.due, due = now, true
		}
	}
	return due || e.bytes > e.config.MaxHeldBytes
}

// write writes the traces that are due by a time, and the oldest while too much is held.
func (e *harExporter) write(by time.Time) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	var errs []error
	e.order = slices.DeleteFunc(e.order, func(t *trace) bool {
		full := e.bytes > e.config.MaxHeldBytes
		if t.due.After(by) && !full {
			return false
		}
		if err := e.writeFile(t); err != nil {
			if errs = append(errs, err); !t.warned || full {
				e.logger.Warn("Cannot write a HAR file", zap.Stringer("trace", t.id), zap.Bool("given_up", full), zap.Error(err))
			}
			if t.warned = true; !full {
				return false
			}
			e.meter.Dropped(telemetry.Traces, 1)
		}
		e.meter.Evicted(telemetry.Traces, t.due.After(by))
		e.bytes -= t.Bytes
		delete(e.traces, t.id)
		return true
	})
	e.meter.Held(telemetry.Bytes, e.bytes)
	return errors.Join(errs...)
}

func (e *harExporter) writeFile(t *trace) error {
	if t.Empty() {
		return nil
	}
	dir := home.ExpandTilde(e.config.Directory)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return atomicfile.WriteNew(filepath.Join(dir, t.started.UTC().Format("20060102T150405Z")+"-"+t.id.String()+".har"), t.Write)
}
