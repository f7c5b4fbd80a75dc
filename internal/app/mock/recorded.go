package mock

import (
	"cmp"
	"net/http"
	"slices"
	"time"
)

// recordedServer is one server's recorded calls, in the order that they were made.
type recordedServer struct {
	*store
	label string
	calls []*recordedCall
	// redacted and Cut count the answers that are not as they were on the wire.
	redacted, cut int

	files          []string
	serverMessages []*serverMessage
}

// callEnding is what a server made of a request.
type callEnding uint8

// The endings.
const (
	endAnswered callEnding = iota
	// endNotified is a notification's.
	endNotified
	endHung
	// endLate is an answer that came only after the client had cancelled.
	endLate
	// endDamaged is an answer that was cut, or was no JSON.
	endDamaged
	// endHTTPError is an HTTP status without a JSON-RPC answer.
	endHTTPError
	endDisconnected
	endCrashed
)

// recordedCall is a request or a notification of the client's. There may be millions, so it is small.
type recordedCall struct {
	// key is what the indexer gave it.
	key            uint64
	request, reply messageRef
	duration       time.Duration
	// More is nil for a plain answer.
	More   *callDetails
	line   int64
	ending callEnding
	modern bool

	at          int64
	first, last int64 // frames
	channel     int
	file        int
}

// callDetails is what else belongs to a take.
type callDetails struct {
	// During came ahead of the answer, and After between that and the client's next message.
	During, After []*serverMessage
	// Status, Headers and Body are those of an HTTP error.
	Status  int
	Headers http.Header
	Body    string
	// Exit is how the server died, during the call or after it.
	Exit *crash
}

// crash is a server's crash.
type crash struct {
	Code   int
	Stderr []string
	// Alone says that the take is the last that the server was sent, and so the likely cause.
	Alone bool
}

// serverMessage is a request or a notification of the server's.
type serverMessage struct {
	Message messageRef
	// Answer is the client's, to a request.
	Answer messageRef
	// Delay is from the start of its take.
	Delay time.Duration
	// Listen is the subscription that it is for, if that is not its own take.
	Listen *recordedCall

	at               int64
	channel          int
	frame, owner     int64
	asks, subscribed bool
}

// File is the recording that a take is in.
func (t *recordedServer) File(take *recordedCall) string { return t.files[take.file] }

func (t *recordedCall) more() *callDetails {
	if t.More == nil {
		t.More = new(callDetails)
	}
	return t.More
}

// settle gives each event to the take that it goes with, and puts the takes in order of time.
func (t *recordedServer) settle(exits map[int]*crash) {
	slices.SortStableFunc(t.calls, func(a, b *recordedCall) int {
		return cmp.Or(cmp.Compare(a.channel, b.channel), cmp.Compare(a.first, b.first))
	})
	slices.SortStableFunc(t.serverMessages, func(a, b *serverMessage) int { return cmp.Compare(a.frame, b.frame) })
	for _, e := range t.serverMessages {
		take := t.latest(e.channel, e.owner)
		if e.owner == 0 || take == nil || take.first != e.owner {
			take = t.anchor(e)
		} else if e.subscribed { // it belongs after what caused it, not at the start of the subscription
			if cause := t.anchor(e); cause != take {
				take, e.Listen = cause, take
			}
		}
		switch {
		case take == nil:
			continue
		case take.isOpenAt(e.frame):
			take.more().During = append(take.more().During, e)
		default:
			take.more().After = append(take.more().After, e)
		}
		e.Delay = time.Duration(max(0, e.at-take.at))
	}
	t.serverMessages = nil
	t.settleCrashes(exits)
	slices.SortStableFunc(t.calls, func(a, b *recordedCall) int { return cmp.Compare(a.at, b.at) })
}

func (t *recordedCall) isOpenAt(frame int64) bool {
	return t.ending != endNotified && (t.last == 0 || frame < t.last)
}

// after is the place of a channel's first take that follows a frame.
func (t *recordedServer) after(channel int, frame int64) int {
	i, _ := slices.BinarySearchFunc(t.calls, frame, func(take *recordedCall, frame int64) int {
		return cmp.Or(cmp.Compare(take.channel, channel), cmp.Compare(take.first, frame), -1)
	})
	return i
}

func (t *recordedServer) at(i int, channel int) *recordedCall {
	if i < 0 || i >= len(t.calls) || t.calls[i].channel != channel {
		return nil
	}
	return t.calls[i]
}

func (t *recordedServer) latest(channel int, frame int64) *recordedCall {
	return t.at(t.after(channel, frame)-1, channel)
}

// anchor is the client's last message before an event or, for a question, its last open call. Before any, it is the first.
func (t *recordedServer) anchor(e *serverMessage) *recordedCall {
	const reach = 64
	next := t.after(e.channel, e.frame)
	for i := next - 1; e.asks && i >= next-reach; i-- {
		if take := t.at(i, e.channel); take != nil && take.last > e.frame {
			return take
		}
	}
	return cmp.Or(t.at(next-1, e.channel), t.at(next, e.channel))
}

func (t *recordedServer) settleCrashes(exits map[int]*crash) {
	for i, take := range t.calls {
		if exit := exits[take.channel]; exit != nil {
			last := t.at(i+1, take.channel) == nil
			if last || take.ending == endCrashed {
				take.more().Exit = &crash{exit.Code, exit.Stderr, last}
			}
		}
	}
}
