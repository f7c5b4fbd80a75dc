package mcpfilterprocessor

import (
	"context"
	"sync"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

type picker struct {
	mu     sync.Mutex
	calls  *filter.Calls
	frames *filter.Frames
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

// pickFrames accounts for every frame of the batch, since its sender hears that all were written.
func (p *picker) pickFrames(td ptrace.Traces) {
	entries := framespan.Collect(td, func(start *frame.Frame) { start.Header.Excerpt = new(frame.Excerpt) })
	spans.RemoveIf(td, func(_ pcommon.Map, span ptrace.Span) bool { return framespan.Is(span) })
	var gaps recording.Gaps
	kept := gaps.Keep(entries, p.frames.Picks)
	framespan.Encode(append(kept, gaps.Flush()...)).ResourceSpans().MoveAndAppendTo(td.ResourceSpans())
}
