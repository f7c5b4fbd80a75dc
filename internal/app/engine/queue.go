package engine

import (
	"context"
	"sync/atomic"

	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// queueLength is how many batches the sender may be ahead. It is small because batches hold payloads.
const queueLength = 2

// queue hands batches to another goroutine, in order, so that two halves of an analysis use two cores.
type queue struct {
	batches chan ptrace.Traces
	// drained is closed when the last batch has been handled.
	drained chan struct{}
	// err is the first error. Batches after it are dropped.
	err atomic.Pointer[error]
}

func newQueue(next func(ptrace.Traces) error) *queue {
	q := &queue{batches: make(chan ptrace.Traces, queueLength), drained: make(chan struct{})}
	go q.drain(next)
	return q
}

func (q *queue) drain(next func(ptrace.Traces) error) {
	defer close(q.drained)
	for td := range q.batches {
		if q.failure() != nil {
			continue // keep receiving, so that the sender never blocks
		}
		if err := next(td); err != nil {
			q.err.Store(&err)
		}
	}
}

func (q *queue) failure() error {
	if err := q.err.Load(); err != nil {
		return *err
	}
	return nil
}

// send queues a batch. It fails if an earlier batch has.
func (q *queue) send(td ptrace.Traces) error {
	q.batches <- td
	return q.failure()
}

// Shutdown waits for the batches that were sent.
func (q *queue) Shutdown(context.Context) error {
	close(q.batches)
	<-q.drained
	return q.failure()
}

func (q *queue) ConsumeTraces(_ context.Context, td ptrace.Traces) error { return q.send(td) }

func (*queue) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }
