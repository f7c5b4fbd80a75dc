package mcpreceiver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/framespan"
	"github.com/mcpotel/mcpotel/internal/recording"
	"github.com/mcpotel/mcpotel/internal/settings"
)

const (
	// markPrefix carries the version of what is stored.
	markPrefix = "mark.v1:"
	// lastPoll bounds the reading at shutdown. A sidecar stops just after its shims wrote their last frames.
	lastPoll = 5 * time.Second
)

func (r *mcpReceiver) startReading(ctx context.Context, host component.Host) error {
	if id := r.config.Storage; id != nil {
		extension, ok := host.GetExtensions()[*id].(storage.Extension)
		if !ok {
			return fmt.Errorf("storage: %s is not a running storage extension", id)
		}
		client, err := extension.GetClient(ctx, component.KindReceiver, r.settings.ID, "")
		if err != nil {
			return err
		}
		r.storage = client
	}
	follower := &recording.Follower{
		Once: !r.config.Follow,
		Use: func(batch []recording.Entry) error {
			return r.consume(context.Background(), "jsonl", framespan.Encode(batch))
		},
		Warn: func(err error) { r.settings.Logger.Warn("Cannot read a recording", zap.Error(err)) },
		Load: r.loadMark,
		Save: r.saveMark,
	}
	for _, path := range r.config.Paths {
		path = settings.ExpandTilde(path)
		if _, err := recording.List(path); err != nil && follower.Once {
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

func (r *mcpReceiver) loadMark(path string) recording.Mark {
	var mark recording.Mark
	if data, err := r.storage.Get(context.Background(), markPrefix+path); err != nil || json.Unmarshal(data, &mark) != nil {
		return recording.Mark{}
	}
	return mark
}

func (r *mcpReceiver) saveMark(path string, mark recording.Mark) {
	data, err := json.Marshal(mark)
	if err = errors.Join(err, r.storage.Set(context.Background(), markPrefix+path, data)); err != nil {
		r.settings.Logger.Warn("Cannot remember how far a recording was read", zap.Error(err))
	}
}
