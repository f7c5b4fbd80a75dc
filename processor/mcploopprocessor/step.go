package mcploopprocessor

import (
	"cmp"
	"strings"

	"github.com/cespare/xxhash/v2"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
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
	lines                       finding.Lines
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

func (c toolCall) step(cfg *Config) (*step, quotes) {
	m := c.Attributes()
	s := &step{
		server: text.Name(spans.Str(c.resource, attr.ServiceName)), tool: text.Name(cmp.Or(c.str(attr.Tool), strings.TrimPrefix(c.Name(), attr.ExecuteTool+" "))),
		onWireAlone: c.onWireAlone(), span: c.SpanID(), parent: c.ParentSpanID(),
		id: digestIfAny(c.str(attr.ToolCallID)), response: digestIfAny(c.str(attr.ResponseID)), turn: c.turn(), session: digestOf(spans.Str(c.resource, attr.Session)),
		start: c.StartTimestamp(), end: c.EndTimestamp(), lines: finding.LinesOf(c.Span), tokens: spans.Int(m, attr.Tokens),
	}
	// mcp_auth says more about a refusal that comes again and again.
	s.exempt = cfg.exempts(s.server, s.tool) || !c.foreign() && mcp.IsRefusal(spans.Int(m, attr.HTTPStatus))

	var q quotes
	given, known := c.arguments()
	if s.role = roleOf(s.tool, given); known {
		s.arguments, q.arguments = readArguments(given, s.role), given
	} else {
		s.exact = digestIfAny(c.str(attr.RequestDigest))
	}
	if said, known := c.result(); known {
		s.result, q.result = readResult(said, c.failed() || c.str(attr.Outcome) == attr.Cancelled)
	}
	if s.failed && s.command && s.role == reading && exitsWithOne().MatchString(q.result[:min(len(q.result), maxBare)]) {
		s.bare = true // grep found nothing, whatever the shell's profile printed
	}
	switch c.str(attr.ErrorType) {
	case attr.UserRefused, attr.SiblingCancelled:
		s.role = noting // the call never ran
	case attr.NotPermitted:
		s.bare = true // the same words answer every command
	}
	if s.bytes = spans.Int(m, attr.RequestSize) + spans.Int(m, attr.ResponseSize); c.foreign() {
		s.bytes = int64(len(q.arguments) + len(q.result))
	}
	return s, q
}

func (c toolCall) failed() bool {
	return c.Status().Code() == ptrace.StatusCodeError || c.str(attr.ErrorType) != ""
}

// payload reads an attribute that other instrumentation may give as text or as a structure.
func (c toolCall) payload(key string) (string, bool) {
	if v, ok := c.Attributes().Get(key); ok {
		return v.AsString(), true
	}
	return "", false
}

func (c toolCall) arguments() (string, bool) {
	if given, ok := c.payload(attr.ToolArguments); ok {
		return given, true
	}
	return "{}", c.str(attr.Request) != "" // a whole request without arguments has none
}

func (c toolCall) result() (string, bool) {
	for _, key := range []string{attr.ToolResult, attr.ErrorText, attr.Response} {
		if said, ok := c.payload(key); ok {
			return said, true
		}
	}
	switch outcome := c.str(attr.Outcome); {
	case c.foreign() && c.failed():
		return cmp.Or(c.Status().Message(), c.exception(), c.str(attr.ErrorType)), true
	case outcome == attr.Cancelled:
		return "the call was cancelled", true
	}
	return "", false
}

func (c toolCall) exception() string {
	for _, event := range c.Events().All() {
		if message := spans.Str(event.Attributes(), attr.ExceptionMessage); message != "" {
			return message
		}
	}
	return ""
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
