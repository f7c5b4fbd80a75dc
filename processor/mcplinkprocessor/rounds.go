package mcplinkprocessor

import (
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// round is a reply that wants the request sent again.
type round struct {
	fingerprint fingerprint
	// state is the digest of the requestState, and "" without one.
	state string
	keys  []string
	// byError says that the reply was error -32042, whose retry carries no mark.
	byError      bool
	errorMessage string

	end      time.Time
	line     int64
	asksUser bool
	// tied says that a retry fitted this round and another equally well.
	tied bool
}

// readRound returns nil for a call that ended for good.
func readRound(c *message) *round {
	r := &round{end: c.end(), line: finding.LinesOf(c.Span).Last}
	switch {
	case c.request == "":
		return nil
	case c.str(attr.StatusCode) == mcp.CodeElicitationRequired && c.rpcError().Get("data.elicitations").IsArray():
		r.byError, r.errorMessage = true, c.Status().Message()
	case strings.Contains(c.response, attr.InputRequired) && c.result().Get("resultType").Str == attr.InputRequired:
		r.state = stateOf(c.result())
	// Some SDK releases call a round with only a state complete.
	case strings.Contains(c.response, `"requestState"`) && stateOf(c.result()) != "" && c.result().Get("content.#").Int() == 0:
		r.state = stateOf(c.result())
	default:
		return nil
	}
	r.fingerprint = fingerprintOf(c.method, c.params())
	return r
}

func stateOf(object gjson.Result) string {
	if state := object.Get("requestState"); state.Type != gjson.Null {
		return ids.Short(state.String())
	}
	return ""
}

// fingerprint is equal for a request and its retry. Nothing else on the wire ties them together.
type fingerprint struct {
	method string
	// arguments is the key of the arguments, and otherParams a hash of the rest, such as the tool's name.
	arguments, otherParams uint64
}

func fingerprintOf(method string, params gjson.Result) fingerprint {
	f := fingerprint{method: method, arguments: call.ArgumentsKey("")}
	for key, value := range params.All() {
		if value.Type == gjson.Null {
			continue
		}
		switch key.Str {
		case "_meta", "inputResponses", "requestState":
			// A retry adds or changes these.
		case "arguments":
			f.arguments = call.ArgumentsKey(value.Raw)
		default:
			// A sum does not depend on the order of the members.
			f.otherParams += xxhash.Sum64String(key.Str) ^ jsonvalue.Hash(value)
		}
	}
	return f
}

// await opens the questions of a round, and leaves the operation waiting for the retry.
func (s *session) await(op *operation, c *message, r *round) {
	op.round, op.modes = r, s.modesFor(c)
	if r.state != "" {
		times, _ := s.states.Get(r.state)
		s.states.Add(r.state, times+1)
		op.states[r.state] = true
	}
	if r.byError {
		for params := range c.rpcError().Get("data.elicitations").Values() {
			s.ask(op, c, "", mcp.Elicit, params, byError)
		}
	} else {
		c.Attributes().PutStr(attr.Outcome, attr.InputRequired)
		c.Attributes().Remove(attr.ToolResult)
		for key, request := range c.result().Get("inputRequests").All() {
			s.ask(op, c, key.Str, request.Get("method").Str, request.Get("params"), byRound)
		}
	}
	for _, q := range op.questions {
		if r.asksUser = r.asksUser || q.method == mcp.Elicit; !r.byError {
			r.keys = append(r.keys, q.key)
		}
	}
}

func (s *session) concludeAbandoned(op *operation, span ptrace.Span) {
	span.Attributes().PutStr(attr.Outcome, attr.Abandoned)
	predicate := "asked for input, and the client never sent the call again"
	if op.round.byError {
		// All that the agent got was the error.
		span.Attributes().PutStr(attr.Outcome, attr.Error)
		span.Attributes().PutStr(attr.StatusCode, mcp.CodeElicitationRequired)
		spans.Fail(span, mcp.CodeElicitationRequired, op.round.errorMessage)
		predicate = "asked the user to open a link, and the client never sent the call again"
	} else if len(op.round.keys) == 0 {
		predicate = "asked to be called again, and was not"
	}
	if op.round.tied {
		span.Attributes().PutStr(attr.Confidence, attr.Ambiguous)
		predicate += "; this may be true of an equal call instead"
	}
	if !op.partial {
		s.report(span, span, ruleAbandoned, op.lines(), predicate)
	}
}
