package mcpcallprocessor

import (
	"cmp"
	"fmt"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
)

// message is a JSON-RPC message with the facts of the line that carried it.
type message struct {
	*jsonrpc.Message
	line     *jsonrpc.Line
	at       moment
	dir      frame.Direction
	size     int64
	refused  string
	exchange int64
}

// whole reports whether Raw is all of the message, and fit for later processors to parse.
func (m *message) whole() bool {
	return !m.Broken && m.line.Flaw != jsonrpc.Cut && m.line.Flaw != jsonrpc.TooDeep
}

// corrupt reports whether the fault was on the wire, rather than in the copy.
func (m *message) corrupt() bool { return m.line.Flaw >= jsonrpc.BadUTF8 }

// takeStdioLine analyses one line of stdin or stdout.
func (s *session) takeStdioLine(f *frame.Frame, at moment) {
	if strings.TrimSpace(f.Body) == "" && !f.Cut {
		return
	}
	line := jsonrpc.Read(f, s.config.MaxDepth)
	messages := credibleMessages(&line, f, at)
	if len(messages) == 0 {
		var piece bool
		if line, piece = s.joiners[f.Dir].Add(f.Body); len(line.Messages) == 0 {
			switch {
			case s.keyBlock.Holds(f.Body):
				s.reportNoise(f.Dir, secret.Mask, at)
			case piece:
				s.piece(f.Dir, f.Body, at)
			default:
				s.reportNoise(f.Dir, f.Body, at)
			}
			return
		}
		messages = credibleMessages(&line, f, at)
	}
	s.joiners[f.Dir].After(&line, f.Body)

	for i := range messages {
		m := &messages[i]
		s.settleSuspectReply(m)
		switch {
		case m.Kind == jsonrpc.Request:
			s.takeRequest(m)
		case m.Kind == jsonrpc.Notification:
			s.takeNotification(m)
		case len(messages) == 1 && (line.Flaw == jsonrpc.Noisy || line.Flaw == jsonrpc.Malformed || !m.Version.Exists() && m.whole()):
			s.suspectReply = m
		default:
			s.takeReply(m)
		}
	}
}

// credibleMessages lists the messages of a line that can be believed.
func credibleMessages(line *jsonrpc.Line, f *frame.Frame, at moment) []message {
	messages := make([]message, 0, len(line.Messages))
	for i := range line.Messages {
		m := message{Message: &line.Messages[i], line: line, at: at, dir: f.Dir, size: f.WireSize(), refused: f.Refused, exchange: f.Exchange}
		// A request amid a server's noise is most likely its log of what it received.
		if logged := line.Flaw == jsonrpc.Malformed || line.Flaw == jsonrpc.Noisy && line.Noise != bom; logged && f.Dir == frame.ToClient && m.Kind != jsonrpc.Response {
			continue
		}
		if m.at.index = i; len(line.Messages) > 1 && !f.Cut || line.Flaw == jsonrpc.Spread {
			m.size = int64(len(m.Raw))
		}
		messages = append(messages, m)
	}
	return messages
}

const bom = "\ufeff"

// settleSuspectReply decides what a spoiled reply was: a log of a reply before or after it, or the reply itself.
func (s *session) settleSuspectReply(next *message) {
	m := s.suspectReply
	if m == nil {
		return
	}
	s.suspectReply = nil
	repeated := next != nil && next.Kind == jsonrpc.Response && next.ID == m.ID && next.dir == m.dir
	if repeated || m.line.Flaw == jsonrpc.Noisy && m.ID != "" && s.client.calls.find(m.dir.Reverse(), m.ID, m.at.seq) == nil {
		s.reportNoise(m.dir, cmp.Or(m.line.Noise, m.Raw), m.at)
	} else {
		s.takeReply(m)
	}
}

func (s *session) noiseSpan(dir frame.Direction, body string, at moment) ptrace.Span {
	span := s.internalSpan(attr.KindNoise, at)
	span.Attributes().PutStr(attr.Direction, string(dir))
	span.Attributes().PutStr(attr.Line, text.Clip(body, text.ExcerptSource))
	return span
}

