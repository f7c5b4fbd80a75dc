// Package join puts a run's calls from the wire in their places in its transcript, so that each counts once.
//
// An MCP call can be known twice. A recording has its exact messages and times. The agent's
// transcript has its turn, its tokens, and the host's own tools around it. The join holds back the
// wire's tool calls, and then swaps each into the stream of the transcript's spans:
//
//	wire          transcript      joined
//	check (id a)  check (id a)    check, from the wire, with the transcript's turn and tokens
//	              Edit            Edit
//	              deploy (id b)   deploy, with a finding that it never reached its server
//
// Two calls are the same if they have the model's id for the call. Some hosts do not send that to
// the server. Their calls are matched by conversation, tool and arguments, in the order of the wire.
package join

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// Calls joins the calls of one analysis. Give all spans of the wire to [Calls.Wire], then those of the
// transcripts to [Calls.Transcript], and last take the [Calls.Rest].
type Calls struct {
	// held are the wire's tool calls, in order. waiting has those that are not placed yet, oldest first.
	held    []*wireCall
	waiting map[matchKey][]*wireCall
	// sessions are the recorded ones, by id.
	sessions map[string]*session
	// conversations are in the order in which the wire first named them.
	conversations []string
	// namedRuns are the runs that the user named, by conversation. A transcript does not know of them.
	namedRuns map[string]run.Key
	tally     finding.Tally
}

// wireCall is a tool call that has been taken out of its batch.
type wireCall struct {
	span   call.Span
	source spans.Source
	// placed says that a transcript had the call, and span has moved on.
	placed bool
}

// matchKey is what a call from the wire and one from a transcript have in common:
// the model's id for the call, or else all of the rest.
type matchKey struct {
	toolCallID         string
	conversation, tool string
	arguments          uint64
}

func keyByID(c call.Span) matchKey { return matchKey{toolCallID: c.ToolCallID()} }

func keyByContent(c call.Span) matchKey {
	return matchKey{conversation: c.Conversation(), tool: normalName(c.Tool()), arguments: c.ArgumentsKey()}
}

// normalName is equal for a name and what a host makes of it to fit a model's API, such as find.page and find_page.
func normalName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, name)
}

// New returns an empty Calls.
func New() *Calls {
	return &Calls{
		waiting:   map[matchKey][]*wireCall{},
		sessions:  map[string]*session{},
		namedRuns: map[string]run.Key{},
	}
}

// Wire takes out of td the calls that a transcript may have too.
func (j *Calls) Wire(td ptrace.Traces) {
	call.RemoveIf(td, func(c call.Span) bool {
		j.noteSession(c)
		j.noteConversation(c)

		canMatch := c.IsToolCall() && (c.ToolCallID() != "" || c.Conversation() != "")
		if canMatch {
			j.hold(c)
		}
		return canMatch
	})
}

func (j *Calls) noteConversation(c call.Span) {
	conversation := c.Conversation()
	if conversation == "" || slices.Contains(j.conversations, conversation) {
		return
	}
	j.conversations = append(j.conversations, conversation)
	if key := run.KeyOf(c); key.Source == run.Named {
		j.namedRuns[conversation] = key
	}
}

func (j *Calls) hold(c call.Span) {
	key := keyByID(c)
	if key.toolCallID == "" {
		key = keyByContent(c)
	}
	w := &wireCall{span: call.Of(ptrace.NewSpan()), source: c.Source()}
	c.MoveTo(w.span.Span)

	j.held = append(j.held, w)
	j.waiting[key] = append(j.waiting[key], w)
}

// Conversations are the ids that hosts gave on the wire.
func (j *Calls) Conversations() []string { return j.conversations }

// Unplaced yields the model's id for each call that no transcript has had so far, and when it was made.
func (j *Calls) Unplaced(yield func(id string, at time.Time) bool) {
	for _, w := range j.held {
		if w.placed || w.span.ToolCallID() == "" {
			continue
		}
		if !yield(w.span.ToolCallID(), w.span.Start()) {
			return
		}
	}
}

// Transcript returns td with the wire's span in place of each call that both have.
func (j *Calls) Transcript(td ptrace.Traces) ptrace.Traces {
	out := spans.NewBatch()
	for c := range call.All(td) {
		if key, ok := j.namedRuns[c.Conversation()]; ok {
			key.Put(c.Attributes())
		}

		isMCPCall := c.IsToolCall() && c.Method() != ""
		if isMCPCall && !neverRan(c) {
			if w := j.takeMatch(c); w != nil {
				j.place(w, c)
				w.span.MoveTo(out.Add(w.source))
				continue
			}
			j.explainAbsence(c)
		}
		c.MoveTo(out.Add(c.Source()))
	}
	return out.Take()
}

// neverRan reports whether the host says that it held a call back. A call on the wire that looks like it is another.
func neverRan(c call.Span) bool {
	errorType := c.ErrorType()
	return errorType == attr.NotPermitted || errorType == attr.SiblingCancelled
}

// takeMatch returns the wire's call for one of a transcript, or nil. Each is returned only once.
func (j *Calls) takeMatch(c call.Span) *wireCall {
	if w := j.takeOldest(keyByID(c)); w != nil {
		return w
	}
	return j.takeOldest(keyByContent(c))
}

func (j *Calls) takeOldest(key matchKey) *wireCall {
	calls := j.waiting[key]
	if len(calls) == 0 {
		return nil
	}
	j.waiting[key] = calls[1:]
	return calls[0]
}

// place gives a call from the wire what only the transcript knows.
func (j *Calls) place(w *wireCall, inTranscript call.Span) {
	w.placed = true
	spans.Copy(inTranscript.Span, w.span.Span,
		attr.Transcript, attr.AgentID, attr.AgentName, attr.Turn,
		attr.Compactions, attr.ResponseID, attr.Tokens, attr.ToolCallID)

	// The span stays in its own trace, and links to its turn in the transcript's.
	link := w.span.Links().AppendEmpty()
	link.SetTraceID(inTranscript.TraceID())
	link.SetSpanID(inTranscript.ParentSpanID())

	j.sessions[w.source.Session].noteMatch(inTranscript)
}

// Rest returns the calls that no transcript had.
func (j *Calls) Rest() ptrace.Traces {
	out := spans.NewBatch()
	for _, w := range j.held {
		if !w.placed {
			w.span.MoveTo(out.Add(w.source))
		}
	}
	j.held = nil
	return out.Take()
}
