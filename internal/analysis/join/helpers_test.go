package join_test

import (
	"cmp"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/join"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// toolCall describes the span of an MCP call. By default it is to the tool find of the server docs,
// in the conversation c1.
type toolCall struct {
	id, tool, arguments        string
	server, conversation, turn string
	// at is its start, after testkit.Epoch.
	at, lasts time.Duration
	// client is its name on the wire or in the transcript.
	client string
	// process, if set, is the run of a call on the wire that names no conversation.
	process string
	// dir is the project of a transcript.
	dir                string
	outcome, errorType string
}

// The sessions of the two sides.
const (
	wire       = "wire"
	transcript = "transcript"
)

func batchOf(session string, calls ...toolCall) ptrace.Traces {
	batch := spans.NewBatch()
	for i, c := range calls {
		span := batch.Add(spans.Source{Service: cmp.Or(c.server, "docs"), Session: session})
		spans.SetTimes(span, testkit.Epoch.Add(c.at), testkit.Epoch.Add(c.at+c.lasts))
		span.SetSpanID(pcommon.SpanID{byte(i + 1)})
		conversation := cmp.Or(c.conversation, "c1")

		attrs := span.Attributes()
		if c.process != "" {
			run.Key{ID: c.process, Source: run.Process, Value: c.process}.Put(attrs)
		} else {
			run.OfConversation(conversation).Put(attrs)
			attrs.PutStr(attr.Conversation, conversation)
		}
		spans.PutStr(attrs, attr.Client, c.client)
		spans.PutStr(attrs, attr.Project, c.dir)
		attrs.PutStr(attr.Operation, attr.ExecuteTool)
		attrs.PutStr(attr.Method, "tools/call")
		attrs.PutStr(attr.Tool, cmp.Or(c.tool, "find"))
		attrs.PutStr(attr.Outcome, cmp.Or(c.outcome, attr.OK))
		spans.PutStr(attrs, attr.ToolCallID, c.id)
		spans.PutStr(attrs, attr.ToolArguments, c.arguments)
		if session == transcript {
			attrs.PutStr(attr.Transcript, transcript)
			attrs.PutStr(attr.Turn, cmp.Or(c.turn, "t1"))
		}
		if c.errorType != "" {
			spans.Fail(span, c.errorType, "")
		}
	}
	return batch.Take()
}

func spansOf(td ptrace.Traces) []call.Span {
	var all []call.Span
	for span := range call.All(td) {
		all = append(all, span)
	}
	return all
}

// surveyOf surveys a recording that was made in /app, and a transcript.
func surveyOf(recorded, told ptrace.Traces) *join.Survey {
	survey := join.NewSurvey()
	survey.AddSession(wire, &frame.Header{Cwd: "/app"})
	survey.AddWire(recorded)
	survey.AddTranscript(told)
	return survey
}

// joinBoth does both passes. It returns the transcript's spans with the wire's in their places, and the wire's others.
func joinBoth(recorded, told ptrace.Traces) (joined, rest []call.Span) {
	plan := surveyOf(recorded, told).Plan()
	calls := plan.Calls()
	calls.Wire(recorded)
	out := calls.Transcript(told)

	plan.Relabel(out)
	plan.Relabel(recorded)
	return spansOf(out), append(spansOf(recorded), spansOf(calls.Rest())...)
}
