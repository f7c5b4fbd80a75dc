package shipper

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

const (
	// linger lets frames gather, so that a busy session costs few requests.
	linger = 100 * time.Millisecond
	// exitWait is the longest that shipping delays the shim's exit. SDK clients send SIGTERM after 2 s.
	exitWait = 1500 * time.Millisecond
)

// Tail ships a live session from its recording.
type Tail struct {
	shipper *Shipper
	cursor  Cursor
	saved   time.Time

	writer               *recording.Writer
	file                 *os.File
	discard, removeAtEnd bool

	finishing, finished context.Context
	finish, stop        context.CancelFunc
	done                chan struct{}
	warn                func(error)
	warnOnce            sync.Once
}

// Session is a live one, in its recording.
type Session struct {
	ID     string
	Writer *recording.Writer
	// File is where it starts, at Offset. A Tail takes over closing it.
	File   *os.File
	Offset int64
	// Discard removes from the file what the collector has acknowledged.
	Discard bool
}

// StartTail ships a session. The Shipper's warn hears of the first failure.
func (s *Shipper) StartTail(live Session) (*Tail, error) {
	if info, err := live.File.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", live.File.Name())
	}
	path, err := filepath.Abs(live.File.Name())
	if live.Discard && err == nil { // it is the file that must go, not a link to it
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return nil, err
	}
	t := &Tail{shipper: s, cursor: Cursor{Session: live.ID, File: path, Collector: s.Collector}, done: make(chan struct{}), warn: s.warn, writer: live.Writer, file: live.File}
	if t.discard = live.Discard && live.Offset == 0; live.Discard && !t.discard {
		s.warn(fmt.Errorf("shipped frames are kept, since %s holds earlier sessions too", path))
	}
	t.removeAtEnd = t.discard
	t.finished, t.stop = context.WithCancel(context.Background())
	t.finishing, t.finish = context.WithCancel(t.finished)
	// The cursor exists before any traffic, so that `mcpotel send` finds a shim that was killed at once.
	t.saveCursor()

	go func() {
		defer close(t.done)
		from := recording.Position{Position: lines.Position{Offset: live.Offset, Line: countLines(io.NewSectionReader(live.File, 0, live.Offset))}}
		if err := t.follow(t.reader(from)); err != nil && !errors.Is(err, context.Canceled) {
			t.failed(err)
		}
		t.saveCursor()
	}()
	return t, nil
}

func (t *Tail) reader(from recording.Position) *recording.Reader {
	r := recording.NewReader(io.NewSectionReader(t.file, from.Offset, math.MaxInt64-from.Offset), t.cursor.File, from)
	r.SetGrowing(true)
	return r
}

func (t *Tail) follow(r *recording.Reader) error {
	for {
		if err := r.Each(t.ship); err != nil {
			return err
		}
		r = t.trim(r)
		select {
		case <-t.writer.Grew():
		case <-t.finishing.Done():
		}
		select {
		case <-time.After(linger):
		case <-t.finishing.Done():
			err := r.Each(t.ship)
			t.cursor.Done = err == nil
			return err
		}
	}
}

// ship retries for as long as the session lasts, and then tries once more.
func (t *Tail) ship(batch []recording.Entry) error {
	send := func() error { return t.shipper.Send(t.finished, batch) }
	err := retry(t.finishing, noTimeLimit, send, t.failed)
	if err != nil {
		err = send()
	}
	if err != nil {
		return err
	}
	t.cursor.advance(batch)
	if time.Since(t.saved) > time.Second {
		t.saveCursor()
	}
	return nil
}

func (t *Tail) failed(err error) {
	t.warnOnce.Do(func() { t.warn(fmt.Errorf("frames wait in the recording: %w", err)) })
}

func (t *Tail) saveCursor() {
	_ = t.cursor.save() // as under a read-only root; frames are then sent again, which is harmless
	t.saved = time.Now()
}

// Finish ships the rest of the ended session. The channel closes when that is over, or has taken too long.
func (t *Tail) Finish() <-chan struct{} {
	t.finish()
	time.AfterFunc(exitWait, t.stop)
	return t.done
}

// Stop ends shipping and closes the file. It says what to do if frames are left.
func (t *Tail) Stop() error {
	t.stop()
	<-t.done
	_ = t.file.Close()
	if t.cursor.Done && t.removeAtEnd && !t.shipper.sentStub {
		t.cursor.Remove()
		return os.Remove(t.cursor.File)
	} else if t.cursor.Done {
		return nil
	}
	address := t.shipper.Collector
	if t.shipper.client.user != nil {
		address = strings.Replace(address, "://", "://USER:PASSWORD@", 1)
	}
	if file := t.shipper.client.access.CA; file != "" {
		address += " --collector-ca " + file
	}
	if file := t.shipper.client.access.TokenFile; file != "" {
		address += " --collector-token-file " + file
	}
	return fmt.Errorf("not every frame was shipped; deliver the rest with: mcpotel send --collector %s", address)
}

func countLines(r io.Reader) (reader int64) {
	buf := make([]byte, 32<<10)
	for {
		n, err := r.Read(buf)
		if reader += int64(bytes.Count(buf[:n], []byte("\n"))); err != nil {
			return reader
		}
	}
}
