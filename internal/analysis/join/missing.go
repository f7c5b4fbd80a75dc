package join

// A transcript may have an MCP call that the wire lacks. If a recording of its server covers that
// time, and has no gaps, then the call was lost on its way: call.undelivered. If the run was
// recorded but that server, or that time, was not, the capture is incomplete: capture.unrecorded.
// If nothing of the run was recorded, there is nothing to say.

import (
	"fmt"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

var (
	ruleUndelivered = finding.Define(finding.Rule{
		ID:       "call.undelivered",
		Severity: finding.Warn,
		Doc:      "The model made an MCP call that never reached the server, which was being recorded.",
	})
	ruleUnrecorded = finding.Define(finding.Rule{
		ID:         "capture.unrecorded",
		Severity:   finding.Info,
		Incomplete: "a server was not recorded",
		Doc:        "A transcript has calls to a server that was not being recorded.",
	})
)

// session is what one recording covers.
type session struct {
	// serverNames are its label and what transcripts call its server, as normalName has them.
	serverNames map[string]bool
	// served holds the ids of its runs and of its conversations.
	served     map[string]bool
	start, end pcommon.Timestamp
	// latestTurn is that of the latest call of a transcript that was found here.
	latestTurn string
	// hasGaps says that frames are missing, so that absence proves nothing.
	hasGaps bool
}

// noteSession widens what the session of a span from the wire is known to cover.
func (j *Calls) noteSession(c call.Span) {
	id := c.Session()
	if id == "" {
		return
	}
	s := j.sessions[id]
	if s == nil {
		s = &session{
			serverNames: map[string]bool{normalName(c.Server()): true},
			served:      map[string]bool{},
			start:       c.StartTimestamp(),
		}
		j.sessions[id] = s
	}

	s.start = min(s.start, c.StartTimestamp())
	s.end = max(s.end, c.EndTimestamp())
	s.served[c.RunID()] = true
	s.served[c.Conversation()] = true
	if c.LostFrames() > 0 {
		s.hasGaps = true
	}
}

// noteMatch learns from a transcript's call that was found in the session.
func (s *session) noteMatch(c call.Span) {
	s.serverNames[normalName(c.Server())] = true
	s.served[c.Conversation()] = true
	s.latestTurn = c.Turn()
}

func (s *session) servesRunOf(c call.Span) bool {
	return s.served[c.RunID()] || s.served[c.Conversation()]
}

// wouldHaveRecorded reports whether a call of its run would be in the session, had it been delivered.
func (s *session) wouldHaveRecorded(c call.Span) bool {
	if s.hasGaps || !s.serverNames[normalName(c.Server())] {
		return false
	}
	// A call that failed after the recording's end found its server gone.
	inTime := c.EndTimestamp() >= s.start && (c.StartTimestamp() <= s.end || c.Failed())
	return inTime || c.Turn() == s.latestTurn
}

// explainAbsence attaches to an MCP call of a transcript the reason why it is not on the wire.
func (j *Calls) explainAbsence(c call.Span) {
	mayAwaitApproval := c.Unanswered() && !c.Failed()
	if mayAwaitApproval || c.ErrorType() == attr.UserRefused {
		return
	}

	runRecorded := false
	for _, s := range j.sessions {
		if !s.servesRunOf(c) {
			continue
		}
		if s.wouldHaveRecorded(c) {
			j.reportUndelivered(c)
			return
		}
		runRecorded = true
	}
	if runRecorded {
		j.reportUnrecorded(c)
	}
}

func (j *Calls) reportUndelivered(c call.Span) {
	j.tally.Scope = c.Transcript()
	group := c.Transcript() + c.Server() + c.Tool()
	j.tally.AddWithMessage(ruleUndelivered, group, c.Tool(), c.Lines(), c.ErrorText(), func() string {
		return fmt.Sprintf("the model called %s, but the call never reached the recorded server %s", c.Tool(), c.Server())
	}).Attach(c.Span)
}

func (j *Calls) reportUnrecorded(c call.Span) {
	j.tally.Scope = c.Transcript()
	f := j.tally.Add(ruleUnrecorded, c.Transcript()+c.Server(), "", c.Lines(), "")
	f.Message = fmt.Sprintf("%s went to %s while it was not recorded, so only the transcript tells of that",
		text.Count(f.Count, "call"), c.Server())
	f.Attach(c.Span)
}
