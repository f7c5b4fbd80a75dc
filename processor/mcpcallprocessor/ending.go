package mcpcallprocessor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// close ends every open call, and then the session.
func (s *session) close(ending string) {
	s.settleSuspectReply(nil)
	s.reportEarlyReplies()
	if s.exit != nil {
		ending = attr.Exited
	}
	explained := false
	s.eachBusyClient(func() {
		for c := front(&s.client.calls.open); c != nil; c = front(&s.client.calls.open) {
			explained = s.endOpenCall(c, ending) || explained
			s.flushIfFull()
		}
	})

	span := s.internalSpan(attr.KindEnd, s.latest)
	span.Attributes().PutStr(attr.Ending, ending)
	span.Attributes().PutInt(attr.Frames, s.seen.Len()-s.omitted)
	span.Attributes().PutInt(attr.LostFrames, s.seen.Missing())
	if s.exit != nil && s.header.Target != "" {
		span.Attributes().PutStr(attr.Line, "the shim stopped")
	} else if s.exit != nil {
		span.Attributes().PutStr(attr.Line, closing(s.exit))
	}
	say := func(rule finding.Rule, lines finding.Lines, message string) {
		s.attachToInternal(span, s.latest, rule.Once(s.source.Session+rule.ID, "", lines, message))
	}
	switch {
	case s.serverExited() && crashed(s.exit) && !explained:
		say(ruleServerExit, s.latest.lines(), s.exitStory())
		spans.Fail(span, attr.ServerExit, s.exitStory())
	case ending == attr.Abandoned && s.header.Recorder == "": // other recorders write no end
		say(ruleNoEnd, s.latest.lines(), "the recording stops without an end: the shim was killed, or the file was cut")
	case ending == attr.Displaced:
		say(finding.Evicted, s.latest.lines(), "the collector holds too many sessions, and gave this one up; raise max_sessions")
	}
	s.reportGaps(say)
	s.releaseAllRoots()
}

// endOpenCall reports whether the call's span tells how the server exited.
func (s *session) endOpenCall(c *callState, ending string) bool {
	switch {
	case ending == attr.Displaced:
		s.finish(c, s.latest, attr.Evicted)
	case !s.sawAllSince(c):
		s.finish(c, s.latest, attr.Unknown)
	case ending == attr.Interrupted || ending == attr.Expired:
		// The session may well go on, here or at another collector.
		s.finish(c, s.latest, attr.Pending).Attributes().PutBool(attr.Partial, true)
	case c.method == mcp.Listen:
		s.finish(c, s.latest, attr.OK)
	case c.method == mcp.Discover && (!s.serverExited() || !crashed(s.exit)):
		s.withdrawHung(c, s.finish(c, s.latest, attr.Cancelled), s.latest, "was not answered, as is usual for a server of an earlier revision")
	case s.serverExited() && c.dir == frame.ToServer && (crashed(s.exit) || !askedToStop(s.exit)):
		s.failByExit(c, s.finish(c, s.latest, attr.Error))
		return true
	default:
		s.giveUpOn(c, s.latest, s.unansweredStory(c))
	}
	return false
}

// serverExited is false over HTTP, where the end is only the shim's.
func (s *session) serverExited() bool { return s.exit != nil && s.header.Target == "" }

func (s *session) failByExit(c *callState, span ptrace.Span) {
	story := s.exitStory()
	spans.Fail(span, attr.ServerExit, story)
	finding.FailedCall{Tally: &s.tally, Span: span, Lines: finding.Lines{First: c.at.line, Last: s.latest.line}}.Report("because", story)
	if c.hung {
		waitFinding(ruleHung, c, s.latest, "had no answer for "+c.elapsed(s.latest)+", and then the server exited").Attach(span)
	}
}

func (s *session) unansweredStory(c *callState) string {
	story := "was never answered by the " + c.dir.Reverse().Sender() + "; "
	if c.blockedBy > 0 {
		story = "was still waiting for the client to answer its question; "
	}
	switch {
	case s.exit == nil:
		story = "has no answer in the recording, which stops"
	case !s.serverExited():
		story += "the shim stopped"
	case s.exit.InputClosed:
		story += "the client closed the connection"
	case s.exit.Received != "":
		story += "it was stopped with " + text.Name(s.exit.Received)
	default:
		story += "the session ended"
	}
	return story + " " + c.elapsed(s.latest) + " after the request"
}

// askedToStop counts a server that died of a polite signal too: hosts send those to it directly.
func askedToStop(e *frame.Exit) bool {
	return e.InputClosed || e.Received != "" || slices.Contains([]string{"SIGTERM", "SIGINT", "SIGHUP"}, e.Signal)
}

// crashed reports a failure that the client did not bring about.
func crashed(e *frame.Exit) bool {
	switch {
	case slices.Contains([]string{"SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE"}, e.Signal):
		return true
	case e.Code == 0 || e.Received != "":
		return false
	case e.Signal == "SIGKILL" || e.Signal == "SIGPIPE":
		return !e.InputClosed
	default:
		// A launcher reports its child's SIGHUP, SIGINT or SIGTERM as 128 plus the number.
		return !slices.Contains([]int{129, 130, 143}, e.Code)
	}
}

func (s *session) exitStory() string {
	if s.exit.Error != "" {
		return text.Excerpt(s.exit.Error)
	}
	if len(s.stderr) == 0 {
		return exitStatus(s.exit)
	}
	return exitStatus(s.exit) + `; stderr: "` + text.Excerpt(finding.CauseInStderr(s.stderr)) + `"`
}

func exitStatus(e *frame.Exit) string {
	if e.Signal != "" {
		return "the server was killed by " + text.Name(e.Signal)
	}
	return fmt.Sprintf("the server exited with status %d", e.Code)
}

// closing tells how a session was closed, in the order that it happened.
func closing(e *frame.Exit) string {
	var steps []string
	if e.InputClosed {
		steps = append(steps, "the client closed stdin")
	}
	if e.Received != "" {
		steps = append(steps, "the client sent "+text.Name(e.Received))
	}
	return strings.Join(append(steps, cmp.Or(text.Excerpt(e.Error), exitStatus(e))), "; ")
}

func (s *session) reportGaps(say func(finding.Rule, finding.Lines, string)) {
	gaps, lost := s.seen.Gaps(), s.seen.Missing()
	if len(gaps) > 0 && gaps[0].First == 1 {
		say(finding.Partial, s.afterGap.lines(), "the first "+text.Count(gaps[0].Last, "frame")+" of the session did not reach this analysis")
		gaps, lost = gaps[1:], lost-gaps[0].Last
	}
	if len(gaps) > 0 {
		say(ruleGap, s.afterGap.lines(), fmt.Sprintf("the recording lacks %s, from number %d on; calls open across a gap are not judged", text.Count(lost, "frame"), gaps[0].First))
	}
}
