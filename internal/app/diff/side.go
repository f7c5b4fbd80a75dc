package diff

import (
	"cmp"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// Side is one of the two inputs.
type Side struct {
	Report *report.Report
	// Scrubber is for the arguments that are shown.
	Scrubber *redact.Scrubber

	calls map[work]*attempts
}

// work is a call by what it asks for. The name is a tool's, or a method with its prompt or resource.
type work struct {
	server, name string
	arguments    uint64
}

// attempts are all the calls for one piece of work.
type attempts struct {
	// times are those of the ones that succeeded.
	times    []time.Duration
	failures int
	// cancelled counts those among the failures, and waited is the longest of them.
	cancelled int
	waited    time.Duration
	// failure is how the last of those ended, and arguments an excerpt that is kept only for it.
	failure, arguments string
	Place
}

// Place is where a call is recorded: its last failure, or else its first attempt.
type Place struct {
	File string `json:"file"`
	finding.Lines
}

// Add takes a batch of spans that still have their payloads.
func (s *Side) Add(td ptrace.Traces) {
	for resource, span := range spans.All(td) {
		m := span.Attributes()
		kind, outcome := spans.Str(m, attr.Kind), spans.Str(m, attr.Outcome)
		isWork := run.IsToolCall(span) || (kind == attr.KindCall || kind == attr.KindOperation) && mcp.IsWork(spans.Str(m, attr.Method))
		// The rest is cut off by the recording.
		judged := outcome == attr.OK || outcome == attr.Error || outcome == attr.Cancelled || call.Of(span).Unanswered()
		if !isWork || !judged || mcp.IsRefusal(spans.Int(m, attr.HTTPStatus)) && finding.Has(call.Of(span), finding.Login) {
			continue
		}
		name, arguments := spans.Str(m, attr.Tool), spans.Str(m, attr.ToolArguments)
		if name == "" {
			params := gjson.Get(spans.Str(m, attr.Request), "params")
			name, arguments = span.Name(), cmp.Or(params.Get("uri").Raw, params.Get("arguments").Raw)
		}
		key := work{spans.Str(resource, attr.ServiceName), name, call.ArgumentsKey(arguments)}
		a, here := s.calls[key], Place{spans.Str(resource, attr.File), finding.LinesOf(span)}
		if a == nil {
			if a = (&attempts{Place: here}); s.calls == nil {
				s.calls = map[work]*attempts{}
			}
			s.calls[key] = a
		}
		if outcome == attr.OK {
			a.times = append(a.times, run.WorkTime(span))
			continue
		}
		if outcome == attr.Cancelled {
			a.cancelled, a.waited = a.cancelled+1, max(a.waited, run.WorkTime(span))
		}
		a.failures, a.failure, a.Place = a.failures+1, outcome, here
		if cause := spans.Str(m, attr.ErrorType); outcome == attr.Error && cause != "" {
			a.failure += " (" + cause + ")"
		} else if outcome == attr.Pending {
			a.failure = attr.KindHung
		}
		if a.arguments == "" {
			a.arguments = text.Clip(s.Scrubber.Within([]string{"params", "arguments"}, arguments), 200)
		}
	}
}

// health is 2 if all succeeded, 0 if none did, and else 1.
func (a *attempts) health() int { return min(1, len(a.times)) + 1 - min(1, a.failures) }

func (a *attempts) outcome() string {
	switch a.health() {
	case 2:
		return attr.OK
	case 0:
		return a.failure
	default:
		return "sometimes " + a.failure
	}
}
