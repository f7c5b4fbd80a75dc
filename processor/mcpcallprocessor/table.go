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

// key finds calls by id or progress token. Each direction has its own ids.
type key struct {
	dir frame.Direction
	id  string
}

// callTable holds a session's open calls, and those lately cancelled.
type callTable struct {
	byID    map[key][]*call // by loose id, oldest first
	byToken map[key]*call

	age       list.List // open calls, oldest first
	quiet     list.List // those that could hang, longest silent first
	working   list.List // those that the server is working on
	cancelled []*call
}

func (t *callTable) add(c *call) {
	if t.byID == nil {
		t.byID, t.byToken = map[key][]*call{}, map[key]*call{}
	}
	k := key{c.dir, c.id.Loose()}
	t.byID[k] = append(t.byID[k], c)
	if c.token != "" {
		t.byToken[key{c.dir, string(c.token)}] = c
	}
	c.inAge = t.age.PushBack(c)
	if !c.mayWait() {
		c.inQuiet = t.quiet.PushBack(c)
	}
	if c.dir == frame.ToServer && c.method != mcp.Listen && c.method != mcp.Ping {
		c.inWorking = t.working.PushBack(c)
	}
	// While a question to the user is open, the server is not the one who is slow.
	for e := t.working.Front(); c.asksUser() && e != nil && len(c.holdsUp) < maxHeldUp; e = e.Next() {
		if waiting := e.Value.(*call); waiting != c {
			if waiting.heldUp++; c.method == mcp.Elicit && c.place.parent == waiting.spanID && waiting.askedUserAt.IsZero() {
				waiting.askedUserAt = c.at.time
			}
			t.stopWatching(waiting)
			c.holdsUp = append(c.holdsUp, waiting)
		}
	}
}

// find returns the call, sent in direction dir before seq, that id names best:
// the exact id ahead of a look-alike, an open call ahead of a cancelled one, then the oldest.
func (t *callTable) find(dir frame.Direction, id jsonrpc.ID, seq int64) *call {
	var best *call
	bestScore := 0
	for _, c := range t.byID[key{dir, id.Loose()}] {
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
func (t *callTable) close(c *call, now time.Time) {
	t.age.Remove(c.inAge)
	c.inAge = nil
	t.stopWatching(c)
	if c.inWorking != nil {
		t.working.Remove(c.inWorking)
	}
	if k := (key{c.dir, string(c.token)}); t.byToken[k] == c {
		delete(t.byToken, k)
	}
	for _, waiting := range c.holdsUp {
		if waiting.askedUserAt.Equal(c.at.time) {
			waiting.askedUserAt = time.Time{}
		}
		if waiting.heldUp--; waiting.heldUp == 0 && waiting.isOpen() && !waiting.hung && !waiting.mayWait() {
			waiting.heard, waiting.inQuiet = now, t.quiet.PushBack(waiting)
		}
	}
	c.holdsUp = nil
}

func (t *callTable) forget(c *call) {
	k := key{c.dir, c.id.Loose()}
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

func (t *callTable) rememberCancelled(c *call) {
	if t.cancelled = append(t.cancelled, c); len(t.cancelled) > maxCancelled {
		t.forget(t.cancelled[0])
		t.cancelled = t.cancelled[1:]
	}
}

func (t *callTable) heard(c *call, now time.Time) {
	if c.heard = now; c.inQuiet != nil {
		t.quiet.MoveToBack(c.inQuiet)
	}
}

func (t *callTable) stopWatching(c *call) {
	if c.inQuiet != nil {
		t.quiet.Remove(c.inQuiet)
		c.inQuiet = nil
	}
}

// onlyWorking returns the call that the server is working on, if there is just one.
func (t *callTable) onlyWorking() *call {
	if t.working.Len() != 1 {
		return nil
	}
	return front(&t.working)
}

func front(calls *list.List) *call {
	if first := calls.Front(); first != nil {
		return first.Value.(*call)
	}
	return nil
}
