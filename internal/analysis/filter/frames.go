package filter

import (
	"net/http"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

const (
	maxNesting = 1000
	// maxFollowed bounds what is remembered of picked requests, over all sessions.
	maxFollowed = 200_000
)

// Frames picks frames as they come, holding none back. What answers or continues a picked request follows it.
// It is not safe for concurrent use.
type Frames struct {
	expr *Expr
	// followed maps what later frames can name to the number of the request that it stands for, negative if that was not picked.
	followed *simplelru.LRU[thread, int64]
}

type thread struct {
	session, what, name string
	exchange            int64
}

// NewFrames fails with an *Error if e has a term that a request alone cannot answer.
func NewFrames(e *Expr) (*Frames, error) {
	for _, t := range e.terms {
		if t.traits&needsOutcome != 0 {
			return nil, e.errorAt(t.offset, "%s needs a call's outcome, which is not known when its request passes", t.text)
		}
	}
	followed, err := simplelru.NewLRU[thread, int64](maxFollowed, nil)
	return &Frames{e, followed}, err
}

// Picks reports whether an entry stays.
func (p *Frames) Picks(e *recording.Entry) bool {
	f := &e.Frame
	exchange := thread{session: e.Session.ID, exchange: f.Exchange}
	verdict, _ := p.followed.Get(exchange)
	switch {
	case !e.IsFrame(), f.Kind == frame.Start, f.Kind == frame.End, f.Kind == frame.Omitted:
		return true
	case f.Kind == frame.Request: // its message, which decides, is still to come
		if p.followed.Add(exchange, 0); f.HTTP.Method == http.MethodPost {
			p.followed.Add(exchange, -f.Seq)
		}
		return true
	case f.Kind == frame.Stderr:
		return p.holds(e, &subject{kinds: []string{kindStderr}, texts: []string{f.Body}}, gjson.Result{})
	case f.Kind != frame.Message:
		return f.Exchange != 0 && verdict >= 0
	case f.Exchange != 0 && f.Dir == frame.ToClient && verdict != 0:
		if verdict > 0 {
			p.picksLine(e, true)
		}
		return verdict > 0
	}
	picked := p.picksLine(e, false)
	if picked && f.Exchange != 0 && f.Dir == frame.ToServer {
		p.followed.Add(exchange, f.Seq)
	}
	return picked
}

func (p *Frames) holds(e *recording.Entry, s *subject, meta gjson.Result) bool {
	header := e.Session.Start.Header
	key := run.OfSession(e.Session.ID, header).OfCall(run.ReadHostIDs(meta))
	s.server, s.runID, s.runKey = header.Label, key.ID, key.Value
	return p.expr.holds(p.expr.trueOf(s))
}

// picksLine takes a batch whole if any message in it is picked.
func (p *Frames) picksLine(e *recording.Entry, picked bool) bool {
	f := &e.Frame
	line := jsonrpc.Read(f, maxNesting)
	if len(line.Messages) == 0 {
		return p.holds(e, &subject{dir: f.Dir, kinds: []string{kindInvalid}, texts: []string{f.Body}}, gjson.Result{})
	}
	for i := range line.Messages {
		picked = picked || p.picksMessage(e, &line.Messages[i], line.Flaw >= jsonrpc.BadUTF8)
	}
	for i := range line.Messages {
		p.remember(e, &line.Messages[i], picked)
	}
	return picked
}

func (p *Frames) follows(e *recording.Entry, what, name string) bool {
	verdict, _ := p.followed.Get(thread{session: e.Session.ID, what: what, name: name})
	return name != "" && verdict > 0
}

func (p *Frames) picksMessage(e *recording.Entry, m *jsonrpc.Message, invalid bool) bool {
	dir := e.Frame.Dir
	switch {
	case m.Kind == jsonrpc.Response:
		return p.follows(e, string(dir.Reverse()), m.ID.Loose())
	case mcp.IsHandshake(m.Method),
		m.Method == mcp.Cancelled && p.follows(e, string(dir), jsonrpc.IDOf(m.Params.Get("requestId")).Loose()),
		m.Method == mcp.Progress && p.follows(e, "progress", m.Params.Get("progressToken").String()),
		p.follows(e, "state", m.Params.Get("requestState").Str), p.follows(e, "task", m.Params.Get("taskId").Str):
		return true
	}
	s := &subject{method: m.Method, id: m.ID.Text(), dir: dir, kinds: []string{kindNotify}, texts: []string{m.Raw}, arguments: m.Params.Get("arguments").Raw}
	if m.Kind == jsonrpc.Request {
		s.kinds[0] = kindRequest
	}
	if invalid {
		s.kinds = append(s.kinds, kindInvalid)
	}
	if m.Method == mcp.CallTool {
		s.tool = m.Params.Get("name").Str
	}
	return p.holds(e, s, m.Params.Get("_meta"))
}

func (p *Frames) remember(e *recording.Entry, m *jsonrpc.Message, picked bool) {
	set := func(what, name string) {
		if key := (thread{session: e.Session.ID, what: what, name: strings.Clone(name)}); picked && name != "" {
			p.followed.Add(key, e.Frame.Seq)
		} else if seq, _ := p.followed.Peek(key); seq < e.Frame.Seq && e.Frame.Exchange == 0 { // an id can be used again
			p.followed.Remove(key)
		}
	}
	if m.Kind == jsonrpc.Request {
		set(string(e.Frame.Dir), m.ID.Loose())
		set("progress", m.Params.Get("_meta.progressToken").String())
	} else if m.Kind == jsonrpc.Response && picked {
		set("state", m.Result.Get("requestState").Str)
		set("task", mcp.TaskID(m.Result))
	}
}
