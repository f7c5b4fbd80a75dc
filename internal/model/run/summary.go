package run

import (
	"cmp"
	"slices"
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
