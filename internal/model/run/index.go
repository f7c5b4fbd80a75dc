package run

import (
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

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
