package mcplinkprocessor

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// shedWait is how soon a bare call must follow a round that asked for nothing, to count as its retry.
const shedWait = 10 * time.Second

// retry is what a call says about the round before it.
type retry struct {
	*message
	fingerprint fingerprint
	state       string
	answers     map[string]gjson.Result
	// answering says that inputResponses is there, even if empty.
	answering bool
}

func (r *retry) marked() bool { return r.state != "" || r.answering }

// fit is one way in which a call can continue a round.
type fit struct {
	confidence string
	// rule and fault say what is wrong with a retry that fits in this way.
	rule  finding.Rule
	fault string
	holds func(s *session, op *operation, r *retry) bool
}

// fits are tried in order, and the first that any open round meets decides.
var fits = []fit{
	{confidence: attr.Certain, holds: func(s *session, op *operation, r *retry) bool {
		return r.repeats(op) && r.state != "" && r.state == op.round.state && (r.inRun(op) || s.unique(r.state))
	}},
	{confidence: attr.Inferred, holds: func(_ *session, op *operation, r *retry) bool {
		return r.repeatsInRun(op) && r.state == "" && op.round.state == "" && r.answering && !op.round.byError && r.mayAnswer(op)
	}},
	{confidence: attr.Inferred, holds: func(_ *session, op *operation, r *retry) bool {
		return r.repeatsInRun(op) && !r.marked() && op.round.byError
	}},
	{confidence: attr.Weak, holds: func(_ *session, op *operation, r *retry) bool {
		return r.repeatsInRun(op) && !r.marked() && op.round.state == "" && len(op.round.keys) == 0 && r.start().Sub(op.round.end) <= shedWait
	}},
	{attr.Inferred, ruleArgumentsChanged, "was retried with other arguments than the server had asked about; send the same ones, or start a new call",
		func(s *session, op *operation, r *retry) bool {
			return r.state == op.round.state && s.unique(r.state)
		}},
	{attr.Inferred, ruleStateDropped, "was retried without the requestState that the server gave; echo it exactly",
		func(_ *session, op *operation, r *retry) bool {
			return r.repeatsInRun(op) && r.state == "" && op.round.state != "" && r.answering && r.mayAnswer(op)
		}},
	{attr.Inferred, ruleStateChanged, "was retried with another requestState than the server gave; echo it exactly",
		func(s *session, op *operation, r *retry) bool {
			return r.repeatsInRun(op) && op.round.state != "" && s.unexplained(op, r) && r.mayAnswer(op)
		}},
	{attr.Inferred, ruleStateInvented, "was retried with a requestState, though the server gave none; leave it out",
		func(s *session, op *operation, r *retry) bool {
			return r.repeatsInRun(op) && op.round.state == "" && !op.round.byError && s.unexplained(op, r) && r.mayAnswer(op)
		}},
}

func (r *retry) repeats(op *operation) bool { return r.fingerprint == op.round.fingerprint }

func (r *retry) inRun(op *operation) bool {
	return r.str(attr.RunID) == spans.Str(op.span.Attributes(), attr.RunID)
}

func (r *retry) repeatsInRun(op *operation) bool { return r.repeats(op) && r.inRun(op) }

// mayAnswer is false for a retry whose answers are all to other questions.
func (r *retry) mayAnswer(op *operation) bool {
	return len(r.answers) == 0 || len(r.missing(op)) < len(op.round.keys) || len(op.round.keys) == 0
}

func (r *retry) missing(op *operation) []string {
	return slices.DeleteFunc(slices.Clone(op.round.keys), func(key string) bool { return r.answers[key].Exists() })
}

// unique is false for a state that was given out twice. That is a constant, and names no round.
func (s *session) unique(state string) bool {
	times, _ := s.states.Peek(state)
	return times == 1
}

// unexplained is false for a state of another operation: one round can be retried twice.
func (s *session) unexplained(op *operation, r *retry) bool {
	return r.state != "" && (op.states[r.state] || !s.states.Contains(r.state))
}

// continued returns the operation that c is a retry in, or nil.
func (s *session) continued(c *message) *operation {
	mayBeMarked := strings.Contains(c.request, `"requestState"`) || strings.Contains(c.request, `"inputResponses"`)
	waiting := slices.DeleteFunc(slices.Clone(s.open), func(op *operation) bool {
		return op.round == nil || op.round.end.After(c.start()) || op.span.Name() != c.Name()
	})
	if len(waiting) == 0 && !mayBeMarked || c.request == "" {
		return nil
	}
	answers := c.params().Get("inputResponses")
	r := &retry{message: c, fingerprint: fingerprintOf(c.method, c.params()), state: stateOf(c.params()), answers: answers.Map(), answering: answers.IsObject()}

	for _, f := range fits {
		if found := slices.DeleteFunc(slices.Clone(waiting), func(op *operation) bool { return !f.holds(s, op, r) }); len(found) > 0 {
			op := choose(found, r)
			s.resume(op, r, f)
			return op
		}
	}
	if !r.marked() {
		return nil
	}
	// Its round came before the recording, went to another process, or was retried before.
	op := s.begin(c)
	op.doubt(c.Span, attr.NotSeen)
	return op
}

// choose picks among the rounds that fit, and marks them all if nothing tells them apart.
func choose(found []*operation, r *retry) *operation {
	for _, better := range []func(*operation) bool{r.inRun, func(op *operation) bool { return len(r.missing(op)) == 0 }} {
		if slices.ContainsFunc(found, better) {
			found = slices.DeleteFunc(found, func(op *operation) bool { return !better(op) })
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	for _, op := range found {
		op.round.tied = true
	}
	// Calls that were made together are answered in order. One that was made later is a restart, and replaces the rest.
	if last := found[len(found)-1]; last.span.StartTimestamp().AsTime().After(found[len(found)-2].round.end) {
		return last
	}
	return found[0]
}

// resume closes the round that r continues.
func (s *session) resume(op *operation, r *retry, f fit) {
	before, missing, confidence := op.round, r.missing(op), f.confidence
	if before.tied {
		confidence = attr.Ambiguous
	}
	op.doubt(r.Span, confidence)
	// Once every link is reported complete, it is no longer the user who is waited for.
	op.waits = append(op.waits, wait{before.end, r.start(), before.asksUser && len(op.questions) > 0})
	op.round = nil

	// A fault needs a sure link, and no round may have been lost in between.
	if !before.tied && !spans.Bool(r.Attributes(), attr.Partial) {
		lines := finding.Lines{First: before.line, Last: finding.LinesOf(r.Span).First}
		if f.fault != "" {
			s.report(r.Span, op.span, f.rule, lines, f.fault)
		}
		if len(missing) > 0 {
			s.report(r.Span, op.span, ruleAnswersMissing, lines, "was retried without an answer to "+text.Excerpt(strings.Join(missing, ", "))+", so the server has to ask again")
		}
	}
	s.answer(op, r.message, r.answers)
	outcome := attr.Unanswered
	if before.byError {
		outcome = attr.Unknown // what the user did with the link is off the wire
	}
	s.dropQuestions(op, r.start(), outcome)
}
