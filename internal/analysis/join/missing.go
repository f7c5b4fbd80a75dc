package join

import (
	"fmt"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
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

// session is what a recording can vouch for.
type session struct {
	// names are its label and what transcripts call its server. serves holds its runs and conversations.
	names, serves map[string]bool
	from, to      pcommon.Timestamp
	// turn is the latest in which a transcript's call was found here.
	turn string
	// gaps says that frames are missing, so that absence proves nothing.
	gaps bool
}

func (j *Calls) observe(source spans.Source, span ptrace.Span) {
	if source.Session == "" {
		return
	}
	s, m := j.sessions[source.Session], span.Attributes()
	if s == nil {
		s = &session{names: map[string]bool{plain(source.Service): true}, serves: map[string]bool{}, from: span.StartTimestamp()}
		j.sessions[source.Session] = s
	}
	s.from, s.to = min(s.from, span.StartTimestamp()), max(s.to, span.EndTimestamp())
	s.serves[run.Of(m).ID], s.serves[spans.Str(m, attr.Conversation)] = true, true
	s.gaps = s.gaps || spans.Int(m, attr.LostFrames) > 0
}

// neverRan reports whether the host says that it held a call back.
func neverRan(m pcommon.Map) bool {
	return slices.Contains([]string{attr.NotPermitted, attr.SiblingCancelled}, spans.Str(m, attr.ErrorType))
}

// explain says why an MCP call of a transcript is not on the wire.
func (j *Calls) explain(span ptrace.Span, server string) {
	m := span.Attributes()
	failed := span.Status().Code() == ptrace.StatusCodeError
	mayBeRunning := spans.Str(m, attr.Outcome) == attr.Unanswered && !failed
	if neverRan(m) || mayBeRunning || spans.Str(m, attr.ErrorType) == attr.UserRefused {
		return
	}
	var recordedRun, watched bool
	for _, s := range j.sessions {
		if !s.serves[run.Of(m).ID] && !s.serves[spans.Str(m, attr.Conversation)] {
			continue
		}
		// A call that failed after the recording's end found its server gone.
		during := span.EndTimestamp() >= s.from && (span.StartTimestamp() <= s.to || failed) || s.turn == spans.Str(m, attr.Turn)
		recordedRun, watched = true, watched || s.names[plain(server)] && during && !s.gaps
	}
	tool, lines, transcript := spans.Str(m, attr.Tool), finding.LinesOf(span), spans.Str(m, attr.Transcript)
	j.tally.Scope = transcript
	switch {
	case watched:
		j.tally.Say(ruleUndelivered, transcript+server+tool, tool, lines, spans.Str(m, attr.ErrorText), func() string {
			return fmt.Sprintf("the model called %s, but the call never reached the recorded server %s", tool, server)
		}).Attach(span)
	case recordedRun:
		f := j.tally.Add(ruleUnrecorded, transcript+server, "", lines, "")
		f.Message = fmt.Sprintf("%s went to %s while it was not recorded, so only the transcript tells of that", text.Count(f.Count, "call"), server)
		f.Attach(span)
	}
}
