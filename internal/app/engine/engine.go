// Package engine runs the collector's processors inside the CLI, so that the two cannot disagree.
package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/analysis/join"
	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
	"github.com/mcpotel/mcpotel/processor/mcpauthprocessor"
	"github.com/mcpotel/mcpotel/processor/mcpcallprocessor"
	"github.com/mcpotel/mcpotel/processor/mcplinkprocessor"
	"github.com/mcpotel/mcpotel/processor/mcplintprocessor"
	"github.com/mcpotel/mcpotel/processor/mcploopprocessor"
)

// Options choose and tune the stages.
type Options struct {
	HungAfter time.Duration
	// Baseline is the file of trusted tool definitions, or "".
	Baseline string
	// Loops is nil for the defaults.
	Loops *mcploopprocessor.Config
	// Live keeps the wall-clock timers. Without them the spans depend on the input alone.
	Live bool
	// InStep has the sink see a batch before the next is read, for a caller that also looks at the frames. Live implies it.
	InStep bool
	// AccessOnly leaves out the stages that say nothing about refusals.
	AccessOnly bool
	// Filter and Redact are what mcp_filter and mcp_redact run. Either may be nil.
	Filter *filter.Calls
	Redact *redact.Stage
	// Unfiltered, if set, sees the spans ahead of Filter.
	Unfiltered func(ptrace.Traces)
}

// Source hands batches of entries to use.
type Source func(use func([]recording.Entry) error) error

// Input is what to analyse.
type Input struct {
	Frames Source
	// Transcripts, if set, is read after Frames or, when live, beside it.
	Transcripts func(use func(ptrace.Traces) error) error
	// Join, if set, counts the calls that are in both once.
	Join *join.Calls
	// Narrow, if set, removes spans after the analysis has seen them all.
	Narrow func(ptrace.Traces)
}

// DefaultHungAfter is the collector's default.
func DefaultHungAfter() time.Duration { return callConfig(Options{}).HungAfter }

// DefaultLoops are the collector's defaults.
func DefaultLoops() *mcploopprocessor.Config {
	return mcploopprocessor.NewFactory().CreateDefaultConfig().(*mcploopprocessor.Config)
}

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

// Run analyses all of in and hands the spans to sink, one batch at a time.
func Run(in Input, opts Options, sink func(ptrace.Traces) error) error {
	calls := newChain(sink)
	if opts.Redact != nil {
		calls.prependFunc(opts.Redact.Apply)
	}
	if opts.Filter != nil {
		calls.prependFunc(opts.Filter.Narrow)
	}
	if opts.Unfiltered != nil {
		calls.prependFunc(opts.Unfiltered)
	}
	if in.Narrow != nil {
		calls.prependFunc(in.Narrow)
	}
	if opts.Loops == nil {
		opts.Loops = DefaultLoops()
	}
	if !opts.AccessOnly {
		calls.prepend(mcploopprocessor.NewFactory(), opts.Loops)
	}
	return calls.run(func() error {
		frames := func() error { return runFrames(in, opts, calls.consume) }
		transcripts := func() error { return runTranscripts(in, calls.consume) }
		if !opts.Live && !opts.InStep {
			transcripts = func() error {
				h := newHop(calls.consume)
				err := runTranscripts(in, h.send)
				return cmp.Or(h.Shutdown(context.Background()), err)
			}
		}
		if opts.Live {
			done := make(chan error)
			go func() { done <- transcripts() }()
			return errors.Join(frames(), <-done)
		}
		if err := frames(); err != nil {
			return err
		}
		return transcripts()
	})
}

func runFrames(in Input, opts Options, next func(ptrace.Traces) error) error {
	c := newChain(next)
	if in.Join != nil {
		c.prependFunc(in.Join.Wire)
	}
	if lint := mcplintprocessor.NewFactory(); !opts.AccessOnly {
		cfg := lint.CreateDefaultConfig().(*mcplintprocessor.Config)
		cfg.Baseline = opts.Baseline
		c.prepend(lint, cfg)
	}
	auth, link := mcpauthprocessor.NewFactory(), mcplinkprocessor.NewFactory()
	if c.prepend(auth, auth.CreateDefaultConfig()); !opts.AccessOnly {
		c.prepend(link, link.CreateDefaultConfig())
	}
	if !opts.Live && !opts.InStep {
		c.prependHop()
	}
	return c.pair(in, opts)
}

// Calls only pairs the frames of in.
func Calls(in Input, sink func(ptrace.Traces) error) error {
	c := newChain(sink)
	if in.Narrow != nil {
		c.prependFunc(in.Narrow)
	}
	return c.pair(in, Options{})
}

func (c *chain) pair(in Input, opts Options) error {
	c.prepend(mcpcallprocessor.NewFactory(), callConfig(opts))
	return c.run(func() error {
		return in.Frames(func(batch []recording.Entry) error {
			return c.head.ConsumeTraces(framespan.WithParsed(context.Background(), batch), framespan.Encode(batch))
		})
	})
}

func runTranscripts(in Input, next func(ptrace.Traces) error) error {
	switch {
	case in.Transcripts == nil:
		return nil
	case in.Join == nil:
		return in.Transcripts(next)
	}
	if err := in.Transcripts(func(td ptrace.Traces) error { return next(in.Join.Transcript(td)) }); err != nil {
		return err
	}
	return next(in.Join.Rest())
}
