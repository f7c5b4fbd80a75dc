// Package recording writes and reads the JSON Lines files that hold frames.
package recording

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const (
	// An idle session gets its first tick after firstTick. Each later one
	// doubles the idle time, until they are MaxTickGap apart.
	firstTick = 2 * time.Second
	// MaxTickGap is the longest that a live shim writes nothing.
	MaxTickGap = 5 * time.Minute

	// keptBuffer is the largest buffer that outlives the frame that needed it.
	keptBuffer = 4 << 20
)

// Writer numbers, times and appends the frames of one session.
// A failed write loses its frames, which leaves a gap in the numbers, and nothing more.
type Writer struct {
	out     io.Writer
	session string
	onError func(error)
	grew    chan struct{}

	mu       sync.Mutex
	seq      int64
	clock    clock
	encoder  frame.Encoder
	buf      []byte
	start    []byte // the start line, until a write of it succeeds
	torn     bool
	failed   bool
	closed   bool
	ticker   *time.Timer
	ticking  bool
	activeAt time.Time
}

// NewWriter writes the start frame. onError hears of the first failed write.
func NewWriter(out io.Writer, session string, header *frame.Header, onError func(error)) *Writer {
	w := &Writer{out: out, session: session, onError: onError, grew: make(chan struct{}, 1), seq: 1}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.activeAt = time.Now()
	w.clock.origin = w.activeAt
	start := frame.Frame{Session: session, Seq: 1, Time: w.activeAt, Kind: frame.Start, Header: header}
	w.start = append(frame.Append(nil, &start), '\n')
	w.write(w.activeAt, nil)
	w.ticker = time.AfterFunc(firstTick, w.tick)
	return w
}

// Append records frames with one write.
func (w *Writer) Append(frames []frame.Frame) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return
	}
	w.activeAt = time.Now()
	w.write(w.activeAt, frames)
	if w.ticking {
		w.ticking = false
		w.ticker.Reset(firstTick)
	}
}

// End records the end frame. Nothing is recorded after it.
func (w *Writer) End(exit *frame.Exit) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.write(time.Now(), []frame.Frame{{Kind: frame.End, Exit: exit}})
	w.closed = true
	w.ticker.Stop()
}

// Move has later frames written to out, if prepare succeeds. None is written while that runs.
func (w *Writer) Move(out io.Writer, prepare func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := prepare()
	if err == nil {
		w.out = out
	}
	return err
}

// Grew signals that frames were written since it was last received from.
func (w *Writer) Grew() <-chan struct{} { return w.grew }

func (w *Writer) tick() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return
	}
	idle := time.Since(w.activeAt)
	if idle < firstTick {
		w.ticker.Reset(firstTick - idle)
		return
	}
	w.write(time.Now(), []frame.Frame{{Kind: frame.Tick}})
	w.ticking = true
	w.ticker.Reset(min(idle, MaxTickGap))
}

func (w *Writer) write(now time.Time, frames []frame.Frame) {
	buf := w.buf[:0]
	if w.torn {
		buf = append(buf, '\n')
	}
	buf = append(buf, w.start...)
	startEnd := len(buf)
	at := w.clock.at(now)
	for i := range frames {
		w.seq++
		frames[i].Session, frames[i].Seq, frames[i].Time = w.session, w.seq, at
		buf = append(w.encoder.Append(buf, &frames[i]), '\n')
	}

	n, err := w.out.Write(buf)
	if n >= startEnd {
		w.start = nil
	}
	if n > 0 {
		w.torn = !bytes.HasSuffix(buf[:n], []byte("\n"))
	}
	if err != nil && !w.failed {
		w.failed = true
		w.onError(err)
	}
	if w.buf = buf; cap(buf) > keptBuffer {
		w.buf = nil
	}
	select {
	case w.grew <- struct{}{}:
	default:
	}
}

// clock follows the wall clock forwards, as after a laptop's sleep, but never backwards.
type clock struct {
	origin time.Time
	ahead  time.Duration
}

func (c *clock) at(now time.Time) time.Time {
	monotonic := now.Sub(c.origin)
	c.ahead = max(c.ahead, now.Round(0).Sub(c.origin)-monotonic)
	return c.origin.Round(0).Add(monotonic + c.ahead)
}
