package mcpredactprocessor

import (
	"context"
	"sync"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/mcpotel/mcpotel/internal/redact"
)

type redactor struct {
	mu    sync.Mutex
	stage *redact.Stage
}

func (r *redactor) redact(_ context.Context, td ptrace.Traces) (ptrace.Traces, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stage.Apply(td); td.ResourceSpans().Len() == 0 {
		return td, processorhelper.ErrSkipProcessingData
	}
	return td, nil
}
