package shim

import (
	"bytes"
	"unsafe"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// keptBuffer is the largest buffer that outlives the line that needed it.
const keptBuffer = 4 << 20

// lineBuffer is the bounded copy of a line that is still arriving.
type lineBuffer struct {
	limit int
	size  int64
	head  []byte // up to limit bytes, and one more in case it is the CR of a CRLF
	tail  []byte // the last bytes, once head is full
	check jsonscan.Checker
}

func (l *lineBuffer) add(p []byte) {
	l.size += int64(len(p))
	// Deep nesting must not cost memory past the limit either.
	if l.check.Depth() <= l.limit {
		l.check.Feed(p)
	}
	fits := min(len(p), l.limit+1-len(l.head))
	l.head = append(l.head, p[:fits]...)
	if fits < len(p) {
		if len(l.tail) == 0 {
			l.tail = append(l.tail, lastBytes(l.head, frame.TailSize+1)...)
		}
		l.tail = append(l.tail, lastBytes(p[fits:], frame.TailSize+1)...)
		l.tail = append(l.tail[:0], lastBytes(l.tail, frame.TailSize+1)...)
	}
}

// finish ends the line with p. The frame borrows p or the line's buffer until the next add.
func (l *lineBuffer) finish(f frame.Frame, p []byte, eol string) frame.Frame {
	body, end := p, p
	if l.size == 0 {
		l.size = int64(len(p))
		l.check.Feed(p)
	} else {
		l.add(p)
		if body, end = l.head, l.head; len(l.tail) > 0 {
			end = l.tail
		}
	}
	if eol != "" && bytes.HasSuffix(end, []byte("\r")) {
		eol, end = "\r\n", end[:len(end)-1]
		l.size--
	}
	body = body[:min(l.size, int64(l.limit))]

	f.Body, f.EOL = unsafe.String(unsafe.SliceData(body), len(body)), eol
	if l.size > int64(l.limit) {
		f.Cut, f.Size, f.Tail = true, l.size, string(lastBytes(end, frame.TailSize))
	} else {
		f.Embedded = f.Kind == frame.Message && frame.Embeddable(f.Body, &l.check)
	}

	l.size, l.head, l.tail = 0, l.head[:0], l.tail[:0]
	l.check.Reset()
	if cap(l.head) > keptBuffer {
		l.head, l.check = nil, jsonscan.Checker{}
	}
	return f
}

func lastBytes(p []byte, n int) []byte { return p[max(0, len(p)-n):] }
