package mcplintprocessor

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/seqset"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var (
	ruleIDReused = finding.Define(finding.Rule{
		ID:       "spec.id_reused",
		Severity: finding.Warn,
		Doc:      "A request has the id of one that is still open or, before 2026-07-28, of any earlier one in the session.",
	})
	ruleCancel = finding.Define(finding.Rule{
		ID:       "spec.cancel",
		Severity: finding.Warn,
		Doc:      "A cancellation names `initialize`, or no request of its sender. From 2026-07-28, a server may cancel only a subscription.",
	})
	ruleProgress = finding.Define(finding.Rule{
		ID:       "spec.progress",
		Severity: finding.Warn,
		Doc:      "Two open requests share a progress token, or progress does not rise or names no open request.",
	})
	ruleResent = finding.Define(finding.Rule{
		ID:       "call.resent",
		Severity: finding.Warn,
		Doc:      "A tool that is not marked read-only or idempotent was called again, with the same arguments, while the first call was open or within ten minutes of its being given up. It is `info` if the tool was never listed. Calls within a second of each other are taken as meant, and are `info` at most, unless the tool has hints that say it writes.",
	})
)

const (
	// resendWindow is how long a call that was given up may still take effect.
	resendWindow = 10 * time.Minute
	// maxIDRuns bounds the runs of consecutive ids that are kept.
	maxIDRuns = 1024
)

// history is each side's latest requests, in the order that they ended.
type history struct {
	ofSide [2]side
	// reached holds the last progress of each open request, by its frame.
	reached map[int64]float64
	// blind says that a request could not be read, so that its token is not known.
	blind bool
}

type side struct {
	latest  []past
	forgets bool
	// numbers are the integer ids, while they come in few enough runs.
	numbers seqset.Set
	runs    int
	// lingering are the tokens that outlive their request: it was cancelled, or became a task.
	lingering map[uint64]bool
	// givenUp holds the tool calls that got no answer, by their work.
	givenUp map[uint64]past
}

// past is a request that has ended. Its id, token and work are digests, and 0 if it has none.
type past struct {
	id, token, work uint64
	first, last     int64 // frames
	line            int64
	start, end      time.Time
	// refused says that the server never saw it, so that it is sent again.
	refused bool
}

func digest(id jsonrpc.ID) uint64 {
	if id == "" {
		return 0
	}
	return xxhash.Sum64String(string(id))
}

// number puts ids from 0 up in a seqset, which starts at 1.
func number(id jsonrpc.ID) (int64, bool) {
	n, err := strconv.ParseInt(string(id), 10, 54)
	return n + 1, err == nil && n >= 0
}

func (h *history) side(dir frame.Direction) *side {
	if dir == frame.ToServer {
		return &h.ofSide[0]
	}
	return &h.ofSide[1]
}

func (c *call) checkHistory() {
	switch {
	case c.isRequest:
		c.noteCall()
	case c.method == mcp.Cancelled:
		c.checkCancel()
	case c.method == mcp.Progress:
		c.checkProgress()
	}
}

func (c *call) noteCall() {
	if !c.isRequest || c.method == "" {
		return
	}
	outcome, s := c.str(attr.Outcome), c.side(c.dir)
	now := past{
		id: digest(c.request.ID), token: digest(jsonrpc.IDOf(c.meta.Get("progressToken"))), first: c.int(attr.FirstFrame), last: c.int(attr.ReplyFrame),
		line: c.int(attr.FirstLine), start: c.start(), end: c.end(), refused: c.status >= 400 && c.response.Raw == "" || c.str(attr.ErrorType) == attr.Unreachable,
	}
	delete(c.reached, now.first)
	if c.request.Raw == "" || outcome == attr.Evicted {
		c.blind = true
		return
	}
	if c.method == mcp.CallTool && c.int(attr.Round) <= 1 && !strings.Contains(c.arguments.Raw, secret.MaskStart) {
		now.work = xxhash.Sum64String(c.tool) ^ jsonvalue.Hash(c.arguments)
	}
	gaveUp := outcome == attr.Cancelled || c.str(attr.ErrorType) == attr.ConnectionLost || outcome == attr.Unanswered
	if !now.refused && outcome != attr.Unknown {
		c.compare(s, now)
	}
	if gaveUp && now.work != 0 {
		remember(&s.givenUp, now.work, now)
	}
	if now.token != 0 && (gaveUp || outcome == attr.TaskCreated) {
		remember(&s.lingering, now.token, true)
	}
	if len(s.latest) == 2*remembered {
		s.latest, s.forgets = s.latest[:copy(s.latest, s.latest[remembered:])], true
	}
	s.latest = append(s.latest, now)
}

// overlaps goes by frames where there is a reply, since clocks are too coarse for a quick server.
func (p *past) overlaps(later *past) bool {
	if p.last > 0 {
		return p.last > later.first
	}
	return p.end.After(later.start)
}

