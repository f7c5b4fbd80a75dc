package mcpcallprocessor

import (
	"cmp"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/seqset"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

const (
	// lastStderrLines is how much of a server's last words explains its exit.
	lastStderrLines = 20
)

// history outlives a session, so that what is sent again is still skipped.
type history struct {
	seen       seqset.Set // sequence numbers
	unreadable seqset.Set // line numbers
	// omitted counts the numbers that a filter accounted for.
	omitted int64
}

func (h *history) has(e *recording.Entry) bool {
	if e.IsFrame() {
		return h.seen.Covers(e.Frame.Seq, e.Frame.Last())
	}
	return !e.Abandoned && h.unreadable.Covers(e.Number, e.Number)
}

// moment is a message's place in the session.
type moment struct {
	seq, line int64
	// index tells apart the messages of one frame.
	index int
	time  time.Time
}

func (m moment) lines() finding.Lines { return finding.Lines{First: m.line, Last: m.line} }

// session is the analysis of one shim's frames.
type session struct {
	*shared
	*history
	source  spans.Source
	header  *frame.Header
	heardAt time.Time // by the wall clock
	// hasStartLine says that its frames came with its start line, and openedAt when the first did.
	hasStartLine bool
	openedAt     time.Time

	// reopened says that frames came after the session was closed, so its earlier calls are forgotten.
	reopened bool
	latest   moment
	// afterGap is the frame that follows the first gap.
	afterGap moment
	exit     *frame.Exit

	// client is the one whose frame is being read. Between frames it is own.
	client        *client
	defaultClient *client
	clients       clientTable
	// exchange is the one whose frame is being read.
	exchange      *exchange
	exchanges     map[int64]*exchange
	nextHungCheck time.Time

	earlyReplies []*message
	suspectReply *message
	joiners      map[frame.Direction]*jsonrpc.Joiner
	stderr       []string
	keyBlock     secret.KeyBlock
	tally        finding.Tally
	evicted      int64

	rootRefs    map[pcommon.TraceID]*rootRef
	nextRelease time.Time
}

func newSession(sh *shared, from *recording.Session, past *history) *session {
	header := from.Start.Header
	s := &session{
		shared:        sh,
		history:       past,
		source:        spans.Source{Service: text.Name(header.Label), Session: strings.Clone(from.ID), File: text.Clip(from.File, 4096)},
		header:        header,
		defaultClient: &client{run: run.OfSession(from.ID, header), name: text.Name(header.Client.Name), origin: header.Client.Started},
		exchanges:     map[int64]*exchange{},
		latest:        moment{time: from.Start.Time},
		joiners:       map[frame.Direction]*jsonrpc.Joiner{frame.ToServer: {}, frame.ToClient: {}},
		rootRefs:      map[pcommon.TraceID]*rootRef{},
	}
	if s.client, s.tally.Scope = s.defaultClient, s.source.Session; s.client.origin.IsZero() && header.Target != "" {
		s.client.origin = from.Start.Time
	}
	return s
}

// partial reports whether frames are missing from what the analysis has seen.
func (s *session) partial() bool { return s.reopened || s.seen.Missing() > 0 }

// joinedLate reports whether the session has a start that did not come here.
func (s *session) joinedLate() bool { return s.hasStartLine && !s.seen.Covers(1, 1) }

func (s *session) take(e *recording.Entry) {
	if e.Abandoned || s.has(e) {
		return
	}
	if !e.IsFrame() {
		s.unreadableLine(e)
		return
	}
	f := &e.Frame
	at, known := moment{seq: f.Last(), line: e.Number, time: f.Time}, s.seen.Len()
	if s.seen.AddRange(f.Seq, at.seq); f.Kind == frame.Omitted {
		s.omitted += s.seen.Len() - known
	}
	if at.seq > s.latest.seq {
		if f.Seq > s.latest.seq+1 && s.afterGap.seq == 0 {
			s.afterGap = at
		}
		s.latest = at
	}

	// This comes first, so that the verdict does not depend on when the last tick fell.
	if s.suspectReply != nil && at.time.Sub(s.suspectReply.at.time) >= suspectWait {
		s.settleSuspectReply(nil)
	}
	// With many clients, looking at each for every frame would cost too much.
	if len(s.clients.busy) < 16 || !at.time.Before(s.nextHungCheck) {
		s.eachBusyClient(func() { s.reportHungCalls(at) })
		s.nextHungCheck = at.time.Add(100 * time.Millisecond)
	}

	switch kind := f.Kind; {
	case f.Exchange != 0:
		s.takeHTTPFrame(e, at)
	case kind == frame.Message:
		s.takeStdioLine(f, at)
	case kind == frame.Stderr:
		s.stderrLine(f, at)
	case kind == frame.Start:
		s.internalSpan(attr.KindStart, at).Attributes().PutStr(attr.Line, cmp.Or(s.header.Target, strings.Join(s.header.Command, " ")))
	case kind == frame.End:
		s.exit = f.Exit
	default:
		s.internalSpan(attr.KindTick, at)
	}
	s.releasePastRoots()
}

func (s *session) stderrLine(f *frame.Frame, at moment) {
	line := text.Clip(f.Body, text.ExcerptSource)
	if s.keyBlock.Holds(line) { // no later stage could tell
		line = secret.Mask
	}
	span := s.internalSpan(attr.KindStderr, at)
	span.Attributes().PutStr(attr.Line, line)
	if strings.TrimSpace(line) == "" {
		return
	}
	s.stderr = append(s.stderr[max(0, len(s.stderr)+1-lastStderrLines):], line)
	// With several calls open, nothing says which one the line is about.
	if c := s.client.calls.onlyWorking(); c != nil {
		c.addEvent(event{name: attr.StderrEvent, time: at.time, text: line})
	}
}

func (s *session) unreadableLine(e *recording.Entry) {
	s.unreadable.Add(e.Number)
	at := moment{seq: e.Number, line: e.Number, time: s.latest.time}
	s.attachToInternal(s.internalSpan(attr.KindUnreadable, at), at, s.tally.Unreadable(s.unreadable.Len(), at.lines(), e.Unreadable))
}
