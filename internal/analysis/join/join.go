// Package join puts a run's calls from the wire in their places in its transcript, so that each counts once.
package join

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// Calls takes all spans of the wire, and then those of transcripts. It holds the tool calls in between.
type Calls struct {
	held []*wireCall
	// waiting finds a call by the model's id for it or, where the host sent none, by what it asked.
	waiting  map[string][]*wireCall
	sessions map[string]*session
	// conversations are in the order in which they were first named.
	conversations []string
	// named are the runs that the user named, by conversation.
	named map[string]run.Key
	tally finding.Tally
}

type wireCall struct {
	span   ptrace.Span
	source spans.Source
	placed bool
}

// New returns an empty Calls.
func New() *Calls {
	return &Calls{waiting: map[string][]*wireCall{}, sessions: map[string]*session{}, named: map[string]run.Key{}}
}

// Wire takes out of td the calls that a transcript may have too.
func (j *Calls) Wire(td ptrace.Traces) {
	spans.RemoveIf(td, func(resource pcommon.Map, span ptrace.Span) bool {
		m, source := span.Attributes(), spans.SourceOf(resource)
		j.observe(source, span)
		conversation, id := spans.Str(m, attr.Conversation), spans.Str(m, attr.ToolCallID)
		if conversation != "" && !slices.Contains(j.conversations, conversation) {
			j.conversations = append(j.conversations, conversation)
			if key := run.Of(m); key.Source == run.Named {
				j.named[conversation] = key
			}
		}
		if !run.IsToolCall(span) || conversation+id == "" {
			return false
		}
		if id == "" {
			id = whatItAsked(m)
		}
		c := &wireCall{span: ptrace.NewSpan(), source: source}
		span.MoveTo(c.span)
		j.held, j.waiting[id] = append(j.held, c), append(j.waiting[id], c)
		return true
	})
}

func whatItAsked(m pcommon.Map) string {
	arguments := strconv.FormatUint(call.ArgumentsKey(spans.Str(m, attr.ToolArguments)), 16)
	return ids.Short(spans.Str(m, attr.Conversation), plain(spans.Str(m, attr.Tool)), arguments)
}

// plain undoes what hosts do to a name to make it fit a model's API.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, name)
}

// Conversations are the ids that hosts gave on the wire.
func (j *Calls) Conversations() []string { return j.conversations }

// Unplaced yields the model's id for each call that no transcript has had so far, and when it was made.
func (j *Calls) Unplaced(yield func(id string, at time.Time) bool) {
	for _, c := range j.held {
		if id := spans.Str(c.span.Attributes(), attr.ToolCallID); !c.placed && id != "" && !yield(id, c.span.StartTimestamp().AsTime()) {
			return
		}
	}
}

// Transcript returns td with the wire's span in place of each call that both have.
func (j *Calls) Transcript(td ptrace.Traces) ptrace.Traces {
	out := spans.NewBatch()
	for resource, span := range spans.All(td) {
		m, source := span.Attributes(), spans.SourceOf(resource)
		if key, ok := j.named[spans.Str(m, attr.Conversation)]; ok {
			key.Put(m)
		}
		if run.IsToolCall(span) && spans.Str(m, attr.Method) != "" {
			if c := j.find(m); c != nil {
				j.place(c, span, source.Service)
				span, source = c.span, c.source
			} else {
				j.explain(span, source.Service)
			}
		}
		span.MoveTo(out.Add(source))
	}
	return out.Take()
}

func (j *Calls) find(m pcommon.Map) *wireCall {
	for _, id := range []string{spans.Str(m, attr.ToolCallID), whatItAsked(m)} {
		if calls := j.waiting[id]; len(calls) > 0 && !neverRan(m) {
			j.waiting[id] = calls[1:]
			return calls[0]
		}
	}
	return nil
}

// place gives a call from the wire what only the transcript knows.
func (j *Calls) place(c *wireCall, told ptrace.Span, server string) {
	c.placed = true
	spans.Copy(told, c.span, attr.Transcript, attr.AgentID, attr.AgentName, attr.Turn, attr.Compactions, attr.ResponseID, attr.Tokens, attr.ToolCallID)
	link := c.span.Links().AppendEmpty()
	link.SetTraceID(told.TraceID())
	link.SetSpanID(told.ParentSpanID())

	s := j.sessions[c.source.Session]
	s.names[plain(server)], s.serves[spans.Str(told.Attributes(), attr.Conversation)] = true, true
	s.turn = spans.Str(told.Attributes(), attr.Turn)
}

// Rest returns the calls that no transcript had.
func (j *Calls) Rest() ptrace.Traces {
	out := spans.NewBatch()
	for _, c := range j.held {
		if !c.placed {
			c.span.MoveTo(out.Add(c.source))
		}
	}
	j.held = nil
	return out.Take()
}
