package shipper

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Backlog ships recordings after the fact, and moves their cursors.
type Backlog struct {
	Shipper *Shipper
	// Resume leaves out what this collector has acknowledged before.
	Resume bool
	// Patience is how long one batch is retried.
	Patience time.Duration

	// Frames counts the frames that were delivered.
	Frames  int64
	cursors map[string]*Cursor
}

// Ship delivers a batch of any sessions.
func (b *Backlog) Ship(ctx context.Context, batch []recording.Entry) error {
	if b.Resume {
		batch = slices.DeleteFunc(batch, func(e recording.Entry) bool {
			c := b.cursor(e.Session)
			return c.Done || e.IsFrame() && e.Frame.Seq <= c.Seq
		})
	}
	if len(batch) == 0 {
		return nil
	}
	if err := retry(ctx, b.Patience, func() error { return b.Shipper.Send(ctx, batch) }, func(error) {}); err != nil {
		return err
	}
	var moved []*Cursor
	for _, e := range batch {
		if c := b.cursor(e.Session); !slices.Contains(moved, c) {
			moved = append(moved, c)
		}
		if e.IsFrame() {
			b.Frames++
		}
	}
	for _, c := range moved {
		c.advance(batch)
		_ = c.save() // without it, frames are only sent again
	}
	return nil
}

func (b *Backlog) cursor(s *recording.Session) *Cursor {
	if c := b.cursors[s.ID]; c != nil {
		return c
	}
	c, ok := loadCursor(cursorName(s.ID, b.Shipper.Collector))
	if !ok {
		path, _ := filepath.Abs(s.File)
		c = Cursor{Session: s.ID, File: path, Collector: b.Shipper.Collector}
	}
	if b.cursors == nil {
		b.cursors = map[string]*Cursor{}
	}
	b.cursors[s.ID] = &c
	return &c
}

// advance moves c past its session's entries in an acknowledged batch.
func (c *Cursor) advance(batch []recording.Entry) {
	for i := range batch {
		if e := &batch[i]; e.Session.ID == c.Session {
			c.Seq = max(c.Seq, e.Frame.Seq)
			c.Done = c.Done || e.Abandoned || e.Frame.Kind == frame.End
		}
	}
}
