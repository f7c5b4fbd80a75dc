package mcpcallprocessor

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
	// maxHeldUp bounds the work that one question causes.
	maxHeldUp = 256
)

// callKey finds calls by id or progress token. Each direction has its own ids.
type callKey struct {
	dir frame.Direction
	id  string
}

// callTable holds a session's open calls, and those lately cancelled.
type callTable struct {
	byID    map[callKey][]*callState // by loose id, oldest first
	byToken map[callKey]*callState

	open      list.List // open calls, oldest first
	watched   list.List // those that could hang, longest silent first
	working   list.List // those that the server is working on
	cancelled []*callState
}

func (t *callTable) add(c *callState) {
	if t.byID == nil {
		t.byID, t.byToken = map[callKey][]*callState{}, map[callKey]*callState{}
	}
	k := callKey{c.dir, c.id.Loose()}
	t.byID[k] = append(t.byID[k], c)
	if c.progressToken != "" {
		t.byToken[callKey{c.dir, string(c.progressToken)}] = c
	}
	c.inOpen = t.open.PushBack(c)
	if !c.mayWait() {
		c.inWatched = t.watched.PushBack(c)
	}
	if c.dir == frame.ToServer && c.method != mcp.Listen && c.method != mcp.Ping {
		c.inWorking = t.working.PushBack(c)
	}
	// While a question to the user is open, the server is not the one who is slow.
	for e := t.working.Front(); c.isQuestion() && e != nil && len(c.blocks) < maxHeldUp; e = e.Next() {
		if waiting := e.Value.(*callState); waiting != c {
			if waiting.blockedBy++; c.method == mcp.Elicit && c.place.parent == waiting.spanID && waiting.askedUserAt.IsZero() {
				waiting.askedUserAt = c.at.time
			}
			t.stopWatching(waiting)
			c.blocks = append(c.blocks, waiting)
		}
	}
}

// find returns the call, sent in direction dir before seq, that id names best:
// the exact id ahead of a look-alike, an open call ahead of a cancelled one, then the oldest.
func (t *callTable) find(dir frame.Direction, id jsonrpc.ID, seq int64) *callState {
	var best *callState
	bestScore := 0
	for _, c := range t.byID[callKey{dir, id.Loose()}] {
		score := 1
		if c.id == id {
			score += 2
		}
		if c.isOpen() {
			score++
		}
		if c.at.seq <= seq && score > bestScore {
			if best, bestScore = c, score; score == 4 {
				break
			}
		}
	}
	return best
}

// close takes c off the open lists. find still returns it until forget.
func (t *callTable) close(c *callState, now time.Time) {
	t.open.Remove(c.inOpen)
	c.inOpen = nil
	t.stopWatching(c)
	if c.inWorking != nil {
		t.working.Remove(c.inWorking)
	}
	if k := (callKey{c.dir, string(c.progressToken)}); t.byToken[k] == c {
		delete(t.byToken, k)
	}
	for _, waiting := range c.blocks {
		if waiting.askedUserAt.Equal(c.at.time) {
			waiting.askedUserAt = time.Time{}
		}
		if waiting.blockedBy--; waiting.blockedBy == 0 && waiting.isOpen() && !waiting.hung && !waiting.mayWait() {
			waiting.lastHeard, waiting.inWatched = now, t.watched.PushBack(waiting)
		}
	}
	c.blocks = nil
}

func (t *callTable) forget(c *callState) {
	k := callKey{c.dir, c.id.Loose()}
	calls := t.byID[k]
	switch i := slices.Index(calls, c); {
	case i < 0:
	case len(calls) == 1:
		delete(t.byID, k)
	case i == 0:
		calls[0], t.byID[k] = nil, calls[1:]
	default:
		t.byID[k] = slices.Delete(calls, i, i+1)
	}
}

func (t *callTable) rememberCancelled(c *callState) {
	if t.cancelled = append(t.cancelled, c); len(t.cancelled) > maxCancelled {
		t.forget(t.cancelled[0])
		t.cancelled = t.cancelled[1:]
	}
}

func (t *callTable) markHeard(c *callState, now time.Time) {
	if c.lastHeard = now; c.inWatched != nil {
		t.watched.MoveToBack(c.inWatched)
	}
}

func (t *callTable) stopWatching(c *callState) {
	if c.inWatched != nil {
		t.watched.Remove(c.inWatched)
		c.inWatched = nil
	}
}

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
