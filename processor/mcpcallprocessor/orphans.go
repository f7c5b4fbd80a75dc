package mcpcallprocessor

// An orphan is a reply that names no open request. That is its sender's fault only if the analysis
// has seen every frame. Otherwise the request may be among the missing ones, so the reply is kept
// as an early reply: given frame 3 (the reply) and then frame 2 (the request), the two still pair.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// The limits on the early replies of one session.
const (
	maxEarlyReplies   = 256
	maxEarlyReplySize = 64 << 10
)

func (s *session) takeOrphan(m *message) {
	span := s.internalSpan(attr.KindOrphan, m.at)
	span.Attributes().PutStr(attr.Direction, string(m.dir))
	putReply(span, m)

	sender := m.dir.Sender()
	knowsEveryRequest := !s.partial() && s.evicted == 0
	var f *finding.Finding
	switch {
	case m.ID == "" && m.Error.Exists():
		_, phrase := finding.SetRPCError(span, m.Error)
		f = s.tally.AddWithMessage(finding.CallError, sender, "", m.at.lines(), phrase, func() string {
			return fmt.Sprintf("the %s refused a message that it could not identify, with %s", sender, phrase)
		})
	case m.line.Flaw != jsonrpc.Sound:
		f = s.flawFinding(m, nil)
	case knowsEveryRequest:
		f = s.tally.AddWithMessage(ruleOrphan, sender, "", m.at.lines(), "", func() string {
			id := cmp.Or(text.Clip(string(m.ID), maxShownID), "null")
			return fmt.Sprintf("the %s answered id %s, which no open request has", sender, id)
		})
	default:
		s.keepEarlyReply(m)
		return
	}
	s.attachToInternal(span, m.at, f)
}

func (s *session) keepEarlyReply(m *message) {
	requestMayCome := s.seen.Missing() > 0
	fits := len(s.earlyReplies) < maxEarlyReplies && m.size <= maxEarlyReplySize
	if requestMayCome && fits {
		s.earlyReplies = append(s.earlyReplies, m)
	}
}

// claimEarlyReply pairs a request with a reply that overtook it on the way here.
func (s *session) claimEarlyReply(c *callState) {
	i := slices.IndexFunc(s.earlyReplies, func(m *message) bool {
		return m.ID == c.id && m.dir != c.dir && m.at.seq > c.at.seq
	})
	if i < 0 {
		return
	}
	m := s.earlyReplies[i]
	s.earlyReplies = slices.Delete(s.earlyReplies, i, i+1)
	s.answer(c, m)
}

// reportEarlyReplies stops waiting for requests that went to another collector before this one took over.
// The reply is all that a backend may see of such a call, so it gets a finding, which keeps its span.
func (s *session) reportEarlyReplies() {
	if !s.joinedLate() {
		return
	}
	for _, m := range s.earlyReplies {
		s.reportEarlyReply(m)
	}
	s.earlyReplies = nil
}

func (s *session) reportEarlyReply(m *message) {
	span := s.internalSpan(attr.KindOrphan, m.at)
	span.Attributes().PutStr(attr.RequestID, text.Name(m.ID.Text()))
	span.Attributes().PutStr(attr.Direction, string(m.dir))
	switch {
	case m.Error.Exists():
		finding.SetRPCError(span, m.Error)
	case mcp.IsToolError(m.Result):
		finding.SetToolError(span)
	}

	sender := m.dir.Sender()
	f := s.tally.AddWithMessage(finding.Partial, sender, "", m.at.lines(), "", func() string {
		return fmt.Sprintf("the %s answered a request that was sent before the analysis began", sender)
	})
	s.attachToInternal(span, m.at, f)
}
