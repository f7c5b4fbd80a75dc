package mcploopprocessor

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// detector keeps the table of agents. It holds no span back.
type detector struct {
	config *Config
	meter  *telemetry.Meter

	mu     sync.Mutex
	agents *simplelru.LRU[digest, *agent]
}

func newDetector(cfg *Config) (*detector, error) {
	agents, err := simplelru.NewLRU[digest, *agent](cfg.MaxAgents, nil)
	return &detector{config: cfg, agents: agents}, err
}

func (d *detector) judge(_ context.Context, td ptrace.Traces) (ptrace.Traces, error) {
	var ours, others []toolCall
	for resource, span := range spans.All(td) {
		if c := (toolCall{span, resource}); run.IsToolCall(span) && c.foreign() {
			others = append(others, c)
		} else if run.IsToolCall(span) {
			ours = append(ours, c)
		}
	}
	// An SDK groups a batch by scope, not by time.
	slices.SortStableFunc(others, func(a, b toolCall) int { return cmp.Compare(a.EndTimestamp(), b.EndTimestamp()) })

	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range append(ours, others...) {
		a, known := d.agents.Get(c.agent())
		if !known {
			a = &agent{config: d.config}
			d.meter.Evicted(telemetry.Agents, d.agents.Add(c.agent(), a))
		}
		s, quotes := c.step(d.config)
		if a.take(s); s.loop != nil {
			s.loop.finding(s, quotes).Attach(c.Span)
			spans.PutStrings(c.Attributes(), attr.LoopCalls, s.loop.takeEarlier(s))
		}
	}
	d.meter.Held(telemetry.Agents, d.agents.Len())
	return td, nil
}

// toolCall is the span of a tool call, from the wire, a transcript or any other instrumentation.
type toolCall struct {
	ptrace.Span
	resource pcommon.Map
}

func (c toolCall) str(key string) string { return spans.Str(c.Attributes(), key) }

func (c toolCall) foreign() bool { return c.str(attr.Kind) == "" }

func (c toolCall) onWireAlone() bool { return !c.foreign() && c.str(attr.Transcript) == "" }

// agent identifies who made the call. The three sources are judged apart, since they may tell of the same calls.
func (c toolCall) agent() digest {
	var scope string
	switch {
	case c.foreign():
		scope = cmp.Or(c.str(attr.Conversation), c.TraceID().String())
	case c.onWireAlone():
		scope = c.str(attr.RunID)
	default:
		scope = c.str(attr.Transcript)
	}
	return digestOf(scope, cmp.Or(c.str(attr.AgentID), c.str(attr.AgentName)))
}

// turn changes when the agent is asked something new, or loses its memory.
func (c toolCall) turn() digest {
	if c.foreign() && !c.ParentSpanID().IsEmpty() {
		return digestOf(c.TraceID().String())
	}
	return digestOf(c.str(attr.Turn)) + digest(spans.Int(c.Attributes(), attr.Compactions))
}
