package run

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// Counts are what became of some tool calls.
type Counts struct {
	Calls      int64 `json:"calls"`
	Errors     int64 `json:"errors"`
	Unanswered int64 `json:"unanswered"`
}

// IsToolCall reports whether span is one piece of work for a tool.
func IsToolCall(span ptrace.Span) bool { return call.Of(span).IsToolCall() }

// WorkTime is how long a call took, but for its wait for the user.
func WorkTime(span ptrace.Span) time.Duration { return call.Of(span).WorkTime() }

// Add counts a tool call.
func (c *Counts) Add(toolCall call.Span) {
	c.Calls++
	switch {
	case toolCall.Outcome() == attr.Error:
		c.Errors++
	case toolCall.Unanswered():
		c.Unanswered++
	}
}

// Summary sums up a run, or a trace.
type Summary struct {
	ID      string    `json:"id"`
	Key     string    `json:"key"`
	Source  string    `json:"key_source"`
	Client  string    `json:"client"`
	Servers []string  `json:"servers"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	Counts
	Findings int `json:"findings"`
	// Project and Tokens are known only from a transcript.
	Project string  `json:"project,omitempty"`
	Tokens  *Tokens `json:"tokens"`

	// Files maps each session to its recording.
	Files map[string]string `json:"-"`
	// Setup lists the runs that hold the handshakes and listings of this one's sessions.
	Setup []string `json:"-"`

	// channels are its sessions or, over HTTP, their clients. started lists those whose own run this is.
	channels             map[channel]bool
	started              []channel
	findings             map[string]bool
	worked, probed, used bool
}

type channel struct {
	session string
	client  int64
}

// Index sums up the spans of an analysis.
type Index struct {
	// ByTrace groups by trace instead of by run.
	ByTrace bool
	// All keeps the traces that hold only a handshake.
	All bool
	// Ignores, if set, picks the rules whose findings are not counted.
	Ignores func(rule string) bool
	groups  map[string]*Summary
}

// Add takes a batch of spans.
func (x *Index) Add(td ptrace.Traces) {
	for resource, span := range spans.All(td) {
		kind := spans.Str(span.Attributes(), attr.Kind)
		id := spans.Str(span.Attributes(), attr.RunID)
		if id == "" || kind == attr.KindRoot || kind == attr.KindTick {
			continue
		}
		if x.ByTrace {
			if attr.Internal(kind) && spans.Str(span.Attributes(), attr.FindingRule) == "" {
				continue // no backend would show it
			}
			id = span.TraceID().String()
		}
		x.group(id, span).add(resource, span, kind, x.Ignores)
	}
}

func (x *Index) group(id string, first ptrace.Span) *Summary {
	s := x.groups[id]
	if s == nil {
		m := first.Attributes()
		s = &Summary{
			ID: id, Key: spans.Str(m, attr.RunKey), Source: spans.Str(m, attr.RunSource), Start: first.StartTimestamp().AsTime(),
			Servers: []string{}, Files: map[string]string{}, findings: map[string]bool{}, channels: map[channel]bool{},
		}
		if x.groups == nil {
			x.groups = map[string]*Summary{}
		}
		x.groups[id] = s
	}
	return s
}

func (s *Summary) add(resource pcommon.Map, span ptrace.Span, kind string, ignores func(string) bool) {
	m, source := span.Attributes(), spans.SourceOf(resource)
	if _, known := s.Files[source.Session]; !known {
		s.Files[source.Session] = source.File
	}
	transcribed := spans.Str(m, attr.Transcript) != ""
	if !slices.Contains(s.Servers, source.Service) && (!transcribed || spans.Str(m, attr.Method) != "") {
		s.addServers(source.Service)
	}
	if transcribed {
		s.worked, s.used, s.Project, s.Tokens = true, true, cmp.Or(s.Project, spans.Str(m, attr.Project)), AddTokens(s.Tokens, call.Of(span))
	}
	if start := span.StartTimestamp().AsTime(); start.Before(s.Start) {
		s.Start = start
	}
	if end := span.EndTimestamp().AsTime(); end.After(s.End) {
		s.End = end
	}
	// Until its first request, a client is known only by the name of its process.
	isCall := kind == attr.KindCall || kind == attr.KindOperation
	if isCall || s.Client == "" {
		s.Client = spans.Str(m, attr.Client)
	}
	on := channel{source.Session, spans.Int(m, attr.Peer)}
	if kind == attr.KindStart || s.Source == HTTPClient && !s.channels[on] {
		s.started = append(s.started, on)
	}
	s.channels[on] = true
	if isCall {
		method := spans.Str(m, attr.Method)
		s.worked, s.probed, s.used = s.worked || mcp.IsWork(method), s.probed || method == mcp.Discover, s.used || method != mcp.Discover
	}
	if IsToolCall(span) {
		s.Add(call.Of(span))
	}
	for f := range finding.On(resource, span) {
		if s.findings[f.ID] = true; ignores != nil && ignores(f.Rule) {
			delete(s.findings, f.ID)
		}
		s.used = s.used || f.Rule == finding.CallError.ID || spans.Str(m, attr.Outcome) == attr.Error // a probe that the server died of, or refused
	}
}

func (s *Summary) addServers(names ...string) {
	s.Servers = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Servers, names))))
}

// Summaries lists the runs, or traces, by their start.
//
// A process that was only probed is no run. Nor is the handshake of a host that names
// its conversation only in tool calls: that counts towards each conversation it served,
// as the start and end of an HTTP shim do towards each client.
// A trace with only such a handshake is left out too, unless it has findings.
func (x *Index) Summaries() []Summary {
	served := map[channel][]string{}
	listed := map[string]*Summary{}
	for id, group := range x.groups {
		if s := *group; !s.probed || s.used {
			s.Findings, s.Files = len(s.findings), maps.Clone(s.Files)
			listed[id] = &s
		}
		for on := range group.channels {
			if group.worked {
				served[on] = append(served[on], id)
			}
			if whole := (channel{session: on.session}); on != whole && listed[id] != nil && group.Source != Named && group.Source != Process {
				served[whole] = append(served[whole], id)
			}
		}
	}
	for id, setup := range x.groups {
		for _, on := range setup.toServe(x.ByTrace) {
			for _, other := range served[on] {
				if other != id && !x.ByTrace && listed[other] != nil {
					listed[other].addSetup(setup)
				}
				if !setup.worked && (!x.ByTrace || !x.All && len(setup.findings) == 0) {
					delete(listed, id)
				}
			}
		}
	}

	summaries := make([]Summary, 0, len(listed))
	for _, s := range listed {
		summaries = append(summaries, *s)
	}
	slices.SortFunc(summaries, func(a, b Summary) int { return cmp.Or(a.Start.Compare(b.Start), strings.Compare(a.ID, b.ID)) })
	return summaries
}

// toServe lists the channels whose other runs, or traces, may need what s holds.
func (s *Summary) toServe(byTrace bool) []channel {
	if byTrace {
		return slices.Collect(maps.Keys(s.channels))
	}
	return s.started
}

func (s *Summary) addSetup(setup *Summary) {
	if slices.Contains(s.Setup, setup.ID) {
		return
	}
	if s.Setup = append(s.Setup, setup.ID); !setup.worked {
		s.Findings += len(setup.findings)
	}
	s.addServers(setup.Servers...)
	maps.Copy(s.Files, setup.Files)
}

// IsSetup reports whether span is about connecting, listing or upkeep, rather than part of an agent's work.
func IsSetup(span ptrace.Span) bool { return call.Of(span).IsSetup() }
