package mcpredactprocessor

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
)

type redactor struct {
	mu     sync.Mutex
	stage  *redact.Stage
	linger time.Duration
	passed time.Time
}

func (r *redactor) redact(_ context.Context, td ptrace.Traces) (ptrace.Traces, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stage.Apply(td); td.ResourceSpans().Len() == 0 {
		return td, processorhelper.ErrSkipProcessingData
	}
	r.passed = time.Now()
	return td, nil
}

// shutdown gives a persistent queue time to deliver, since the exporter that is stopped next will not empty one.
func (r *redactor) shutdown(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-time.After(time.Until(r.passed.Add(r.linger))):
	case <-ctx.Done():
	}
	return nil
}
