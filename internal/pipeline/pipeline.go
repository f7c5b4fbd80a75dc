// Package pipeline runs the collector's processors inside the CLI, so that the two cannot disagree.
package pipeline

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/framespan"
	"github.com/mcpotel/mcpotel/internal/recording"
	"github.com/mcpotel/mcpotel/processor/mcpcallprocessor"
	"github.com/mcpotel/mcpotel/processor/mcplinkprocessor"
	"github.com/mcpotel/mcpotel/processor/mcpredactprocessor"
)

// Options choose and tune the stages.
type Options struct {
	HungAfter time.Duration
	// Live keeps the wall-clock timers. Without them the spans depend on the input alone.
	Live bool
	// Narrow, if set, removes spans after the analysis has seen them all.
	Narrow func(ptrace.Traces)
	// Redact ends with mcp_redact, as a collector does on the way to a backend.
	Redact bool
	// Include is what mcp_redact keeps.
	Include []string
}

// Source hands batches of entries to use.
type Source func(use func([]recording.Entry) error) error

// DefaultHungAfter is the collector's default.
func DefaultHungAfter() time.Duration { return callConfig(Options{}).HungAfter }

func callConfig(opts Options) *mcpcallprocessor.Config {
	cfg := mcpcallprocessor.NewFactory().CreateDefaultConfig().(*mcpcallprocessor.Config)
	if opts.HungAfter > 0 {
		cfg.HungAfter = opts.HungAfter
	}
	if !opts.Live {
		cfg.SessionTimeout, cfg.RootDelay = 0, 0
	}
	return cfg
}

// Run analyses all of source and hands the spans to sink, one batch at a time.
func Run(source Source, opts Options, sink func(ptrace.Traces) error) error {
	c := &chain{}
	c.prependFunc(sink)
	if opts.Redact {
		c.prepend(mcpredactprocessor.NewFactory(), &mcpredactprocessor.Config{Include: opts.Include})
	}
	if next := c.head; opts.Narrow != nil {
		c.prependFunc(func(td ptrace.Traces) error {
			opts.Narrow(td)
			return next.ConsumeTraces(context.Background(), td)
		})
	}
	link := mcplinkprocessor.NewFactory()
	c.prepend(link, link.CreateDefaultConfig())
	c.prepend(mcpcallprocessor.NewFactory(), callConfig(opts))
	if c.err != nil {
		return c.err
	}

	err := source(func(batch []recording.Entry) error {
		return c.head.ConsumeTraces(context.Background(), framespan.Encode(batch))
	})
	c.failed.Store(err != nil)
	for _, stage := range slices.Backward(c.stages) {
		if stopErr := stage.Shutdown(context.Background()); err == nil {
			err = stopErr
		}
	}
	return err
}

// chain is built from its end.
type chain struct {
	head   consumer.Traces
	stages []processor.Traces
	err    error
	// failed keeps what the stages flush after a failure from the sink.
	failed atomic.Bool
}

func (c *chain) prependFunc(consume func(ptrace.Traces) error) {
	c.head, _ = consumer.NewTraces(func(_ context.Context, td ptrace.Traces) error {
		if c.failed.Load() || td.ResourceSpans().Len() == 0 {
			return nil
		}
		return consume(td)
	})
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

// GetExtensions makes a chain a component.Host.
func (*chain) GetExtensions() map[component.ID]component.Component { return nil }
