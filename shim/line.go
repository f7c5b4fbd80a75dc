package shim

import (
	"bytes"
	"unsafe"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const (
	// maxKeptBuffer is the largest buffer that outlives the line that needed it.
	maxKeptBuffer = 4 << 20
	// roomForCR is kept beyond each limit, since the last byte may turn out to be the CR of a CRLF.
	roomForCR = 1
)

// lineBuffer is the bounded copy of a line, an HTTP body or an event that is still arriving.
// Of one that is over the limit it keeps the start and the end, since some SDKs write the id last.
type lineBuffer struct {
	limit int
	// size counts all bytes so far, kept or not.
	size int64
	head []byte
	// tail is the last bytes. It is empty until head is full.
	tail []byte
	// check follows the JSON syntax, so that the end of a message is known without parsing it again.
	check jsonscan.Checker
}

func (l *lineBuffer) add(p []byte) {
	l.size += int64(len(p))
	// The checker's stack grows with the nesting, and must not cost memory past the limit either.
	if l.check.Depth() <= l.limit {
		l.check.Feed(p)
	}

	fits := min(len(p), l.limit+roomForCR-len(l.head))
	l.head = append(l.head, p[:fits]...)
	if fits < len(p) {
		l.addToTail(p[fits:])
	}
}

func (l *lineBuffer) addToTail(p []byte) {
	const keep = frame.TailSize + roomForCR
	if len(l.tail) == 0 {
		l.tail = append(l.tail, lastBytes(l.head, keep)...)
	}
	l.tail = append(l.tail, lastBytes(p, keep)...)
	l.tail = append(l.tail[:0], lastBytes(l.tail, keep)...)
}

// finish ends the line with p, fills in f from it, and empties the buffer. eol is "\n", or "" if there was none.
// The frame borrows p or the buffer until the next add.
func (l *lineBuffer) finish(f frame.Frame, p []byte, eol string) frame.Frame {
	start, end := l.addLast(p)
	if eol != "" && bytes.HasSuffix(end, []byte("\r")) {
		eol = "\r\n"
		end = end[:len(end)-1]
		l.size--
	}

	f.Body = borrowString(start[:min(l.size, int64(l.limit))])
	f.EOL = eol
	if l.size > int64(l.limit) {
		f.Cut = true
		f.Size = l.size
		f.Tail = string(lastBytes(end, frame.TailSize))
	} else {
		f.Embedded = f.Kind == frame.Message && frame.Embeddable(f.Body, &l.check)
	}

	l.reset()
	return f
}

// addLast takes the line's last bytes, and returns slices with which the line starts and ends.
func (l *lineBuffer) addLast(p []byte) (start, end []byte) {
	if l.size == 0 {
		// The whole line came in one read, as most do, and need not be copied.
		l.size = int64(len(p))
		l.check.Feed(p)
		return p, p
	}

	l.add(p)
	if len(l.tail) > 0 {
		return l.head, l.tail
	}
	return l.head, l.head
}

func (l *lineBuffer) reset() {
	l.size = 0
	l.head = l.head[:0]
	l.tail = l.tail[:0]
	l.check.Reset()
	if cap(l.head) > maxKeptBuffer {
		l.head = nil
		l.check = jsonscan.Checker{}
	}
}

// borrowString views p as a string without copying it. p must not change while the string is in use.
func borrowString(p []byte) string { return unsafe.String(unsafe.SliceData(p), len(p)) }

func lastBytes(p []byte, n int) []byte { return p[max(0, len(p)-n):] }
