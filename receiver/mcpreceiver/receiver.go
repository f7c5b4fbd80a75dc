package mcpreceiver

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receiverhelper"

	"github.com/mcpotel/mcpotel/internal/analysis/checkpoint"
	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

type mcpReceiver struct {
	config   *Config
	settings receiver.Settings
	next     consumer.Traces
	report   *receiverhelper.ObsReport
	meter    *telemetry.Meter

	server  *http.Server
	marks   checkpoint.Store[recording.Mark]
	stop    context.CancelFunc
	running sync.WaitGroup
}

func newReceiver(cfg *Config, set receiver.Settings, next consumer.Traces) (*mcpReceiver, error) {
	report, err := receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{ReceiverID: set.ID, LongLivedCtx: true, ReceiverCreateSettings: set})
	return &mcpReceiver{config: cfg, settings: set, next: next, report: report, meter: telemetry.New(set.ID, set.TelemetrySettings), stop: func() {}}, err
}

func (r *mcpReceiver) Start(ctx context.Context, host component.Host) error {
	if r.config.Server.NetAddr.Endpoint != "" {
		if err := r.startServer(ctx, host); err != nil {
			return err
		}
	}
	if len(r.config.Paths) > 0 {
		return r.startReading(ctx, host)
	}
	return nil
}

func (r *mcpReceiver) Shutdown(ctx context.Context) error {
	var err error
	if r.server != nil {
		err = r.server.Shutdown(ctx)
	}
	r.stop()
	r.running.Wait()
	return errors.Join(err, r.marks.Close(ctx))
}

func (r *mcpReceiver) consume(ctx context.Context, format string, td ptrace.Traces) error {
	ctx = r.report.StartTracesOp(ctx)
	count := td.SpanCount()
	err := r.next.ConsumeTraces(ctx, td)
	r.report.EndTracesOp(ctx, format, count, err)
	return err
}
