package redact

import (
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Purpose is where spans are going.
type Purpose int

// The purposes.
const (
	// Backend gets no payloads.
	Backend Purpose = iota
	// WithPayloads gets them scrubbed.
	WithPayloads
	// Report gets every span and its payloads as they are, and scrubs those that it shows.
	Report
)

// Stage makes spans fit for their purpose.
type Stage struct {
	// Scrubber is nil to leave all that stays as it is.
	Scrubber *Scrubber
	Purpose  Purpose
	// Answers puts what users typed into forms in an attribute.
	Answers bool
}

// sentences are the attributes, of spans and events, that can quote the wire.
var sentences = map[string]bool{
	attr.ResourceURI: true, attr.ElicitationMessage: true, attr.ElicitationURL: true, attr.ElicitationAnswer: true, attr.AuthChallenge: true,
}

// Apply changes td in place.
func (st *Stage) Apply(td ptrace.Traces) {
	frames := st.scrubFrames(td)
	spans.RemoveIf(td, func(_ pcommon.Map, span ptrace.Span) bool {
		kind := spans.Str(span.Attributes(), attr.Kind)
		if framespan.Is(span) || st.Purpose != Report && attr.Internal(kind) && spans.Str(span.Attributes(), attr.FindingRule) == "" {
			return true
		}
		st.apply(span, kind != "")
		return false
	})
	for _, rs := range td.ResourceSpans().All() {
		m := rs.Resource().Attributes()
		m.Remove(attr.SessionStart)
		if st.hidesMachine() {
			spans.PutStr(m, attr.ServiceName, st.Scrubber.Label(spans.Str(m, attr.ServiceName)))
			spans.PutStr(m, attr.File, st.Scrubber.File(spans.Str(m, attr.File)))
		}
	}
	framespan.Encode(frames).ResourceSpans().MoveAndAppendTo(td.ResourceSpans())
}

func (st *Stage) hidesMachine() bool { return st.Scrubber != nil && st.Scrubber.rules.Machine }

// name leaves those of a report on this machine, which the gate and diff go by.
func (st *Stage) name(name string) string {
	if st.Purpose == Report && !st.hidesMachine() {
		return name
	}
	return st.Scrubber.Name(name)
}

func (st *Stage) scrubFrames(td ptrace.Traces) (frames []recording.Entry) {
	if st.Purpose != WithPayloads {
		return nil
	}
	frames = framespan.Collect(td, func(start *frame.Frame) { st.Scrubber.Frame(start, "") })
	st.Scrubber.Entries(frames)
	return frames
}

func (st *Stage) apply(span ptrace.Span, ours bool) {
	s, m, changed := st.Scrubber, span.Attributes(), false
	edit := func(v pcommon.Value, scrub func(string) string) {
		if scrubbed := scrub(v.Str()); scrubbed != v.Str() {
			v.SetStr(scrubbed)
			changed = true
		}
	}
	failed := span.Status().Code() == ptrace.StatusCodeError
	if ours {
		s.NoteSecretFields(spans.Strings(m, attr.ElicitationSecrets))
		if answer := spans.Str(m, attr.Answer); answer != "" && st.Answers && st.Purpose != Report {
			m.PutStr(attr.ElicitationAnswer, s.Message(answer))
		}
		st.payloads(m, failed || span.Events().Len() > 0, edit)
		if name := st.name(span.Name()); name != span.Name() {
			span.SetName(name)
			changed = true
		}
		span.Status().SetMessage(s.Sentence(span.Status().Message()))
		st.words(m, edit)
	}
	for _, event := range span.Events().All() {
		m := event.Attributes()
		if !ours && event.Name() != attr.FindingEvent { // mcp_loop puts findings on others' spans too
			continue
		}
		st.words(m, edit)
		if samples, ok := m.Get(attr.Samples); ok && st.Purpose != Backend && samples.Type() == pcommon.ValueTypeSlice {
			for _, sample := range samples.Slice().All() {
				if said, ok := sample.Map().Get(attr.Text); ok {
					edit(said, s.Sentence)
				}
			}
		} else {
			m.Remove(attr.Samples)
		}
		// Servers log arguments and results. Without payloads, that is worth the risk only where it explains a failure.
		switch said, ok := m.Get(attr.Text); {
		case !ok || s == nil:
		case st.Purpose == Backend && !failed:
			m.Remove(attr.Text)
		default:
			said.SetStr(text.Excerpt(s.Sentence(said.Str())))
		}
	}
	if spans.PutTrue(m, attr.Redacted, changed); st.Purpose != Report {
		m.RemoveIf(func(key string, _ pcommon.Value) bool { return attr.IsForStages(key) })
	}
}

func (st *Stage) words(m pcommon.Map, edit func(pcommon.Value, func(string) string)) {
	for key, value := range m.All() {
		switch {
		case key == attr.FindingMessage: // it names tools and servers
			edit(value, func(message string) string { return st.Scrubber.Sentence(st.name(message)) })
		case sentences[key]:
			edit(value, st.Scrubber.Sentence)
		case key == attr.Client, key == attr.Tool, key == attr.Prompt, key == attr.Method, key == attr.FindingTool, key == attr.QuestionFor:
			edit(value, st.name)
		case !st.hidesMachine():
		case key == attr.Project:
			value.SetStr(withoutFolder(value.Str()))
		case key == attr.RunKey && spans.Str(m, attr.RunSource) == run.Process:
			name, _, _ := strings.Cut(value.Str(), "[")
			value.SetStr(name)
		case key == attr.RunKey && spans.Str(m, attr.RunSource) == run.HTTPClient:
			value.SetStr("client " + value.Str()[strings.LastIndex(value.Str(), " ")+1:])
		case key == attr.RunKey, key == attr.Servers:
			edit(value, st.Scrubber.Label)
		}
	}
}

// payloads scrubs or drops them. quoted says that the span's words may repeat a secret of its request.
func (st *Stage) payloads(m pcommon.Map, quoted bool, edit func(pcommon.Value, func(string) string)) {
	s, request := st.Scrubber, spans.Str(m, attr.Request)
	if st.Purpose != WithPayloads && quoted && s != nil {
		s.study(request, spans.Str(m, attr.ToolArguments), spans.Str(m, attr.Response))
	}
	if st.Purpose == Backend {
		m.RemoveIf(func(key string, _ pcommon.Value) bool { return attr.IsPayload(key) })
		return
	}
	if line, ok := m.Get(attr.Line); ok && spans.Str(m, attr.Kind) == attr.KindStart && st.hidesMachine() {
		line.SetStr(strings.Join(s.header(frame.Header{Command: strings.Fields(line.Str())}).Command, " "))
	} else if ok {
		edit(line, s.Message)
	}
	if st.Purpose == Report {
		return
	}
	m.Remove(attr.Answer)
	head := func(line string) string {
		if f, err := frame.Parse(line); err == nil && s.Frame(&f, request) {
			return string(frame.Append(nil, &f))
		}
		return line
	}
	// The request goes first, since the rest may repeat its secrets.
	for _, payload := range []struct {
		key   string
		scrub func(string) string
	}{
		{attr.Request, s.Message}, {attr.ToolArguments, func(raw string) string { return s.Within([]string{"params", "arguments"}, raw) }},
		{attr.Response, s.Message}, {attr.ToolResult, func(raw string) string { return s.Within([]string{"result"}, raw) }},
		{attr.ErrorText, s.Message}, {attr.Metadata, s.Message}, {attr.HTTPRequest, head}, {attr.HTTPResponse, head},
	} {
		if v, ok := m.Get(payload.key); ok {
			edit(v, payload.scrub)
		}
	}
}

// study learns the secrets of a call that is not shown, in case an error or a finding repeats them.
func (s *Scrubber) study(request, arguments, response string) {
	if request == "" && isJSON(arguments) {
		request = `{"params":{"arguments":` + arguments + "}}"
	}
	for _, raw := range []string{request, response} {
		if len(raw) <= 1<<20 && isJSON(raw) {
			w := &walker{Scrubber: s, raw: raw, message: gjson.Parse(raw), picked: s.located(raw), learning: true}
			w.walk(w.message, nil, false)
		}
	}
}
