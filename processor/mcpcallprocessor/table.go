package mcpcallprocessor

// Pairing: a reply belongs to the request that went the other way with the same id.
//
// Real clients and servers use an id twice, echo "7" as 7, and answer what was cancelled.
// So the table files calls under a loose form of the id, keeps cancelled ones for a while, and
// ranks the candidates: the exact id ahead of a look-alike, then an open call ahead of a
// cancelled one, then the oldest.
//
//	> id 7    a
//	> id "7"  b
//	> id 7    c
//	< id "7"  answers b, which has the exact id
//	< id "7"  answers a, the oldest look-alike, with a finding that the id changed its type
//	< id 7    answers c
//
// Over HTTP, the exchange that carried both is better evidence, and is asked first. See findRequest.

import (
	"container/list"
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const (
	// maxCancelled is how many cancelled calls are remembered for a late result.
	maxCancelled = 1024
	// maxBlocked bounds the calls that one question blocks, and so the work that it causes.
	maxBlocked = 256
)

// callKey is a request id or a progress token. Each direction has its own.
type callKey struct {
	dir frame.Direction
	id  string
}

func (c *callState) idKey() callKey    { return callKey{dir: c.dir, id: c.id.Loose()} }
func (c *callState) tokenKey() callKey { return callKey{dir: c.dir, id: string(c.progressToken)} }

// callTable holds one client's open calls, and those lately cancelled. The zero value is ready to use.
type callTable struct {
	byID    map[callKey][]*callState // oldest first
	byToken map[callKey]*callState

	open      list.List // oldest first
	watched   list.List // the open calls that could hang, longest silent first
	working   list.List // the open calls that the server is working on, oldest first
	cancelled []*callState
}

// add opens a call.
func (t *callTable) add(c *callState) {
	if t.byID == nil {
		t.byID = map[callKey][]*callState{}
		t.byToken = map[callKey]*callState{}
	}
	key := c.idKey()
	t.byID[key] = append(t.byID[key], c)
	if c.progressToken != "" {
		t.byToken[c.tokenKey()] = c
	}

	c.inOpen = t.open.PushBack(c)
	if !c.mayWait() {
		c.inWatched = t.watched.PushBack(c)
	}
	if c.dir == frame.ToServer && c.method != mcp.Listen && c.method != mcp.Ping {
		c.inWorking = t.working.PushBack(c)
	}
	if c.isQuestion() {
		t.blockWork(c)
	}
}

// blockWork stops the clock of the server's work. While its question is open, the server is not the one who is slow.
func (t *callTable) blockWork(question *callState) {
	for e := t.working.Front(); e != nil && len(question.blocks) < maxBlocked; e = e.Next() {
		work := e.Value.(*callState)
		if work == question {
			continue
		}
		work.blockedBy++
		t.stopWatching(work)
		question.blocks = append(question.blocks, work)

		asksUserForIt := question.method == mcp.Elicit && question.place.parent == work.spanID
		if asksUserForIt && work.askedUserAt.IsZero() {
			work.askedUserAt = question.at.time
		}
	}
}

// unblockWork restarts the clock of the calls that waited only for this question.
func (t *callTable) unblockWork(question *callState, now time.Time) {
	for _, work := range question.blocks {
		if work.askedUserAt.Equal(question.at.time) {
			work.askedUserAt = time.Time{}
		}
		work.blockedBy--

		canStillHang := work.isOpen() && !work.hung && !work.mayWait()
		if work.blockedBy == 0 && canStillHang {
			work.lastHeard = now
			work.inWatched = t.watched.PushBack(work)
		}
	}
	question.blocks = nil
}

// match is how well an id names a call. Higher is better.
type match int

const (
	noMatch match = iota
	lookAlikeCancelled
	lookAlikeOpen
	exactCancelled
	exactOpen
)

func (c *callState) matchOf(id jsonrpc.ID) match {
	switch {
	case c.id == id && c.isOpen():
		return exactOpen
	case c.id == id:
		return exactCancelled
	case c.isOpen():
		return lookAlikeOpen
	default:
		return lookAlikeCancelled
	}
}

// find returns the call that id names best, of those sent in direction dir no later than frame seq.
func (t *callTable) find(dir frame.Direction, id jsonrpc.ID, seq int64) *callState {
	var best *callState
	bestMatch := noMatch
	for _, c := range t.byID[callKey{dir: dir, id: id.Loose()}] {
		if c.at.seq > seq {
			continue
		}
		m := c.matchOf(id)
		if m == exactOpen {
			return c
		}
		if m > bestMatch {
			best = c
			bestMatch = m
		}
	}
	return best
}

// close takes c off the lists of open calls. find still returns it until forget.
func (t *callTable) close(c *callState, now time.Time) {
	t.open.Remove(c.inOpen)
	c.inOpen = nil
	t.stopWatching(c)
	if c.inWorking != nil {
		t.working.Remove(c.inWorking)
	}
	// A later call may have taken over the token.
	if key := c.tokenKey(); t.byToken[key] == c {
		delete(t.byToken, key)
	}
	t.unblockWork(c, now)
}

// forget keeps find from returning c again.
func (t *callTable) forget(c *callState) {
	key := c.idKey()
	calls := t.byID[key]
	i := slices.Index(calls, c)
	switch {
	case i < 0:
		return
	case len(calls) == 1:
		delete(t.byID, key)
	case i == 0:
		// Moving the rest down would be quadratic for a client that gives all its calls one id.
		calls[0] = nil
		t.byID[key] = calls[1:]
	default:
		t.byID[key] = slices.Delete(calls, i, i+1)
	}
}

// rememberCancelled lets a late result find c, until many more calls have been cancelled.
func (t *callTable) rememberCancelled(c *callState) {
	t.cancelled = append(t.cancelled, c)
	if len(t.cancelled) > maxCancelled {
		t.forget(t.cancelled[0])
		t.cancelled = t.cancelled[1:]
	}
}

// markHeard restarts the silence of a call that has shown progress.
func (t *callTable) markHeard(c *callState, now time.Time) {
	c.lastHeard = now
	if c.inWatched != nil {
		t.watched.MoveToBack(c.inWatched)
	}
}

func (t *callTable) stopWatching(c *callState) {
	if c.inWatched != nil {
		t.watched.Remove(c.inWatched)
		c.inWatched = nil
	}
}

// oldest returns the call that has been open the longest, or nil.
func (t *callTable) oldest() *callState { return front(&t.open) }

// longestSilent returns the next call that would hang, or nil.
func (t *callTable) longestSilent() *callState { return front(&t.watched) }

// onlyWorking returns the call that the server is working on, if there is just one.
func (t *callTable) onlyWorking() *callState {
	if t.working.Len() != 1 {
		return nil
	}
	return front(&t.working)
}

func front(calls *list.List) *callState {
	if first := calls.Front(); first != nil {
		return first.Value.(*callState)
	}
	return nil
}
