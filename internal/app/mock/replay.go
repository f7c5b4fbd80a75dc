package mock

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const forever = time.Duration(math.MaxInt64)

// replay is one live request, and the take that answers it.
type replay struct {
	*session
	// ctx ends when the client has gone, and call also when it cancels this request.
	ctx, call context.Context
	cancel    context.CancelFunc
	answers   chan string
	live      *jsonrpc.Message
	meta      gjson.Result
	out       responder
	started   time.Time
	// wantedLogs says that the recorded request named a log level.
	wantedLogs bool
	// token is the recorded request's.
	token jsonrpc.ID
}

func (p *replay) id() string     { return gjson.Get(p.live.Raw, "id").Raw }
func (p *replay) isModern() bool { return p.meta.Get(mcp.MetaProtocolVersion).Exists() }

// begin lets the client cancel the request, until end.
func (p *replay) begin() (end func()) {
	p.call, p.cancel = context.WithCancel(p.ctx)
	p.answers, p.started = make(chan string, 1), time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open[p.live.ID] = p
	return p.end
}

func (p *replay) end() {
	p.cancel()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open[p.live.ID] == p {
		delete(p.open, p.live.ID)
	}
}

func (p *replay) run(take *recordedCall) {
	defer p.begin()()
	more := take.More
	if more == nil {
		more = new(callDetails)
	}
	if len(more.During)+len(more.After) > 0 || p.meta.Get("progressToken").Exists() || p.live.Method == mcp.Listen {
		defer p.noteRequest(take)()
	}
	for _, e := range more.During {
		if !p.await(e.Delay) {
			return
		}
		if p.emit(e, p.out.send, true); p.call.Err() != nil {
			return
		}
	}
	if !p.conclude(take, more) {
		return
	}
	p.end()
	if p.call = context.WithoutCancel(p.ctx); !p.overHTTP {
		p.call = p.ctx
	}
	for _, e := range more.After {
		if !p.await(e.Delay) {
			return
		}
		p.emit(e, p.aside, false)
	}
	if more.Exit != nil {
		p.crash(more.Exit)
	}
}

// noteRequest ties the recorded request's token and subscription to the live ones.
func (p *replay) noteRequest(take *recordedCall) (end func()) {
	recorded, _ := p.read(take.request) // without it, only its notifications are lost
	meta := recorded.Params.Get("_meta")
	p.wantedLogs = meta.Get(mcp.MetaLogLevel).Exists()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.token = jsonrpc.IDOf(meta.Get("progressToken")); p.token != "" {
		p.tokens[p.token] = strings.Clone(p.meta.Get("progressToken").Raw)
	}
	if p.live.Method != mcp.Listen {
		return func() {}
	}
	p.listens[take] = p
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.listens[take] == p {
			delete(p.listens, take)
		}
	}
}

// await keeps to a recorded time if that is asked for. It reports whether the request is still wanted.
func (p *replay) await(delay time.Duration) bool { return !p.opts.Realtime || p.wait(delay) }

func (p *replay) wait(delay time.Duration) bool {
	p.out.pause(delay)
	timer := time.NewTimer(delay - time.Since(p.started))
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-p.call.Done():
		return false
	}
}

// conclude ends the request as it ended then. It reports whether what followed is to be played too.
func (p *replay) conclude(take *recordedCall, more *callDetails) bool {
	switch ending := take.ending; {
	case ending == endNotified:
		return true
	case ending == endHung && p.live.Method == mcp.Discover && !p.opts.Realtime: // the client would only wait, and fall back
		p.declineProbe()
		return true
	case ending == endHung && more.Exit == nil, ending == endAnswered && p.live.Method == mcp.Listen && !p.opts.Realtime:
		return p.wait(forever)
	case ending == endLate && p.live.Method != mcp.Discover:
		if p.wait(take.duration); p.ctx.Err() != nil {
			return false
		}
	case ending == endCrashed && !more.Exit.Alone:
		return p.wait(take.duration)
	case !p.await(take.duration):
		return false
	}
	switch take.ending {
	case endCrashed, endHung:
	case endDisconnected:
		p.out.abort()
	case endHTTPError:
		p.out.refuse(p.id(), more)
	default:
		p.answer(take, more.Status)
	}
	return true
}

