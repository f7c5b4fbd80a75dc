package mcplinkprocessor

import (
	"cmp"

	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// fault is something wrong with a call, an operation or a question.
type fault struct {
	rule finding.Rule
	// predicate is the finding's sentence without its subject, as in "was retried with other arguments".
	predicate string
}

// report attaches a finding to the span on. Its sentence begins with the name of subject.
// Repeats of one sentence in a run are counted as one finding.
func (s *session) report(on, subject call.Span, lines call.Lines, f fault) *finding.Finding {
	name := cmp.Or(nameOf(subject), "the server")
	group := subject.RunID() + name + f.predicate
	found := s.tally.AddWithMessage(f.rule, group, subject.Tool(), lines, "", func() string {
		return name + " " + f.predicate
	})
	found.Attach(on.Span)
	return found
}

// reportOperation attaches a finding about a whole operation to its span.
func (s *session) reportOperation(op *operation, f fault) {
	s.report(op.span, op.span, op.lines(), f)
}

// nameOf names a call in a sentence. For a question, it names the call that asked it, or returns "".
func nameOf(c call.Span) string {
	if mcp.IsQuestion(c.Name()) {
		return c.QuestionFor()
	}
	return cmp.Or(c.Tool(), c.Name())
}
