package spans

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

// Source is the resource of the spans that analysis makes.
type Source struct{ Service, Session, File string }

// SourceOf reads a Source from resource attributes.
func SourceOf(resource pcommon.Map) Source {
	return Source{Str(resource, attr.ServiceName), Str(resource, attr.Session), Str(resource, attr.File)}
}

// Batch collects new spans in the order that they are made.
type Batch struct {
	traces ptrace.Traces
	source Source
	last   ptrace.SpanSlice
	used   bool
	added  int
}

// NewBatch returns an empty batch.
func NewBatch() *Batch { return &Batch{traces: ptrace.NewTraces()} }

// Add appends an empty span.
func (b *Batch) Add(source Source) ptrace.Span {
	if !b.used || source != b.source {
		rs := b.traces.ResourceSpans().AppendEmpty()
		resource := rs.Resource().Attributes()
		resource.PutStr(attr.ServiceName, source.Service)
		PutStr(resource, attr.Session, source.Session)
		PutStr(resource, attr.File, source.File)
		ss := rs.ScopeSpans().AppendEmpty()
		ss.Scope().SetName(attr.Scope)
		ss.SetSchemaUrl(attr.SchemaURL)
		b.source, b.last, b.used = source, ss.Spans(), true
	}
	b.added++
	return b.last.AppendEmpty()
}

// Added is how many spans Add has made since the last Take.
func (b *Batch) Added() int { return b.added }

// Take returns the spans and leaves the batch empty.
func (b *Batch) Take() ptrace.Traces {
	td := b.traces
	*b = Batch{traces: ptrace.NewTraces()}
	return td
}

// Adopt moves all of td into the batch.
func (b *Batch) Adopt(td ptrace.Traces) {
	td.ResourceSpans().MoveAndAppendTo(b.traces.ResourceSpans())
	b.used = false
}
