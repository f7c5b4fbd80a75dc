package shipper

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Backlog ships recordings after the fact, and moves their cursors.
type Backlog struct {
	Shipper *Shipper
	// Resume leaves out what this collector has acknowledged before.
	Resume bool
	// Patience is how long one batch is retried. Zero has no limit.
	Patience time.Duration

	// Frames counts the frames that were delivered.
	Frames int64

	// cursors are those of the sessions seen so far, by session id.
	cursors map[string]*Cursor
}

// Ship delivers a batch, which may mix sessions.
func (b *Backlog) Ship(ctx context.Context, batch []recording.Entry) error {
	if b.Resume {
		batch = slices.DeleteFunc(batch, func(e recording.Entry) bool { return b.cursorOf(e.Session).covers(&e) })
	}
	if len(batch) == 0 {
		return nil
	}

	send := func() error { return b.Shipper.Send(ctx, batch) }
	if err := retry(ctx, b.Patience, send, func(error) {}); err != nil {
		return err
	}
	b.acknowledge(batch)
	return nil
}

// acknowledge counts a delivered batch, and saves the cursors of its sessions.
func (b *Backlog) acknowledge(batch []recording.Entry) {
	var cursors []*Cursor
	for _, e := range batch {
		if c := b.cursorOf(e.Session); !slices.Contains(cursors, c) {
			cursors = append(cursors, c)
		}
		if e.IsFrame() {
			b.Frames++
		}
	}

	for _, c := range cursors {
		c.advance(batch)
		_ = c.save() // without it, frames are only sent again
	}
}

// cursorOf returns a session's saved cursor, or else one at its start.
func (b *Backlog) cursorOf(session *recording.Session) *Cursor {
	if c := b.cursors[session.ID]; c != nil {
		return c
	}

	c := Cursor{Session: session.ID, Collector: b.Shipper.Collector}
	if saved, ok := loadCursor(c.fileName()); ok {
		c = saved
	} else {
		c.File, _ = filepath.Abs(session.File)
	}

	if b.cursors == nil {
		b.cursors = map[string]*Cursor{}
	}
	b.cursors[session.ID] = &c
	return &c
}