func (p *replay) answer(take *recordedCall, status int) {
	reply, err := storedMessage{}, errCut
	if take.reply.exists() {
		reply, err = p.read(take.reply)
	}
	where := fmt.Sprintf("the answer to %s at %s:%d", subjectOf(p.live), p.File(take), take.line)
	if err != nil {
		p.opts.Note("serving an error in place of %s: %v", where, err)
		p.fail(-32603, "mcpotel mock: the answer to "+subjectOf(p.live).String()+" cannot be served: "+err.Error())
		return
	}
	if reply.redacted {
		p.opts.Note("serving %s, in which something was scrubbed", where)
	}
	raw := set(reply.Raw, "id", p.id())
	if path := "result._meta." + mcp.MetaSubscriptionID; p.live.Method == mcp.Listen && gjson.Get(raw, path).Exists() {
		raw = set(raw, path, p.id())
	}
	if p.isModern() && !take.modern && reply.Result.IsObject() && !reply.Result.Get("resultType").Exists() {
		p.opts.Note("adding what %s requires to %s, which is of an earlier revision", mcp.Modern, where)
		if raw = set(raw, "result.resultType", `"complete"`); mcp.IsCacheable(p.live.Method) {
			raw = set(set(raw, "result.ttlMs", "0"), "result.cacheScope", `"private"`)
		}
	}
	if status == 0 {
		status = statusOf(&reply.Message, p.isModern() && p.live.Method != mcp.Discover)
	}
	p.out.reply(raw, status)
}

// statusOf is what HTTP needs for an answer that may have been recorded on stdio.
func statusOf(reply *jsonrpc.Message, modern bool) int {
	switch code := reply.Error.Get("code").Raw; {
	case modern && code == mcp.CodeUnknownMethod:
		return http.StatusNotFound
	case code == mcp.CodeUnsupportedVersion, modern && (code == mcp.CodeHeaderMismatch || code == mcp.CodeMissingCapability):
		return http.StatusBadRequest
	default:
		return http.StatusOK
	}
}

// set changes one value, and no other byte.
func set(raw, path, value string) string {
	if changed, err := sjson.SetRaw(raw, path, value); err == nil {
		return changed
	}
	return raw
}

// emit sends one of the server's own messages. during says that the request waits for the answer to it.
func (p *replay) emit(e *serverMessage, send func(string), during bool) {
	m, err := p.read(e.Message)
	if err != nil {
		p.opts.Note("leaving out a message of the server's: %v", err)
		return
	}
	if m.Kind == jsonrpc.Request {
		p.ask(e, &m, send, during)
		return
	}
	p.mu.Lock()
	listen, token := p.listens[e.Listen], p.tokens[jsonrpc.IDOf(m.Params.Get("progressToken"))]
	p.mu.Unlock()
	if p.live.Method == mcp.Listen && e.Listen == nil {
		listen = p
	}
	switch subscription := "params._meta." + mcp.MetaSubscriptionID; {
	case m.Method == mcp.Progress:
		if jsonrpc.IDOf(m.Params.Get("progressToken")) == p.token { // equal calls may be playing the same take
			token = p.meta.Get("progressToken").Raw
		}
		if token != "" {
			send(set(m.Raw, "params.progressToken", token))
		}
	case m.Method == mcp.Log && p.wantedLogs && !p.meta.Get(mcp.MetaLogLevel).Exists():
	case e.Listen == nil && listen == nil && !gjson.Get(m.Raw, subscription).Exists():
		send(m.Raw)
	case listen == nil, mcp.FilterOf(m.Method) != "" && !mcp.Asks(listen.live.Params, mcp.FilterOf(m.Method)):
	case m.Method == mcp.Cancelled:
		listen.out.send(set(m.Raw, "params.requestId", listen.id()))
	default:
		listen.out.send(set(m.Raw, subscription, listen.id()))
	}
}

var capabilities = map[string]string{mcp.ListRoots: "roots", mcp.Sample: "sampling", mcp.Elicit: "elicitation"}

// ask sends a request of the server's, under its recorded id unless that has been used.
func (p *replay) ask(e *serverMessage, m *storedMessage, send func(string), during bool) {
	id, raw, waits := m.ID, m.Raw, during && e.Answer.exists()
	p.mu.Lock()
	// A server would not put an idle question to a client that cannot answer it.
	needed := capabilities[m.Method]
	unable := p.isModern() || needed != "" && !p.declared.Get(needed).Exists() && (!during || m.Method == mcp.ListRoots)
	if _, used := p.asked[id]; used {
		id = jsonrpc.ID(`"mock-` + strconv.Itoa(len(p.asked)) + `"`)
		raw = set(raw, "id", string(id))
	}
	if p.asked[id] = nil; !unable && waits {
		p.asked[id] = p
	}
	p.mu.Unlock()
	if unable {
		return
	}
	if send(raw); !waits {
		return
	}
	p.out.pause(forever)
	select {
	case <-p.call.Done():
		p.mu.Lock()
		defer p.mu.Unlock()
		p.asked[id] = nil
	case got := <-p.answers:
		recorded, _ := p.read(e.Answer) // only the note depends on it
		if m.Method == mcp.Elicit && !strings.Contains(recorded.Raw, secret.Mask) && jsonvalue.Hash(gjson.Get(got, "result")) != jsonvalue.Hash(recorded.Result) {
			p.opts.Note("the client's answer to a question of %s is not the recorded one; the result will be the recorded one all the same", subjectOf(p.live))
		}
	}
}
