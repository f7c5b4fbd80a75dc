package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/base/seqset"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// View is what a row stands for.
type View int

// The views.
const (
	Operations View = iota
	Frames
	Elicitations
)

// Options choose what a timeline holds.
type Options struct {
	View View
	// Payloads adds the messages, and Answers what users typed to the ledger.
	Payloads, Answers bool
	// Steps gives each operation a row for each of its parts.
	Steps bool
	// Scrubber is nil to show payloads as they are.
	Scrubber *redact.Scrubber
	// Live has rows taken as they come, so news about an open call gets a row of its own.
	Live bool
	// Narrowed says that the input holds frames of other runs too, or those that a filter leaves out.
	Narrowed bool
}

// Timeline collects rows. It is not safe for concurrent use.
type Timeline struct {
	options  Options
	rows     []*Row
	sessions map[string]*session
	// latest is the row that has the last word on each finding.
	latest map[string]*Row
	seen   map[string]*seqset.Set
}

// dialogue is how far one client has come with a server.
type dialogue struct {
	phase string
	// declared is what each side said last, since a modern client repeats it on every request.
	declared map[string]string
}

type session struct {
	dialogues map[int64]*dialogue
	// below holds what the parts of an operation hand up to it, by its span.
	below     map[pcommon.SpanID]*parts
	frames    map[int64]*Row
	lastFrame time.Time
}

type parts struct {
	findings  []finding.Finding
	exchanges []Exchange
	steps     []*Row
}

// New returns an empty Timeline.
func New(options Options) *Timeline {
	return &Timeline{options: options, sessions: map[string]*session{}, latest: map[string]*Row{}, seen: map[string]*seqset.Set{}}
}

func (t *Timeline) session(id string) *session {
	s := t.sessions[id]
	if s == nil {
		s = &session{dialogues: map[int64]*dialogue{}, below: map[pcommon.SpanID]*parts{}, frames: map[int64]*Row{}}
		t.sessions[id] = s
	}
	return s
}

// AddSpans takes a batch from the analysis.
func (t *Timeline) AddSpans(td ptrace.Traces) {
	for resource, span := range spans.All(td) {
		m := span.Attributes()
		if spans.Str(m, attr.Kind) == attr.KindRoot || spans.Str(m, attr.RunID) == "" {
			continue
		}
		t.options.Scrubber.NoteSecretFields(spans.Strings(m, attr.ElicitationSecrets))
		s := t.session(spans.Str(resource, attr.Session))
		if t.options.View == Frames && !isTranscribed(m) {
			t.annotate(s, resource, span)
		} else {
			t.addSpan(s, resource, span)
		}
	}
}

// isTranscribed reports whether a span was made from a transcript, rather than from frames.
func isTranscribed(m pcommon.Map) bool {
	return spans.Str(m, attr.Transcript) != "" && spans.Str(m, attr.Direction) == ""
}

// give puts findings on a row. An earlier row keeps a finding that has grown since, but not one that was replaced.
func (t *Timeline) give(row *Row, findings []finding.Finding) {
	for _, f := range findings {
		if earlier := t.latest[f.ID]; earlier != nil {
			earlier.Findings = slices.DeleteFunc(earlier.Findings, func(old finding.Finding) bool {
				return old.ID == f.ID && (old.Rule != f.Rule || earlier == row)
			})
		}
		row.Findings, t.latest[f.ID] = append(row.Findings, f), row
	}
}

// Take returns the rows so far, in order of time, and forgets them.
func (t *Timeline) Take() []*Row {
	rows := t.rows
	t.rows = nil
	clear(t.latest)
	if t.options.View == Frames {
		selectWholeExchanges(rows)
	}
	if t.options.View == Frames && t.options.Narrowed {
		rows = t.setAside(rows)
	}
	slices.SortStableFunc(rows, func(a, b *Row) int {
		return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.Session, b.Session), cmp.Compare(a.First, b.First))
	})
	for _, row := range rows {
		t.session(row.Session).dialogue(row.Client).place(row)
		t.scrub(row)
	}
	for _, row := range rows {
		if s := t.session(row.Session); s.frames[row.First] == row {
			delete(s.frames, row.First)
		}
		if row.Kind == attr.KindEnd {
			delete(t.sessions, row.Session)
		}
	}
	return rows
}

// maxUndecided bounds the live frames that wait to be picked.
const maxUndecided = 10_000

// setAside returns the frames that are picked. When live, the rest may be once their calls end.
func (t *Timeline) setAside(rows []*Row) (picked []*Row) {
	for _, row := range rows {
		if row.selected || row.transcribed {
			picked = append(picked, row)
		} else if t.options.Live {
			t.rows = append(t.rows, row)
		}
	}
	for ; len(t.rows) > maxUndecided; t.rows = t.rows[1:] {
		delete(t.session(t.rows[0].Session).frames, t.rows[0].First)
	}
	return picked
}

func (s *session) dialogue(client int64) *dialogue {
	if s.dialogues[client] == nil {
		s.dialogues[client] = &dialogue{phase: phaseConnect, declared: map[string]string{}}
	}
	return s.dialogues[client]
}

// place gives a row its phase, and drops the declarations that say nothing new.
func (s *dialogue) place(row *Row) {
	switch {
	case row.transcribed:
		return
	case row.Kind == attr.KindEnd:
		s.phase = phaseClose
	case row.method == mcp.Initialize || row.method == mcp.Initialized:
		s.phase = phaseInitialize
	case row.method == mcp.Discover:
		s.phase = phaseDiscover
	case row.method != "" && row.ID != "" || row.Elicitation != nil:
		s.phase = phaseOperate
	}
	row.Phase = s.phase
	row.Declared = slices.DeleteFunc(row.Declared, func(d Declaration) bool {
		// Only a handshake says what a server can do; later results just repeat its name.
		repeats := s.declared[d.Side] == d.String() || d.Side == serverSide && d.Capabilities == nil && s.declared[d.Side] != ""
		if !repeats {
			s.declared[d.Side] = d.String()
		}
		return repeats
	})
}