// piece reports a part of a message. It is payload, so only the sample quotes it.
func (s *session) piece(dir frame.Direction, body string, at moment) {
	s.attachToInternal(s.noiseSpan(dir, body, at), at, s.tally.Say(finding.Damaged, string(dir), "", at.lines(), body, func() string {
		return "the " + dir.Sender() + " wrote a line that is only a piece of a message"
	}))
}

func (s *session) reportNoise(dir frame.Direction, body string, at moment) {
	s.attachToInternal(s.noiseSpan(dir, body, at), at, s.tally.Say(finding.Noise, string(dir), "", at.lines(), body, func() string {
		if dir == frame.ToServer {
			return fmt.Sprintf("the client sent %s, which is not an MCP message", quote(body))
		}
		during := ""
		if c := cmp.Or(s.client.calls.onlyWorking(), front(&s.client.calls.watched)); c != nil && c.dir == frame.ToServer {
			during = " ahead of its reply to " + c.subjectWithID()
		}
		return fmt.Sprintf("the server wrote %s to stdout%s; some clients stop at a line that is not an MCP message, so log to stderr", quote(body), during)
	}))
}

func quote(noise string) string {
	if noise == bom {
		return "a byte order mark"
	}
	// Noise can hold payloads, so a message quotes only enough to find its source.
	if logged := strings.Index(noise, `"jsonrpc"`); logged >= 0 {
		noise = noise[:logged] + "…"
	}
	return `"` + text.Clip(text.Excerpt(noise), 60) + `"`
}

func spoiledBy(m *message) string {
	return "was spoiled by " + quote(m.line.Noise) + " on the same line, so the " + m.dir.Reverse().Sender() + " cannot parse it"
}

// flawFinding says what was wrong with the line that carried m. c is its call, if it has one.
func (s *session) flawFinding(m *message, c *callState) *finding.Finding {
	rule, sample, fault := finding.Damaged, "", ""
	switch m.line.Flaw {
	case jsonrpc.Sound:
		if m.Kind != jsonrpc.Response || m.Result.Exists() || m.Error.Exists() {
			return nil
		}
		fault = "has neither a result nor an error"
	case jsonrpc.Cut:
		rule, fault = ruleCut, "is "+text.Size(m.size)+"; it was forwarded whole, but only its two ends were recorded (see --max-frame-size)"
		if m.line.Noise != "" {
			rule, fault = finding.Noise, spoiledBy(m)
		} else if m.refused != "" {
			fault = "is " + text.Size(m.size) + ", and the collector refused it as " + text.Name(m.refused) + "; the shim's recording has it"
		}
	case jsonrpc.TooDeep:
		rule, fault = ruleTooDeep, fmt.Sprintf("nests deeper than %d levels; it was recorded, but its content was not analysed", s.config.MaxDepth)
	case jsonrpc.Noisy:
		rule, sample = finding.Noise, m.line.Noise
		fault = spoiledBy(m)
	case jsonrpc.BadUTF8:
		fault = "is not valid UTF-8"
	case jsonrpc.Glued:
		fault = "shares its line with another message; end each with a newline"
	case jsonrpc.Misencoded:
		fault = "is encoded twice, or as UTF-16, so the " + m.dir.Reverse().Sender() + " cannot parse it"
	case jsonrpc.Malformed:
		sample, fault = m.Raw, "is not valid JSON, so the "+m.dir.Reverse().Sender()+" cannot parse it"
	case jsonrpc.Spread:
		fault = "is spread over several lines; write each message on one"
	}

	what, tool, lines := "a reply from the "+m.dir.Sender(), "", m.at.lines()
	if c != nil {
		what, tool, lines.First = "the message "+c.subjectWithID(), c.tool(), c.at.line
		if m.Kind == jsonrpc.Response {
			what = "the reply to " + c.subjectWithID()
		}
	}
	group := fmt.Sprint(m.dir, m.line.Flaw, tool)
	f := *s.tally.Say(rule, group, tool, lines, sample, func() string { return what + " " + fault })
	return &f
}
