package filter

import (
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

func subjectOf(resource pcommon.Map, span ptrace.Span) *subject {
	m := span.Attributes()
	str := func(key string) string { return spans.Str(m, key) }
	request, response := str(attr.Request), str(attr.Response)
	s := &subject{
		tool: str(attr.Tool), method: str(attr.Method), server: spans.Str(resource, attr.ServiceName), id: str(attr.RequestID), dir: str(attr.Direction),
		runID: str(attr.RunID), runKey: str(attr.RunKey), outcome: str(attr.Outcome), httpStatus: spans.Int(m, attr.HTTPStatus),
		duration: spans.Duration(span), size: max(spans.Int(m, attr.RequestSize), spans.Int(m, attr.ResponseSize)), arguments: str(attr.ToolArguments),
		texts: []string{span.Name(), span.Status().Message(), request, response, str(attr.Line), str(attr.ErrorText), str(attr.ElicitationMessage)},
	}
	if s.timed = s.outcome != ""; request == "" {
		s.texts = append(s.texts, s.arguments, str(attr.ToolResult))
	} else if s.method == mcp.GetPrompt {
		s.arguments = gjson.Get(request, "params.arguments").Raw
	}
	s.unanswered = call.Of(span).Unanswered()
	if s.id == "" {
		s.id = str(attr.ToolCallID)
	}
	if s.tasks = []string{str(attr.TaskDigest)}; strings.Contains(request, `"taskId"`) || strings.Contains(response, `"taskId"`) {
		s.tasks = append(s.tasks, gjson.Get(request, "params.taskId").Str, mcp.TaskID(gjson.Get(response, "result")))
	}
	for f := range finding.On(resource, span) {
		s.rules, s.warned = append(s.rules, f.Rule), s.warned || f.Severity != finding.Info
		if f.Is(finding.Drift) {
			s.drifted = append(s.drifted, f.Tool)
		}
		if f.Is(finding.InvalidFrame) {
			s.kinds = append(s.kinds, kindInvalid)
		}
	}
	switch str(attr.Kind) {
	case attr.KindCall, attr.KindOperation, attr.KindRound, attr.KindPoll, attr.KindIdlePoll, attr.KindHTTP:
		s.kinds = append(s.kinds, kindRequest)
	case attr.KindHung:
		s.kinds, s.outcome, s.timed = append(s.kinds, kindRequest), attr.Pending, true
	case attr.KindNotification, attr.KindProgress:
		s.kinds = append(s.kinds, kindNotify)
	case attr.KindStderr:
		s.kinds = append(s.kinds, kindStderr)
	case attr.KindNoise, attr.KindUnreadable:
		s.kinds = append(s.kinds, kindInvalid)
	case attr.KindLate:
		s.late = true
	}
	if _, answered := m.Get(attr.ResponseSize); answered || s.httpStatus >= 300 {
		s.kinds = append(s.kinds, kindResponse)
	}
	return s
}
