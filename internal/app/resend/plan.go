package resend

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// Plan is the recorded operations to send again, and what the recorded client said and answered.
type Plan struct {
	sessions map[channel]*Session
	steps    []*step
	// answers holds those of each operation. The zero id has those that belong to none.
	answers map[pcommon.SpanID][]answer
	tasks   map[pcommon.SpanID]string
}

type channel struct {
	session string
	client  int64
}

// Session is one recorded client's dealings with the server. Each gets a live one of its own, since a server may keep state.
type Session struct {
	// Revision and Capabilities are the client's, or "".
	Revision, Capabilities string

	steps []*step
}

func (p *Plan) session(resource, m pcommon.Map) *Session {
	on := channel{spans.Str(resource, attr.Session), spans.Int(m, attr.Peer)}
	if p.sessions[on] == nil {
		p.sessions[on] = new(Session)
	}
	return p.sessions[on]
}

// step is one operation: a call with its rounds and polls.
type step struct {
	id                 pcommon.SpanID
	at                 time.Time
	file               string
	lines              finding.Lines
	name, tool         string
	method, params     string
	response           string
	outcome, cause     string
	session            *Session
	status             int64
	isTask, taskKilled bool
}

// answer is a client's, to a question with that key or method.
type answer struct {
	key, method, result string
}

// Observe takes the spans ahead of a filter.
func (p *Plan) Observe(td ptrace.Traces) {
	if p.answers == nil {
		p.answers, p.tasks, p.sessions = map[pcommon.SpanID][]answer{}, map[pcommon.SpanID]string{}, map[channel]*Session{}
	}
	for resource, span := range spans.All(td) {
		m := span.Attributes()
		method, request, parent := spans.Str(m, attr.Method), spans.Str(m, attr.Request), span.ParentSpanID()
		result := func() gjson.Result { return gjson.Get(spans.Str(m, attr.Response), "result") }
		switch kind := spans.Str(m, attr.Kind); {
		case kind == attr.KindCall && mcp.IsQuestion(method) && result().Exists():
			if confidence := spans.Str(m, attr.Confidence); confidence == "" || confidence == attr.Ambiguous || method == mcp.ListRoots {
				parent = pcommon.SpanID{}
			}
			p.answers[parent] = append(p.answers[parent], answer{"", method, strings.Clone(result().Raw)})
		case kind == attr.KindRound || kind == attr.KindPoll:
			for key, value := range gjson.Get(request, "params.inputResponses").All() {
				p.answers[parent] = append(p.answers[parent], answer{strings.Clone(key.Str), methodOf(value), strings.Clone(value.Raw)})
			}
			if spans.Str(m, attr.Outcome) == attr.TaskCreated {
				p.tasks[parent] = strings.Clone(mcp.TaskID(result()))
			}
		}
		if s := p.session(resource, m); s.Capabilities == "" && method != mcp.Discover && spans.Str(m, attr.Direction) == string(frame.ToServer) {
			params := gjson.Get(request, "params")
			if declared := cmp.Or(params.Get("_meta."+mcp.MetaClientCapabilities).Raw, params.Get("capabilities").Raw); declared != "" {
				s.Capabilities, s.Revision = strings.Clone(declared), cmp.Or(spans.Str(m, attr.ProtocolVersion), mcp.Rev2511)
			}
		}
	}
}

func methodOf(result gjson.Result) string {
	switch {
	case result.Get("action").Exists():
		return mcp.Elicit
	case result.Get("roots").Exists():
		return mcp.ListRoots
	default:
		return mcp.Sample
	}
}

// Add takes the spans after a filter.
func (p *Plan) Add(td ptrace.Traces) error {
	for resource, span := range spans.All(td) {
		m := span.Attributes()
		kind, method := spans.Str(m, attr.Kind), spans.Str(m, attr.Method)
		if kind != attr.KindCall && kind != attr.KindOperation || spans.Str(m, attr.Direction) != string(frame.ToServer) || mcp.IsHandshake(method) || method == mcp.Listen {
			continue
		}
		s := &step{
			id: span.SpanID(), at: span.StartTimestamp().AsTime(), file: spans.Str(resource, attr.File), lines: finding.LinesOf(span),
			name: span.Name(), tool: spans.Str(m, attr.Tool), method: method, response: strings.Clone(spans.Str(m, attr.Response)),
			outcome: spans.Str(m, attr.Outcome), status: spans.Int(m, attr.HTTPStatus), isTask: spans.Str(m, attr.TaskDigest) != "",
			cause: spans.Str(m, attr.ErrorType), session: p.session(resource, m),
		}
		s.taskKilled = s.isTask && s.outcome == attr.Cancelled
		if request := spans.Str(m, attr.Request); request == "" {
			s.params = secret.Mask // it was cut
		} else {
			s.params = client.OwnParams(jsonrpc.Parse(request).Params)
		}
		p.steps = append(p.steps, s)
	}
	return nil
}

// Settle puts the steps in order, and returns their sessions. A request that was turned away and sent again counts once.
func (p *Plan) Settle() (sessions []*Session) {
	slices.SortStableFunc(p.steps, func(a, b *step) int { return a.at.Compare(b.at) })
	type request struct {
		method string
		params uint64
	}
	later := map[request]bool{}
	for i, s := range slices.Backward(p.steps) {
		bare, _ := sjson.Delete(s.params, "_meta")
		r := request{s.method, jsonvalue.Hash(gjson.Parse(bare))}
		if mcp.IsRefusal(s.status) && later[r] {
			p.steps[i] = nil
		}
		later[r] = true
	}
	p.steps = slices.DeleteFunc(p.steps, func(s *step) bool { return s == nil })
	for _, s := range p.steps {
		if s.session.steps = append(s.session.steps, s); len(s.session.steps) == 1 {
			sessions = append(sessions, s.session)
		}
	}
	return sessions
}

// answerFor takes the recorded answer that fits a live question best, or returns "".
func (p *Plan) answerFor(operation pcommon.SpanID, q client.Question) string {
	for _, fits := range []func(answer) bool{
		func(a answer) bool { return a.method == q.Method && a.key == q.Key },
		func(a answer) bool { return a.method == q.Method },
	} {
		for _, owner := range []pcommon.SpanID{operation, {}} {
			if i := slices.IndexFunc(p.answers[owner], fits); i >= 0 {
				found := p.answers[owner][i]
				if q.Method != mcp.ListRoots {
					p.answers[owner] = slices.Delete(p.answers[owner], i, i+1)
				}
				return found.result
			}
		}
	}
	return ""
}
