// Package frame defines the lines of a recording. docs/reference/recording.md describes the format.
package frame

import (
	"time"
	"unicode/utf8"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
)

const (
	// Format identifies a recording in its start frame.
	Format = "mcpotel"
	// Version is the format version that is written, and the latest that is read.
	Version = 1

	// UnknownLabel stands for a label that a damaged recording has lost.
	UnknownLabel = "unknown"

	// DefaultMaxSize is how much of one frame is recorded.
	DefaultMaxSize = 32 << 20
	// LargestMaxSize is the most that the limit can be raised to.
	LargestMaxSize = 512 << 20
	// TailSize is how much of a cut frame's end is kept. Some SDKs write the id last.
	TailSize = 1024

	// maxEmbeddedDepth keeps every line within what jq parses.
	maxEmbeddedDepth = 100
)

// Kind says what a frame saw.
type Kind string

// The kinds of frame. Readers pass over kinds that they do not know.
const (
	Start   Kind = "start"
	Message Kind = "message"
	Stderr  Kind = "stderr"
	Tick    Kind = "tick"
	End     Kind = "end"
	// Omitted stands for the frames that a filter left out.
	Omitted Kind = "omitted"
)

// Direction says who sent a message.
type Direction string

// The two directions.
const (
	ToServer Direction = "c2s"
	ToClient Direction = "s2c"
)

// Reverse is the direction of a reply.
func (d Direction) Reverse() Direction {
	if d == ToServer {
		return ToClient
	}
	return ToServer
}

// Sender names the side that sends in this direction.
func (d Direction) Sender() string {
	if d == ToServer {
		return "client"
	}
	return "server"
}

// Frame is one thing that a shim saw.
type Frame struct {
	Session string
	Seq     int64
	Time    time.Time
	Kind    Kind
	Dir     Direction

	// Body is the line's bytes without EOL, its line ending.
	Body, EOL string
	// Embedded says that Body is JSON and is stored as a JSON value.
	Embedded bool
	// Cut says that Body is only the start of a line of Size bytes that ended with Tail.
	Cut  bool
	Size int64
	Tail string
	// Refused is why a collector would not take the whole frame, of which this is the stub.
	Refused string

	// Exchange numbers the HTTP request that a frame belongs to. EventID is that of a server-sent event.
	Exchange int64
	EventID  string
	// Decoded and Redacted say that the frame is not as it was on the wire: it was compressed, or held a secret.
	Decoded, Redacted bool
	// Through is the last number that an omitted frame stands for.
	Through int64

	HTTP   *HTTP   // of a request, response, event or close frame
	Header *Header // of a start frame
	Exit   *Exit   // of an end frame
}

// Last is the last number that f accounts for.
func (f *Frame) Last() int64 { return max(f.Seq, f.Through) }

// WireSize is the length of the line on the wire, without its ending.
func (f *Frame) WireSize() int64 {
	if f.Cut {
		return f.Size
	}
	return int64(len(f.Body))
}

// Embeddable reports whether body, which check has read, survives storage as a JSON value.
func Embeddable(body string, check *jsonscan.Checker) bool {
	return check.Complete() && !check.Awkward() && check.Depth() <= maxEmbeddedDepth &&
		body[0] > ' ' && body[len(body)-1] > ' ' &&
		(check.ASCII() || utf8.ValidString(body))
}

// Stub is a small stand-in for f. It keeps both ends of the line, so that it still pairs.
func (f Frame) Stub(reason string) Frame {
	const keep = 256
	f.Refused = reason
	if len(f.Body) > keep {
		if !f.Cut {
			f.Cut, f.Size, f.Tail = true, int64(len(f.Body)), f.Body
		}
		f.Body, f.Tail, f.Embedded = f.Body[:keep], f.Tail[max(0, len(f.Tail)-keep):], false
	}
	return f
}
