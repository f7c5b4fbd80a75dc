package mcpfilterprocessor

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// picker is the component.
type picker struct {
	mu sync.Mutex
	// calls and frames are nil where their setting is blank.
	calls  *filter.Calls
	frames *filter.Frames
}

func newPicker(cfg *Config) (*picker, error) {
	if cfg.MaxHeldSpans < 1 {
		return nil, errors.New("max_held_spans must be positive")
	}
	calls, err := newCallFilter(cfg.Calls, cfg.MaxHeldSpans)
	if err != nil {
		return nil, fmt.Errorf("calls: %w", err)
	}
	frames, err := newFrameFilter(cfg.Frames)
	if err != nil {
		return nil, fmt.Errorf("frames: %w", err)
	}
	return &picker{calls: calls, frames: frames}, nil
}

func newCallFilter(source string, maxHeld int) (*filter.Calls, error) {
	expr, err := filter.Parse(source)
	if expr == nil {
		return nil, err
	}
	calls := filter.NewCalls(expr)
	calls.MaxHeld = maxHeld
	return calls, nil
}

func newFrameFilter(source string) (*filter.Frames, error) {
	expr, err := filter.Parse(source)
	if expr == nil {
		return nil, err
	}
	return filter.NewFrames(expr)
}

func (p *picker) pick(_ context.Context, td ptrace.Traces) (ptrace.Traces, error) {
	p.mu.Lock()
	defer p.mu.Unlock()

	if p.calls != nil {
		p.calls.Narrow(td)
	}
	if p.frames != nil {
		p.pickFrames(td)
	}
	if td.ResourceSpans().Len() == 0 {
		return td, processorhelper.ErrSkipProcessingData
	}
	return td, nil
}

// pickFrames replaces the frames that are not picked by "omitted" frames, so that a reader does not take them
// for lost. No omission waits for the next batch, because the sender is told that this one was written whole.
func (p *picker) pickFrames(td ptrace.Traces) {
	entries := framespan.Collect(td, markAsExcerpt)
	call.RemoveIf(td, func(c call.Span) bool { return framespan.Is(c.Span) })

	var gaps recording.Gaps
	kept := gaps.Keep(entries, p.frames.Picks)
	kept = append(kept, gaps.Flush()...)
	framespan.Encode(kept).ResourceSpans().MoveAndAppendTo(td.ResourceSpans())
}

// markAsExcerpt tells later analysis that frames which would explain a finding may have been left out.
func markAsExcerpt(start *frame.Frame) { start.Header.Excerpt = new(frame.Excerpt) }
