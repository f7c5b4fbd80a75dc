package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/zap"
)

// chain is a row of processors. It is built from its end.
type chain struct {
	head   consumer.Traces
	stages []interface{ Shutdown(context.Context) error }
	err    error
	// failed keeps what the stages flush after a failure from the sink.
	failed atomic.Bool
	mu     sync.Mutex
}

func newChain(sink func(ptrace.Traces) error) *chain {
	c := new(chain)
	c.head, _ = consumer.NewTraces(func(_ context.Context, td ptrace.Traces) error {
		if c.failed.Load() || td.ResourceSpans().Len() == 0 {
			return nil
		}
		return sink(td)
	})
	return c
}

func (c *chain) prependFunc(edit func(ptrace.Traces)) {
	next := c.head
	c.head, _ = consumer.NewTraces(func(ctx context.Context, td ptrace.Traces) error {
		edit(td)
		return next.ConsumeTraces(ctx, td)
	})
}

func (c *chain) prependHop() {
	next := c.head
	h := newHop(func(td ptrace.Traces) error { return next.ConsumeTraces(context.Background(), td) })
	c.head, _ = consumer.NewTraces(func(_ context.Context, td ptrace.Traces) error { return h.send(td) })
	c.stages = append(c.stages, h)
}

func (c *chain) prepend(factory processor.Factory, cfg component.Config) {
	stage, err := factory.CreateTraces(context.Background(), processor.Settings{
		ID: component.NewID(factory.Type()),
		TelemetrySettings: component.TelemetrySettings{
			Logger:         zap.NewNop(),
			TracerProvider: tracenoop.NewTracerProvider(),
			MeterProvider:  metricnoop.NewMeterProvider(),
			Resource:       pcommon.NewResource(),
		},
	}, cfg, c.head)
	if err == nil {
		err = stage.Start(context.Background(), c)
		c.head, c.stages = stage, append(c.stages, stage)
	}
	c.err = errors.Join(c.err, err)
}

// consume takes one batch at a time, from any goroutine.
func (c *chain) consume(td ptrace.Traces) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.head.ConsumeTraces(context.Background(), td)
}

// run calls feed, and then stops each stage in turn so that it flushes into the next.
func (c *chain) run(feed func() error) error {
	err := c.err
	if err == nil {
		err = feed()
	}
	c.failed.Store(err != nil)
	for _, stage := range slices.Backward(c.stages) {
		if stopErr := stage.Shutdown(context.Background()); err == nil {
			err = stopErr
		}
	}
	return err
}

// GetExtensions makes a chain a component.Host.
func (*chain) GetExtensions() map[component.ID]component.Component { return nil }
