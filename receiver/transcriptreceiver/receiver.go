package transcriptreceiver

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receiverhelper"
	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/analysis/checkpoint"
	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/lines"
)

type transcriptReceiver struct {
	config   *Config
	settings receiver.Settings
	next     consumer.Traces
	report   *receiverhelper.ObsReport

	marks   checkpoint.Store[transcript.Mark]
	stop    context.CancelFunc
	running sync.WaitGroup
}

func newReceiver(cfg *Config, set receiver.Settings, next consumer.Traces) (*transcriptReceiver, error) {
	report, err := receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{ReceiverID: set.ID, LongLivedCtx: true, ReceiverCreateSettings: set})
	return &transcriptReceiver{config: cfg, settings: set, next: next, report: report, stop: func() {}}, err
}

func (r *transcriptReceiver) Start(ctx context.Context, host component.Host) error {
	if err := r.marks.Open(ctx, host, r.config.Storage, r.settings); err != nil {
		return err
	}
	own := telemetry.New(r.settings.ID, r.settings.TelemetrySettings)
	follower := &transcript.Follower{
		Damaged: func(string, int64, string) { own.Dropped(telemetry.Unreadable, 1) },
		Once:    !r.config.Follow, Idle: r.config.IdleTimeout, Load: r.marks.Load, Save: r.marks.Save,
		Warn: func(err error) { r.settings.Logger.Warn("Cannot read a transcript", zap.Error(err)) },
	}
	for _, path := range r.config.Paths {
		path = home.ExpandTilde(path)
		if _, err := lines.List(path); err != nil && follower.Once {
			return err
		}
		follower.Paths = append(follower.Paths, path)
	}
	if len(follower.Paths) == 0 {
		follower.Paths = transcript.Folders()
	}
	if r.config.MaxAge > 0 {
		follower.Since = time.Now().Add(-r.config.MaxAge)
	}

	running, stop := context.WithCancel(context.Background())
	r.stop = stop
	follower.Use = func(td ptrace.Traces) error { return r.deliver(running, td) }
	r.running.Go(func() { _ = follower.Run(running, r.config.PollInterval) }) // deliver fails only at shutdown
	return nil
}

func (r *transcriptReceiver) Shutdown(ctx context.Context) error {
	r.stop()
	r.running.Wait()
	return r.marks.Close(ctx)
}

// deliver tries until it is stopped, since a transcript's lines are not read twice.
func (r *transcriptReceiver) deliver(running context.Context, td ptrace.Traces) error {
	for warned := false; ; warned = true {
		attempt := ptrace.NewTraces()
		td.CopyTo(attempt) // the pipeline may change it, and then fail
		ctx := r.report.StartTracesOp(context.Background())
		err := r.next.ConsumeTraces(ctx, attempt)
		r.report.EndTracesOp(ctx, "jsonl", td.SpanCount(), err)
		if err != nil && !warned {
			r.settings.Logger.Warn("The next component refused spans", zap.Error(err))
		}
		if err == nil || consumererror.IsPermanent(err) {
			return nil
		}
		select {
		case <-running.Done():
			return err
		case <-time.After(r.config.PollInterval):
		}
	}
}
