package shim

// A relay copies one stream of stdio, chunk by chunk as it is read. The lines that end in a chunk are
// recorded first, with one write, and then the chunk is forwarded. The start of an unfinished line is
// forwarded at once, since a peer cannot act on half a message.
//
// But some peers act on a message's closing bracket without waiting for the newline. So when a chunk
// ends with a whole message, as in `{"id":1}`, only `{"id":1` is forwarded. The bracket is held until
// more arrives, which is usually the newline. If nothing does within newlineWait, the message is
// recorded without one, and the bracket follows.

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const (
	// newlineWait is how long a whole message may wait for its newline.
	newlineWait = 50 * time.Millisecond
	// relayBufferSize is what a pipe holds by default, so that one read empties it.
	relayBufferSize = 64 << 10
)

// relay copies one stream, and records each line before it passes on the line's last byte.
type relay struct {
	dst      io.Writer
	recorder recorder
	// template has the kind and direction of this stream's frames.
	template frame.Frame

	// mu guards the rest, and writes to dst, against the timer.
	mu sync.Mutex
	// line is the one that is unfinished.
	line lineBuffer
	// frames is reused from chunk to chunk.
	frames []frame.Frame
	// held is a closing bracket, with any blanks after it, that has not been forwarded. timer releases it.
	held  []byte
	timer *time.Timer
}

func newRelay(dst io.Writer, rec recorder, kind frame.Kind, dir frame.Direction, limit int) *relay {
	return &relay{
		dst:      dst,
		recorder: rec,
		template: frame.Frame{Kind: kind, Dir: dir},
		line:     lineBuffer{limit: limit},
	}
}

// pump copies until src ends. It returns an error only if dst stops taking bytes.
func (r *relay) pump(src io.Reader) error {
	buf := make([]byte, relayBufferSize)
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

// pass records and forwards one chunk.
func (r *relay) pass(chunk []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()

	unfinished := r.recordLines(chunk)
	if err := r.releaseHeld(); err != nil {
		r.line.add(unfinished)
		return err
	}

	closing := closingBracket(unfinished)
	if len(closing) == 0 || r.template.Kind != frame.Message {
		// Nothing can have to be held. Writing first lets the peer read while the copy is made.
		_, err := r.dst.Write(chunk)
		r.line.add(unfinished)
		return err
	}

	r.line.add(unfinished)
	if r.line.check.Complete() {
		r.hold(closing)
		chunk = chunk[:len(chunk)-len(closing)]
	}
	_, err := r.dst.Write(chunk)
	return err
}

// closingBracket returns the } or ] with which p ends, together with any blanks after it, or else nil.
func closingBracket(p []byte) []byte {
	last := len(bytes.TrimRight(p, " \t\r")) - 1
	if last >= 0 && (p[last] == '}' || p[last] == ']') {
		return p[last:]
	}
	return nil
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
		clear(r.frames) // they would keep a large buffer alive
	}
	return chunk
}

// hold keeps p back until the next chunk, or for newlineWait.
func (r *relay) hold(p []byte) {
	r.held = append(r.held, p...)

	var timer *time.Timer
	timer = time.AfterFunc(newlineWait, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		// A chunk may have released the bracket while this waited for the lock.
		if r.timer == timer {
			_ = r.flushLocked() // the next write meets the same error
		}
	})
	r.timer = timer
}

func (r *relay) releaseHeld() error {
	if len(r.held) == 0 {
		return nil
	}
	r.timer.Stop()
	r.timer = nil

	_, err := r.dst.Write(r.held)
	r.held = r.held[:0]
	return err
}

// flush records the unfinished line as it is, and forwards what was held of it.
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
