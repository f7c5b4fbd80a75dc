// Package report sums the spans of an analysis up for people and for scripts.
package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/timeline"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

// Version is the version of the JSON form. Members may be added within it.
const Version = 1

// Report is the result of `mcpotel analyze`.
type Report struct {
	Version  int                  `json:"version"`
	Totals   Totals               `json:"totals"`
	Capture  Capture              `json:"capture"`
	Gate     Verdict              `json:"gate"`
	Runs     []run.Summary        `json:"runs"`
	Tools    []Tool               `json:"tools"`
	Context  Cost                 `json:"context"`
	Auth     []*timeline.AuthStep `json:"auth"`
	Findings []finding.Finding    `json:"findings"`

	// Listings are the tools of each server.
	Listings map[string]*toolset.Listing `json:"-"`
}

// Totals count the whole input.
type Totals struct {
	Runs            int   `json:"runs"`
	Sessions        int   `json:"sessions"`
	LiveSessions    int   `json:"live_sessions"`
	Frames          int64 `json:"frames"`
	ToolCalls       int64 `json:"tool_calls"`
	Errors          int64 `json:"errors"`
	Unanswered      int64 `json:"unanswered"`
	Cancelled       int64 `json:"cancelled"`
	LostFrames      int64 `json:"lost_frames"`
	UnreadableLines int64 `json:"unreadable_lines"`
	// Transcripts are among the Sessions. Only they know of the model's errors and tokens.
	Transcripts int         `json:"transcripts"`
	APIErrors   int64       `json:"api_errors"`
	APIRetries  int64       `json:"api_retries"`
	Tokens      *run.Tokens `json:"tokens"`
}

// Tool sums up the calls to one tool of one server.
type Tool struct {
	Server string `json:"server"`
	Tool   string `json:"tool"`
	run.Counts
	// Latency is over the calls that were answered, and null without any.
	Latency *Latency `json:"latency_ms"`

	durations []time.Duration
	cost      ResultCost
}

// Latency is in milliseconds. Percentiles are by nearest rank.
type Latency struct {
	P50 float64 `json:"p50"`
	P95 float64 `json:"p95"`
	Max float64 `json:"max"`
}

// Builder collects spans into a Report.
type Builder struct {
	// Scrubber is for what Observe takes.
	Scrubber *redact.Scrubber

	shape    Shape
	holes    holes
	catalog  toolset.Catalog
	totals   Totals
	runs     run.Index
	ladder   timeline.AuthSteps
	sessions map[string]sessionTotals
	tools    map[[2]string]*Tool
	findings map[string]finding.Finding
	// latest holds the last word on each finding, where a filter may hide that.
	latest map[string]finding.Finding
}

type sessionTotals struct {
	frames, lost     int64
	live, transcript bool
}

// NewBuilder returns an empty Builder. Findings that are about no line point at file.
func NewBuilder(g *Gate, file string) *Builder {
	return &Builder{
		shape: Shape{Gate: g, File: file}, runs: run.Index{Ignores: g.Ignores}, holes: holes{},
		sessions: map[string]sessionTotals{}, tools: map[[2]string]*Tool{}, findings: map[string]finding.Finding{}, latest: map[string]finding.Finding{},
	}
}

// Observe takes the spans ahead of a filter, so that a finding is reported as the whole analysis left it.
func (b *Builder) Observe(td ptrace.Traces) {
	b.shape.Observe(td)
	for resource, span := range spans.All(td) {
		if spans.Str(span.Attributes(), attr.Kind) == attr.KindEnd {
			b.holes.addEnd(span.Attributes())
		}
		for f := range finding.On(resource, span) {
			b.latest[f.ID] = f
			b.holes.addRule(f.Rule)
		}
	}
}

// Add takes a batch of spans. It never fails, but has the shape of a sink.
func (b *Builder) Add(td ptrace.Traces) error {
	b.runs.Add(td)
	b.ladder.Add(td)
	b.catalog.Add(td)
	b.shape.Add(td)
	for resource, span := range spans.All(td) {
		m := span.Attributes()
		switch kind := spans.Str(m, attr.Kind); {
		case kind == attr.KindEnd:
			b.sessions[spans.Str(resource, attr.Session)] = sessionTotals{
				spans.Int(m, attr.Frames), spans.Int(m, attr.LostFrames), spans.Str(m, attr.Ending) == attr.Interrupted, spans.Str(m, attr.Transcript) != "",
			}
			b.totals.Tokens = run.AddTokens(b.totals.Tokens, call.Of(span))
		case kind == attr.KindModel:
			b.totals.addResponse(span)
		case kind == attr.KindUnreadable:
			b.totals.UnreadableLines++
		case run.IsToolCall(span):
			b.addToolCall(spans.Str(resource, attr.ServiceName), span)
		}
		for f := range finding.On(resource, span) {
			b.findings[f.ID] = f
		}
	}
	return nil
}

