package shim

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// newlineWait is how long a whole message may wait for its newline before it is recorded without one.
const newlineWait = 50 * time.Millisecond

type recorder interface{ Append([]frame.Frame) }

// relay copies one stream, and records each line before it passes on the line's last byte.
type relay struct {
	dst      io.Writer
	recorder recorder
	template frame.Frame

	mu     sync.Mutex
	line   lineBuffer
	frames []frame.Frame
	// held is the closing bracket of a message whose newline has not come.
	// Some peers act on the bracket, so it must not pass unrecorded.
	held  []byte
	timer *time.Timer
}

func newRelay(dst io.Writer, rec recorder, kind frame.Kind, dir frame.Direction, limit int) *relay {
	return &relay{dst: dst, recorder: rec, template: frame.Frame{Kind: kind, Dir: dir}, line: lineBuffer{limit: limit}}
}

// pump copies until src ends. It returns an error only if dst stops taking bytes.
func (r *relay) pump(src io.Reader) error {
	buf := make([]byte, 64<<10)
	for {
		n, readErr := src.Read(buf)
		if n > 0 {
			if err := r.pass(buf[:n]); err != nil {
				_ = r.flush()
				return err
			}
		}
		if readErr != nil {
			return r.flush()
		}
	}
}

func (r *relay) pass(chunk []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	rest := r.recordLines(chunk)
	if err := r.releaseHeld(); err != nil {
		r.line.add(rest)
		return err
	}

	trimmed := bytes.TrimRight(rest, " \t\r")
	if r.template.Kind != frame.Message || !bytes.HasSuffix(trimmed, []byte("}")) && !bytes.HasSuffix(trimmed, []byte("]")) {
		// Writing first lets the peer read while the copy is checked.
		_, err := r.dst.Write(chunk)
		r.line.add(rest)
		return err
	}
	if r.line.add(rest); r.line.check.Complete() {
		bracket := len(chunk) - len(rest) + len(trimmed) - 1
		chunk, r.held = chunk[:bracket], append(r.held, chunk[bracket:]...)
		r.flushLater()
	}
	_, err := r.dst.Write(chunk)
	return err
}

// recordLines records the lines that end in chunk with one write, and returns what follows them.
func (r *relay) recordLines(chunk []byte) []byte {
	r.frames = r.frames[:0]
	for {
		end := bytes.IndexByte(chunk, '\n')
		if end < 0 {
			break
		}
		r.frames = append(r.frames, r.line.finish(r.template, chunk[:end], "\n"))
		chunk = chunk[end+1:]
	}
	if len(r.frames) > 0 {
		r.recorder.Append(r.frames)
		clear(r.frames)
	}
	return chunk
}

func (r *relay) releaseHeld() error {
	if len(r.held) == 0 {
		return nil
	}
	r.timer.Stop()
	_, err := r.dst.Write(r.held)
	r.held, r.timer = r.held[:0], nil
	return err
}

func (r *relay) flushLater() {
	var timer *time.Timer
	timer = time.AfterFunc(newlineWait, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.timer == timer {
			_ = r.flushLocked() // the next write meets the same error
		}
	})
	r.timer = timer
}

// flush records a line that has no newline.
func (r *relay) flush() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.flushLocked()
}

func (r *relay) flushLocked() error {
	if r.line.size > 0 {
		r.recorder.Append([]frame.Frame{r.line.finish(r.template, nil, "")})
	}
	return r.releaseHeld()
}
