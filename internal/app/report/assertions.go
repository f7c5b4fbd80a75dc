package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/glob"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

var (
	ruleExpected = finding.Define(finding.Rule{
		ID:       "tool.expected",
		Severity: finding.Error,
		Traits:   finding.Assertion,
		Doc:      "No call matches an `--expect-tool`.",
	})
	ruleForbidden = finding.Define(finding.Rule{
		ID:       "tool.forbidden",
		Severity: finding.Error,
		Traits:   finding.Assertion,
		Doc:      "A call matches a `--forbid-tool`, whatever came of it.",
	})
	ruleTooLong = finding.Define(finding.Rule{
		ID:       "call.max_duration",
		Severity: finding.Error,
		Traits:   finding.Assertion,
		Doc:      "A tool call took longer than `--max-duration`, not counting its wait for the user.",
	})
	ruleEmpty = finding.Define(finding.Rule{
		ID:         "capture.empty",
		Severity:   finding.Error,
		Traits:     finding.Assertion | finding.AlwaysNew,
		Incomplete: "it holds no traffic",
		Doc:        "The input of `analyze` or `diff` holds no MCP message and no transcript.",
	})
)

// Shape checks one pass over an input against a Gate's assertions.
type Shape struct {
	Gate *Gate
	// File is where a finding points that is about no line.
	File string

	traffic bool
	called  map[[2]string]bool // server and tool
	tallies map[string]*finding.Tally
	found   map[string]finding.Finding
}

// Observe takes the spans ahead of a filter, which must not make anything seem missing.
func (s *Shape) Observe(td ptrace.Traces) {
	if s.traffic && len(s.Gate.Expect) == 0 {
		return
	}
	for resource, span := range spans.All(td) {
		m := span.Attributes()
		s.traffic = s.traffic || spans.Str(m, attr.Method)+spans.Str(m, attr.Transcript) != "" || spans.Str(m, attr.Kind) == attr.KindOrphan ||
			spans.Str(m, attr.AuthStep) == attr.StepRefused
		if len(s.Gate.Expect) > 0 && run.IsToolCall(span) {
			if s.called == nil {
				s.called = map[[2]string]bool{}
			}
			s.called[[2]string{spans.Str(resource, attr.ServiceName), spans.Str(m, attr.Tool)}] = true
		}
	}
}

// Add takes the spans after a filter.
func (s *Shape) Add(td ptrace.Traces) {
	g := s.Gate
	if len(g.Forbid) == 0 && g.MaxDuration == 0 {
		return
	}
	for resource, span := range spans.All(td) {
		if !run.IsToolCall(span) {
			continue
		}
		server, tool := spans.Str(resource, attr.ServiceName), spans.Str(span.Attributes(), attr.Tool)
		if slices.ContainsFunc(g.Forbid, func(p string) bool { return glob.Tool(p, server, tool) }) {
			s.say(ruleForbidden, resource, span, tool+" was called, and --forbid-tool forbids it")
		}
		if took := run.WorkTime(span); g.MaxDuration > 0 && took > g.MaxDuration {
			s.say(ruleTooLong, resource, span, fmt.Sprintf("%s took %s, and --max-duration allows %s", tool, text.Duration(took), g.MaxDuration))
		}
	}
}

func (s *Shape) say(rule finding.Rule, resource pcommon.Map, span ptrace.Span, message string) {
	source, tool, runID := spans.SourceOf(resource), spans.Str(span.Attributes(), attr.Tool), spans.Str(span.Attributes(), attr.RunID)
	if s.tallies == nil {
		s.tallies, s.found = map[string]*finding.Tally{}, map[string]finding.Finding{}
	}
	if s.tallies[source.Session] == nil {
		s.tallies[source.Session] = &finding.Tally{Scope: source.Session + "gate"}
	}
	f := *s.tallies[source.Session].Say(rule, runID+source.Service+"\x00"+tool, tool, finding.LinesOf(span), "", func() string { return message })
	f.Server, f.File, f.Run, f.Time = source.Service, source.File, runID, span.EndTimestamp().AsTime()
	s.found[f.ID] = f
}

// Findings lists the assertions that failed. end is the time for those that are about no call.
func (s *Shape) Findings(end time.Time) []finding.Finding {
	found := slices.Collect(maps.Values(s.found))
	missing := func(rule finding.Rule, tool, message string) {
		f := rule.Once(rule.ID+tool, tool, finding.Lines{First: 1, Last: 1}, message)
		f.File, f.Time = s.File, end
		found = append(found, *f)
	}
	if !s.traffic {
		missing(ruleEmpty, "", "no MCP message was recorded, so there is nothing to judge; check that the client connects, and through the shim")
	}
	var names []string
	for called := range s.called {
		names = append(names, called[1])
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for _, p := range slices.Compact(slices.Sorted(slices.Values(s.Gate.Expect))) {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(s.called)), func(called [2]string) bool { return glob.Tool(p, called[0], called[1]) }) {
			instead := "no tool was"
			if len(names) > 0 {
				instead = "these were: " + text.Clip(strings.Join(names, ", "), 200)
			}
			missing(ruleExpected, p, p+" was never called, and --expect-tool asks for it; "+instead)
		}
	}
	return found
}
