// Package checkpoint keeps how far a receiver has read each file, in a storage extension.
package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/receiver"
	"go.uber.org/zap"
)

// prefix carries the version of what is stored.
const prefix = "mark.v1:"

// Store holds a mark of type M for each path. Without an extension it remembers nothing.
type Store[M any] struct {
	client storage.Client
	logger *zap.Logger
}

// Open connects to the extension of that id, which may be nil.
func (s *Store[M]) Open(ctx context.Context, host component.Host, id *component.ID, set receiver.Settings) (err error) {
	if s.client, s.logger = storage.NewNopClient(), set.Logger; id == nil {
		return nil
	}
	extension, ok := host.GetExtensions()[*id].(storage.Extension)
	if !ok {
		return fmt.Errorf("storage: %s is not a running storage extension", id)
	}
	s.client, err = extension.GetClient(ctx, component.KindReceiver, set.ID, "")
	return err
}

// Load returns the zero mark if there is none that can be read.
func (s *Store[M]) Load(path string) (mark M) {
	if data, err := s.client.Get(context.Background(), prefix+path); err != nil || json.Unmarshal(data, &mark) != nil {
		return *new(M)
	}
	return mark
}

// Save only logs a failure, whose cost is reading part of a file again.
func (s *Store[M]) Save(path string, mark M) {
	data, err := json.Marshal(mark)
	if err = errors.Join(err, s.client.Set(context.Background(), prefix+path, data)); err != nil {
		s.logger.Warn("Cannot remember how far a file was read", zap.String("file", path), zap.Error(err))
	}
}

// Close may be called without Open.
func (s *Store[M]) Close(ctx context.Context) error {
	if s.client == nil {
		return nil
	}
	return s.client.Close(ctx)
}