// compare judges a request by those that ended before it.
func (c *call) compare(s *side, now past) {
	with := func(p *past) finding.Lines {
		return finding.Lines{First: min(p.line, now.line), Last: max(p.line, now.line)}
	}
	sender, id := c.dir.Sender(), text.Clip(string(c.request.ID), 64)
	var sameID, sameToken, sameWork *past
	for i := len(s.latest) - 1; i >= 0 && s.latest[i].overlaps(&now); i-- {
		if p := &s.latest[i]; !p.refused {
			if p.id == now.id {
				sameID = p
			}
			if p.token == now.token && p.token != 0 {
				sameToken = p
			}
			if p.work == now.work && p.work != 0 {
				sameWork = p
			}
		}
	}
	switch used := s.use(c.request.ID, now.id); {
	case !c.alone():
	case sameID != nil:
		c.report(fault{rule: ruleIDReused, lines: with(sameID)}, "the %s had two requests with the id %s open at once, so their replies can be mixed up; give each its own", sender, id)
	case used && c.revision != "" && c.revision != mcp.Modern && c.method != mcp.Initialize && c.sawAll(ruleIDReused):
		c.say(ruleIDReused, "the %s gave %s the id %s, which it had used before; in %s an id is used once in a session", sender, c.name(), id, c.revision)
	}
	if sameToken != nil && c.alone() {
		c.report(fault{rule: ruleProgress, lines: with(sameToken)}, "the %s gave %s the progress token of another open request; give each its own", sender, c.name())
	}
	if p, found := s.givenUp[now.work]; found && sameWork == nil && now.start.Sub(p.end) <= resendWindow {
		c.resent(with(&p), true, "after the first call was given up without an answer")
	} else if sameWork != nil {
		c.resent(with(sameWork), sameWork.start.Sub(now.start).Abs() >= grace, "while the first call was still open")
	}
	delete(s.givenUp, now.work)
}

// use notes an id, and reports whether it had been used.
func (s *side) use(id jsonrpc.ID, hash uint64) bool {
	if n, ok := number(id); ok && s.runs < maxIDRuns {
		if !s.numbers.Covers(n-1, n-1) && !s.numbers.Covers(n+1, n+1) {
			s.runs++
		} else if s.numbers.Covers(n-1, n-1) && s.numbers.Covers(n+1, n+1) {
			s.runs--
		}
		return !s.numbers.Add(n)
	}
	return slices.ContainsFunc(s.latest, func(p past) bool { return p.id == hash && !p.refused })
}

func (c *call) resent(lines finding.Lines, impatient bool, when string) {
	rule, t := ruleResent, c.definition()
	switch {
	case t != nil && t.repeatable, t == nil && !impatient:
		return
	case t == nil || !impatient && !t.hinted || !c.alone() && !impatient:
		rule = rule.Mild()
	}
	if c.sawAll(ruleResent) {
		c.report(fault{rule: rule, tool: c.tool, lines: lines},
			"%s was sent again %s, and is not known to be read-only or idempotent, so its effect may happen twice", c.tool, when)
	}
}

func (c *call) checkCancel() {
	id, about, s := jsonrpc.IDOf(c.param("requestId")), c.str(attr.AboutMethod), c.side(c.dir)
	n, isNumber := number(id)
	switch {
	case c.request.Raw == "":
	case about == mcp.Initialize:
		c.say(ruleCancel, "the client cancelled initialize, which cannot be cancelled; close the connection instead")
	case c.revision == mcp.Modern && !c.fromClient() && about != mcp.Listen && (about != "" || !c.endsListen(id)) && c.sawAll(ruleCancel):
		c.say(ruleCancel, "the server cancelled something other than a subscription, which %s does not allow", c.revision)
	case about != "" || id == "" || !c.alone() || c.blind || !c.sawAll(ruleCancel) || c.revision == mcp.Modern && !c.fromClient():
	case isNumber && s.numbers.Covers(n, n), slices.ContainsFunc(s.latest, func(p past) bool { return p.id == digest(id) }): // it crossed the reply
	case !s.forgets || isNumber && s.runs < maxIDRuns:
		c.say(ruleCancel, "the %s cancelled the id %s, which is none of its own requests", c.dir.Sender(), text.Clip(string(id), 64))
	}
}

func (c *call) checkProgress() {
	about, value, s := c.int(attr.AboutFrame), c.param("progress"), c.side(c.dir.Reverse())
	if about != 0 && value.Type == gjson.Number {
		if before, known := c.reached[about]; known && value.Num <= before {
			c.say(ruleProgress, "the %s reported progress %v after %v; it must rise each time", c.dir.Sender(), value.Num, before)
		}
		remember(&c.reached, about, value.Num)
	}
	token := digest(jsonrpc.IDOf(c.param("progressToken")))
	if about != 0 || c.request.Raw == "" || c.blind || s.lingering[token] || len(s.lingering) >= remembered/2 && s.forgets || !c.sawAll(ruleProgress) || c.fromClient() && !c.alone() {
		return
	}
	switch i := lastIndex(s.latest, token); {
	case i < 0:
		c.say(ruleProgress, "the %s reported progress for the token %s, which no open request has", c.dir.Sender(), shown(c.param("progressToken")))
	case !c.overHTTP || c.start().Sub(s.latest[i].end) > grace: // two streams are not in order
		c.say(ruleProgress, "the %s reported progress for a request that it had already answered", c.dir.Sender())
	}
}

func lastIndex(latest []past, token uint64) int {
	for i := range slices.Backward(latest) {
		if latest[i].token == token && token != 0 {
			return i
		}
	}
	return -1
}