func (t *Totals) addResponse(span ptrace.Span) {
	m := span.Attributes()
	switch t.Tokens = run.AddTokens(t.Tokens, call.Of(span)); spans.Str(m, attr.ErrorType) {
	case attr.APIError:
		t.APIErrors++
	case attr.APIRetry:
		t.APIRetries++
	}
}

func (b *Builder) addToolCall(server string, span ptrace.Span) {
	m := span.Attributes()
	key := [2]string{server, spans.Str(m, attr.Tool)}
	t := b.tools[key]
	if t == nil {
		t = &Tool{Server: key[0], Tool: key[1]}
		b.tools[key] = t
	}
	t.Add(call.Of(span))
	t.cost.add(m)
	if spans.Str(m, attr.Outcome) == attr.Cancelled {
		b.totals.Cancelled++
	}
	// Some transcripts have no times.
	if _, answered := m.Get(attr.ResponseSize); answered && spans.Duration(span) > 0 {
		t.durations = append(t.durations, spans.Duration(span))
	}
}

// Report returns the busiest tools and the worst and costliest findings first.
func (b *Builder) Report() *Report {
	r := &Report{Version: Version, Totals: b.totals, Runs: b.runs.Summaries(), Tools: []Tool{}, Auth: b.ladder.Take()}
	r.Totals.Runs, r.Totals.Sessions = len(r.Runs), len(b.sessions)
	for _, s := range b.sessions {
		r.Totals.Frames += s.frames
		r.Totals.LostFrames += s.lost
		if s.live {
			r.Totals.LiveSessions++
		}
		if s.transcript {
			r.Totals.Transcripts++
		}
	}
	for _, t := range b.tools {
		t.Latency = latency(t.durations)
		r.Tools = append(r.Tools, *t)
		r.Totals.ToolCalls += t.Calls
		r.Totals.Errors += t.Errors
		r.Totals.Unanswered += t.Unanswered
	}
	slices.SortFunc(r.Tools, func(a, b Tool) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), strings.Compare(a.Server, b.Server), strings.Compare(a.Tool, b.Tool))
	})
	r.Listings = b.catalog.Servers()
	r.Context = costOf(r.Listings, r.Tools)
	var end time.Time
	for _, s := range r.Runs {
		if s.End.After(end) {
			end = s.End
		}
	}
	r.Findings = append([]finding.Finding{}, b.shape.Findings(end)...)
	for _, f := range r.Findings {
		b.holes.addRule(f.Rule)
	}
	r.Capture = b.holes.capture()
	for id, f := range b.findings {
		if last, ok := b.latest[id]; ok && (last.Rule != f.Rule || last.Severity != f.Severity || last.Count != f.Count) {
			last.Samples, last.Message = f.Samples, b.Scrubber.Sentence(last.Message)
			f = last
		}
		r.Findings = append(r.Findings, f)
	}
	slices.SortFunc(r.Findings, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), compareWaste(b.Wasted, a.Wasted), strings.Compare(a.File, b.File),
			cmp.Compare(a.First, b.First), strings.Compare(a.Rule, b.Rule), strings.Compare(a.Message, b.Message), strings.Compare(a.ID, b.ID))
	})
	r.judge(b.shape.Gate)
	return r
}

// compareWaste goes by tokens, and where those are not known, by time.
func compareWaste(a, b *finding.Waste) int {
	a, b = cmp.Or(a, new(finding.Waste)), cmp.Or(b, new(finding.Waste))
	return cmp.Or(cmp.Compare(*cmp.Or(a.Tokens, new(int64)), *cmp.Or(b.Tokens, new(int64))), cmp.Compare(a.Millis, b.Millis))
}

func latency(durations []time.Duration) *Latency {
	if len(durations) == 0 {
		return nil
	}
	slices.Sort(durations)
	percentile := func(p int) float64 {
		return spans.Millis(durations[(len(durations)*p+99)/100-1])
	}
	return &Latency{percentile(50), percentile(95), percentile(100)}
}
