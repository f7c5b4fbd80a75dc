package resend

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// Plan is the recorded operations to send again, and what the recorded client declared and answered.
// Give a zero Plan each batch of spans with Observe and then Add, and last call Sessions.
//
// It clones the texts that it keeps, since those of a span share their memory with a whole batch.
type Plan struct {
	sessions map[sessionKey]*Session
	steps    []*step
	// answers and taskIDs are by the span of their operation.
	answers map[pcommon.SpanID][]answer
	taskIDs map[pcommon.SpanID]string
}

// sessionKey is one client of a shim's session.
type sessionKey struct {
	session string
	client  int64
}

// Session is one recorded client's dealings with the server.
// Each gets a live session of its own, since a server may keep state.
type Session struct {
	// Revision and Capabilities are the client's, or "" if the recording does not show them.
	Revision, Capabilities string

	steps []*step
}

// step is one recorded operation: a call with its rounds and polls.
type step struct {
	id      pcommon.SpanID
	session *Session
	start   time.Time
	// name is the span's, such as "tools/call search".
	name  string
	file  string
	lines call.Lines

	method, tool, params string
	requestIsCut         bool

	// response is the last reply, or "" if there is none that was recorded whole.
	response           string
	outcome, errorType string
	httpStatus         int64
	isTask             bool
}

func (s *step) cancelledTask() bool { return s.isTask && s.outcome == attr.Cancelled }

func (s *step) gotHTTPError() bool { return s.httpStatus >= http.StatusBadRequest }

func (p *Plan) sessionOf(c call.Span) *Session {
	key := sessionKey{session: c.Session(), client: c.ClientNumber()}
	if p.sessions[key] == nil {
		p.sessions[key] = new(Session)
	}
	return p.sessions[key]
}

// Observe takes all spans, ahead of any filter. The handshake and the answers matter whichever calls are picked.
func (p *Plan) Observe(td ptrace.Traces) {
	if p.sessions == nil {
		p.sessions = map[sessionKey]*Session{}
		p.answers = map[pcommon.SpanID][]answer{}
		p.taskIDs = map[pcommon.SpanID]string{}
	}

	for c := range call.All(td) {
		switch kind := c.Kind(); {
		case kind == attr.KindCall && mcp.IsQuestion(c.Method()):
			p.addAnswer(c)
		case kind == attr.KindRound || kind == attr.KindPoll:
			p.addInputResponses(c)
			if c.Outcome() == attr.TaskCreated {
				p.taskIDs[c.ParentSpanID()] = strings.Clone(mcp.TaskID(gjson.Get(c.Response(), "result")))
			}
		}
		p.sessionOf(c).learnClient(c)
	}
}

// learnClient takes the revision and capabilities from the first request that declares them.
// A probe does not count, since the client may have fallen back after it.
func (s *Session) learnClient(c call.Span) {
	if s.Capabilities != "" || c.Method() == mcp.Discover || c.Direction() != frame.ToServer {
		return
	}

	params := gjson.Get(c.Request(), "params")
	declared := cmp.Or(params.Get("_meta."+mcp.MetaClientCapabilities).Raw, params.Get("capabilities").Raw)
	if declared != "" {
		s.Capabilities = strings.Clone(declared)
		s.Revision = cmp.Or(c.ProtocolVersion(), mcp.Rev2511)
	}
}

// Add takes the spans that a filter has picked, and makes steps of them. It never fails.
func (p *Plan) Add(td ptrace.Traces) error {
	for c := range call.All(td) {
		if isResendable(c) {
			p.steps = append(p.steps, p.newStep(c))
		}
	}
	return nil
}

// isResendable leaves out the handshake, which the live client does itself, and subscriptions, which do not end.
func isResendable(c call.Span) bool {
	isClientsCall := c.IsCall() && c.Direction() == frame.ToServer
	return isClientsCall && !mcp.IsHandshake(c.Method()) && c.Method() != mcp.Listen
}

func (p *Plan) newStep(c call.Span) *step {
	return &step{
		id:           c.SpanID(),
		session:      p.sessionOf(c),
		start:        c.Start(),
		name:         c.Name(),
		file:         c.File(),
		lines:        c.Lines(),
		method:       c.Method(),
		tool:         c.Tool(),
		params:       client.OwnParams(jsonrpc.Parse(c.Request()).Params),
		requestIsCut: c.Request() == "",
		response:     strings.Clone(c.Response()),
		outcome:      c.Outcome(),
		errorType:    c.ErrorType(),
		httpStatus:   c.HTTPStatus(),
		isTask:       c.TaskDigest() != "",
	}
}

// Sessions puts the steps in order of time, and returns their sessions in that order.
func (p *Plan) Sessions() []*Session {
	slices.SortStableFunc(p.steps, func(a, b *step) int { return a.start.Compare(b.start) })
	p.steps = withoutRetriedRefusals(p.steps)

	var sessions []*Session
	for _, s := range p.steps {
		if len(s.session.steps) == 0 {
			sessions = append(sessions, s.session)
		}
		s.session.steps = append(s.session.steps, s)
	}
	return sessions
}

// requestKey is equal for steps that ask the same.
type requestKey struct {
	method string
	params uint64
	isCut  bool
}

func (s *step) requestKey() requestKey {
	params, _ := sjson.Delete(s.params, "_meta") // it fails only for an empty path
	return requestKey{method: s.method, params: jsonvalue.Hash(gjson.Parse(params)), isCut: s.requestIsCut}
}

// withoutRetriedRefusals drops each request that got a 401 or 403 and was sent again, so that it counts once.
func withoutRetriedRefusals(steps []*step) []*step {
	var kept []*step
	sentLater := map[requestKey]bool{}
	for _, s := range slices.Backward(steps) {
		key := s.requestKey()
		wasRetried := mcp.IsRefusal(s.httpStatus) && sentLater[key]
		if !wasRetried {
			kept = append(kept, s)
		}
		sentLater[key] = true
	}
	slices.Reverse(kept)
	return kept
}

// Unsafe names the operations that may change something. tools gives the live server's definitions,
// and is called only if a tool was.
func (p *Plan) Unsafe(tools func() map[string]gjson.Result) []string {
	var names []string
	for _, s := range p.steps {
		if !s.isReadOnly(tools) && !slices.Contains(names, s.name) {
			names = append(names, s.name)
		}
	}
	return names
}

func (s *step) isReadOnly(tools func() map[string]gjson.Result) bool {
	switch s.method {
	case mcp.CallTool:
		return tools()[s.tool].Get("annotations.readOnlyHint").Type == gjson.True
	case mcp.Ping, "logging/setLevel", "completion/complete",
		mcp.ListTools, "prompts/list", mcp.GetPrompt,
		"resources/list", "resources/templates/list", mcp.ReadResource, "resources/subscribe", "resources/unsubscribe",
		mcp.TaskGet, mcp.TaskResult, "tasks/list":
		return true
	default:
		return false
	}
}
