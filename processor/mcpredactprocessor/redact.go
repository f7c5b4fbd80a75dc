package mcpredactprocessor

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
)

// redactor runs a redact.Stage as a processor.
type redactor struct {
	linger time.Duration

	// mu makes batches take turns, since the stage learns secrets as it goes.
	mu    sync.Mutex
	stage *redact.Stage
	// lastPassed is when a span was last passed on.
	lastPassed time.Time
}

func (r *redactor) redact(_ context.Context, td ptrace.Traces) (ptrace.Traces, error) {
	r.mu.Lock()
	defer r.mu.Unlock()

	r.stage.Apply(td)
	if td.ResourceSpans().Len() == 0 {
		return td, processorhelper.ErrSkipProcessingData
	}
	r.lastPassed = time.Now()
	return td, nil
}

// shutdown gives a persistent queue time to deliver, since the exporter that is stopped next will not empty one.
func (r *redactor) shutdown(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()

	select {
	case <-time.After(time.Until(r.lastPassed.Add(r.linger))):
	case <-ctx.Done():
	}
	return nil
}
