package mock

import (
	"cmp"
	"net/http"
	"slices"
	"time"
)

// Tape is one server's recorded calls, in the order that they were made.
type Tape struct {
	*store
	Label string
	Takes []*Take
	// Redacted and Cut count the answers that are not as they were on the wire.
	Redacted, Cut int

	files  []string
	events []*Event
}

// Ending is what a server made of a request.
type Ending uint8

// The endings.
const (
	Answered Ending = iota
	// Noted is a notification's.
	Noted
	Hung
	// Late is an answer that came only after the client had cancelled.
	Late
	// NotWhole is an answer that was cut, or was no JSON.
	NotWhole
	// Refused is an HTTP status without a JSON-RPC answer.
	Refused
	Broken
	Crashed
)

// Take is a request or a notification of the client's. There may be millions, so it is small.
type Take struct {
	// Key is what the indexer gave it.
	Key            uint64
	Request, Reply Ref
	Took           time.Duration
	// More is nil for a plain answer.
	More   *More
	Line   int64
	Ending Ending
	Modern bool

	at          int64
	first, last int64 // frames
	channel     int
	file        int
}

// More is what else belongs to a take.
type More struct {
	// During came ahead of the answer, and After between that and the client's next message.
	During, After []*Event
	// Status, Headers and Body are those of an HTTP error.
	Status  int
	Headers http.Header
	Body    string
	// Exit is how the server died, during the call or after it.
	Exit *Exit
}

// Exit is a server's crash.
type Exit struct {
	Code   int
	Stderr []string
	// Alone says that the take is the last that the server was sent, and so the likely cause.
	Alone bool
}

// Event is a request or a notification of the server's.
type Event struct {
	Message Ref
	// Answer is the client's, to a request.
	Answer Ref
	// Delay is from the start of its take.
	Delay time.Duration
	// Listen is the subscription that it is for, if that is not its own take.
	Listen *Take

	at               int64
	channel          int
	frame, owner     int64
	asks, subscribed bool
}

// File is the recording that a take is in.
func (t *Tape) File(take *Take) string { return t.files[take.file] }

func (t *Take) more() *More {
	if t.More == nil {
		t.More = new(More)
	}
	return t.More
}

// settle gives each event to the take that it goes with, and puts the takes in order of time.
func (t *Tape) settle(exits map[int]*Exit) {
	slices.SortStableFunc(t.Takes, func(a, b *Take) int { return cmp.Or(cmp.Compare(a.channel, b.channel), cmp.Compare(a.first, b.first)) })
	slices.SortStableFunc(t.events, func(a, b *Event) int { return cmp.Compare(a.frame, b.frame) })
	for _, e := range t.events {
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
	t.events = nil
	t.settleCrashes(exits)
	slices.SortStableFunc(t.Takes, func(a, b *Take) int { return cmp.Compare(a.at, b.at) })
}

func (t *Take) isOpenAt(frame int64) bool {
	return t.Ending != Noted && (t.last == 0 || frame < t.last)
}

// after is the place of a channel's first take that follows a frame.
func (t *Tape) after(channel int, frame int64) int {
	i, _ := slices.BinarySearchFunc(t.Takes, frame, func(take *Take, frame int64) int {
		return cmp.Or(cmp.Compare(take.channel, channel), cmp.Compare(take.first, frame), -1)
	})
	return i
}

func (t *Tape) at(i int, channel int) *Take {
	if i < 0 || i >= len(t.Takes) || t.Takes[i].channel != channel {
		return nil
	}
	return t.Takes[i]
}

func (t *Tape) latest(channel int, frame int64) *Take {
	return t.at(t.after(channel, frame)-1, channel)
}

// anchor is the client's last message before an event or, for a question, its last open call. Before any, it is the first.
func (t *Tape) anchor(e *Event) *Take {
	const reach = 64
	next := t.after(e.channel, e.frame)
	for i := next - 1; e.asks && i >= next-reach; i-- {
		if take := t.at(i, e.channel); take != nil && take.last > e.frame {
			return take
		}
	}
	return cmp.Or(t.at(next-1, e.channel), t.at(next, e.channel))
}

func (t *Tape) settleCrashes(exits map[int]*Exit) {
	for i, take := range t.Takes {
		if exit := exits[take.channel]; exit != nil {
			last := t.at(i+1, take.channel) == nil
			if last || take.Ending == Crashed {
				take.more().Exit = &Exit{exit.Code, exit.Stderr, last}
			}
		}
	}
}
