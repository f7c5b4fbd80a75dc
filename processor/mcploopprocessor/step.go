package mcploopprocessor

import (
	"cmp"
	"strings"

	"github.com/cespare/xxhash/v2"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
)

// digest stands for a text. Zero stands for one that is not known.
type digest uint64

func digestOf(parts ...string) (d digest) {
	for _, part := range parts {
		d = d.then(digest(xxhash.Sum64String(part)))
	}
	return d
}

func (d digest) then(next digest) digest {
	d = (d ^ next) * 0x9e3779b97f4a7c15
	return d ^ d>>29
}

func digestIfAny(s string) digest {
	if s == "" {
		return 0
	}
	return digestOf(s)
}

// step is what is remembered of a call. Its size does not depend on the call's payloads.
type step struct {
	server, tool string
	role         role
	arguments
	result
	// exempt steps are never part of a loop, though they may end one.
	exempt, onWireAlone bool

	span, parent pcommon.SpanID
	// id is the model's id for the call, and response that of the model's answer which held it.
	id, response, turn, session digest
	start, end                  pcommon.Timestamp
	lines                       call.Lines
	bytes, tokens               int64

	// after is how far the agent had come once this step was done.
	after progress
	// delay is the time from the end of the previous step to the end of this one.
	delay pcommon.Timestamp
	// opensTurn says that a person had the word in that time.
	opensTurn bool
	// streak counts the same call and result in a row, up to this one.
	streak int
	// repeats says that it brought nothing new, and paced that it waited first.
	repeats, paced bool
	chain          *chain
	loop           *loop
}

// quotes are a call's payloads, for a finding to sample.
type quotes struct{ arguments, result string }

func stepOf(c call.Span, cfg *Config) (*step, quotes) {
	s := &step{
		server:      text.Name(c.Server()),
		tool:        text.Name(cmp.Or(c.Tool(), strings.TrimPrefix(c.Name(), attr.ExecuteTool+" "))),
		onWireAlone: onWireAlone(c),
		span:        c.SpanID(),
		parent:      c.ParentSpanID(),
		id:          digestIfAny(c.ToolCallID()),
		response:    digestIfAny(c.ResponseID()),
		turn:        turnKey(c),
		session:     digestOf(c.Session()),
		start:       c.StartTimestamp(),
		end:         c.EndTimestamp(),
		lines:       c.Lines(),
		bytes:       c.RequestSize() + c.ResponseSize(),
		tokens:      c.Tokens(),
	}
	// mcp_auth says more about a refusal that comes again and again.
	s.exempt = cfg.exempts(s.server, s.tool) || !c.IsForeign() && c.Refused()

	var q quotes
	q.arguments = s.takeArguments(c)
	q.result = s.takeResult(c)
	if c.IsForeign() {
		s.bytes = int64(len(q.arguments) + len(q.result))
	}
	return s, q
}

// takeArguments returns the text to quote.
func (s *step) takeArguments(c call.Span) string {
	given := "{}"
	if c.HasArguments() {
		given = c.Arguments()
	}
	s.role = roleOf(s.tool, given)

	// A whole request without arguments has none. Without the request, they are not known.
	if !c.HasArguments() && c.Request() == "" {
		s.exact = digestIfAny(c.RequestDigest())
		return ""
	}
	s.arguments = readArguments(given, s.role)
	return given
}

// takeResult returns the text to quote.
func (s *step) takeResult(c call.Span) (quote string) {
	answer, known := c.Answer()
	cancelled := c.Outcome() == attr.Cancelled
	switch {
	case known:
		s.result, quote = readResult(answer, c.Failed() || cancelled)
	case cancelled:
		s.result, quote = readResult("the call was cancelled", true)
	}

	failedSearch := s.failed && s.command && s.role == reading
	if failedSearch && exitsWithOne().MatchString(quote[:min(len(quote), maxBare)]) {
		s.bare = true // grep found nothing, whatever the shell's profile printed
	}
	switch c.ErrorType() {
	case attr.UserRefused, attr.SiblingCancelled:
		s.role = noting // the call never ran
	case attr.NotPermitted:
		s.bare = true // the same words answer every command
	}
	return quote
}

// isCopyOf reports whether both tell of one call: sent twice, or seen by its client and by its server.
func (s *step) isCopyOf(other *step) bool {
	nested := s.parent == other.span || other.parent == s.span
	return !s.span.IsEmpty() && (s.span == other.span || nested && s.tool == other.tool) || s.id == other.id && s.id != 0 && s.start < other.end
}

func (s *step) sameTool(other *step) bool { return s.tool == other.tool && s.server == other.server }

func (s *step) sameCall(other *step) bool {
	return s.exact == other.exact && s.exact != 0 && s.sameTool(other)
}

func (s *step) sameResult(other *step) bool {
	return s.said == other.said && s.said != 0 && s.failed == other.failed
}

func (s *step) same(other *step) bool { return s.sameResult(other) && s.sameCall(other) }
