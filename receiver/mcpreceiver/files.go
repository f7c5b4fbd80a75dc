package mcpreceiver

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// lastPoll bounds the reading at shutdown. A sidecar stops just after its shims wrote their last frames.
const lastPoll = 5 * time.Second

func (r *mcpReceiver) startReading(ctx context.Context, host component.Host) error {
	if err := r.marks.Open(ctx, host, r.config.Storage, r.settings); err != nil {
		return err
	}
	follower := &recording.Follower{
		Once: !r.config.Follow,
		Use: func(batch []recording.Entry) error {
			for i := range batch {
				if batch[i].Unreadable != "" {
					r.meter.Dropped(telemetry.Unreadable, 1)
				}
			}
			return r.consume(framespan.WithParsed(context.Background(), batch), "jsonl", framespan.Encode(batch))
		},
		Warn: func(err error) { r.settings.Logger.Warn("Cannot read a recording", zap.Error(err)) },
		Load: r.marks.Load,
		Save: r.marks.Save,
	}
	for _, path := range r.config.Paths {
		path = home.ExpandTilde(path)
		if _, err := lines.List(path); err != nil && follower.Once {
			return err
		}
		follower.Paths = append(follower.Paths, path)
	}

	running, stop := context.WithCancel(context.Background())
	r.stop = stop
	r.running.Go(func() {
		follower.Run(running, r.config.PollInterval)
		last, cancel := context.WithTimeout(context.Background(), lastPoll)
		defer cancel()
		follower.Poll(last)
	})
	return nil
}
