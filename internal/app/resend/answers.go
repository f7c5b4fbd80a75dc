package resend

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// noOperation owns the answers that are not known to belong to one operation. Any may use them.
var noOperation pcommon.SpanID

// answer is what the recorded client said to a question.
type answer struct {
	// key is the question's name among inputRequests, or "" for a request of the server's.
	key    string
	method string
	result string
}

// addAnswer takes the span of a request in which the server asked a question.
func (p *Plan) addAnswer(c call.Span) {
	result := gjson.Get(c.Response(), "result")
	if !result.Exists() {
		return
	}

	owner := c.ParentSpanID()
	isLinked := c.Confidence() != "" && c.Confidence() != attr.Ambiguous
	// Roots are the same whichever call they are asked for.
	if !isLinked || c.Method() == mcp.ListRoots {
		owner = noOperation
	}
	p.answers[owner] = append(p.answers[owner], answer{method: c.Method(), result: strings.Clone(result.Raw)})
}

// addInputResponses takes the span of a round or a poll, whose request may carry answers.
func (p *Plan) addInputResponses(c call.Span) {
	owner := c.ParentSpanID()
	for key, result := range gjson.Get(c.Request(), "params.inputResponses").All() {
		p.answers[owner] = append(p.answers[owner], answer{
			key:    strings.Clone(key.Str),
			method: methodAnsweredBy(result),
			result: strings.Clone(result.Raw),
		})
	}
}

// methodAnsweredBy tells the kind of a question from the shape of its answer.
func methodAnsweredBy(result gjson.Result) string {
	switch {
	case result.Get("action").Exists():
		return mcp.Elicit
	case result.Get("roots").Exists():
		return mcp.ListRoots
	default:
		return mcp.Sample
	}
}

// takeAnswer returns the recorded answer that fits a live question best, or "". One with the same key is
// better than one of only the same method, and after that one of the same operation is better.
// An answer is used once, but for roots.
func (p *Plan) takeAnswer(operation pcommon.SpanID, q client.Question) string {
	sameMethod := func(a answer) bool { return a.method == q.Method }
	sameKey := func(a answer) bool { return sameMethod(a) && a.key == q.Key }

	for _, fits := range []func(answer) bool{sameKey, sameMethod} {
		for _, owner := range []pcommon.SpanID{operation, noOperation} {
			i := slices.IndexFunc(p.answers[owner], fits)
			if i < 0 {
				continue
			}

			result := p.answers[owner][i].result
			if q.Method != mcp.ListRoots {
				p.answers[owner] = slices.Delete(p.answers[owner], i, i+1)
			}
			return result
		}
	}
	return ""
}
