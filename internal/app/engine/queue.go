package engine

import (
	"context"
	"sync/atomic"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

// hop hands batches to another goroutine, in order, so that two halves of an analysis use two cores.
type hop struct {
	batches chan ptrace.Traces
	done    chan struct{}
	err     atomic.Pointer[error]
}

func newHop(next func(ptrace.Traces) error) *hop {
	h := &hop{batches: make(chan ptrace.Traces, 2), done: make(chan struct{})}
	go func() {
		defer close(h.done)
		for td := range h.batches {
			if h.failure() == nil {
				if err := next(td); err != nil {
					h.err.Store(&err)
				}
			}
		}
	}()
	return h
}

// send fails if an earlier batch has.
func (h *hop) send(td ptrace.Traces) error {
	h.batches <- td
	return h.failure()
}

func (h *hop) failure() error {
	if err := h.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Shutdown waits for the batches that were sent.
func (h *hop) Shutdown(context.Context) error {
	close(h.batches)
	<-h.done
	return h.failure()
}
