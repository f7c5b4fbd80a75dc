package spans

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

// Source is the resource of the spans that analysis makes: the server's label, and the session and file they are from.
type Source struct{ Service, Session, File string }

// SourceOf reads a Source from the attributes of a resource.
func SourceOf(resource pcommon.Map) Source {
	return Source{
		Service: Str(resource, attr.ServiceName),
		Session: Str(resource, attr.Session),
		File:    Str(resource, attr.File),
	}
}

// Batch collects new spans in the order that they are made, which later processors rely on.
// So only spans that follow one another share a resource.
type Batch struct {
	traces ptrace.Traces
	added  int

	// If hasCurrent, current is the spans of the last resource in traces, and source is that resource.
	hasCurrent bool
	current    ptrace.SpanSlice
	source     Source
}

// NewBatch returns an empty batch.
func NewBatch() *Batch { return &Batch{traces: ptrace.NewTraces()} }

// Add appends an empty span.
func (b *Batch) Add(source Source) ptrace.Span {
	if !b.hasCurrent || source != b.source {
		b.startResource(source)
	}
	b.added++
	return b.current.AppendEmpty()
}

func (b *Batch) startResource(source Source) {
	rs := b.traces.ResourceSpans().AppendEmpty()
	resource := rs.Resource().Attributes()
	resource.PutStr(attr.ServiceName, source.Service)
	PutStr(resource, attr.Session, source.Session)
	PutStr(resource, attr.File, source.File)

	ss := rs.ScopeSpans().AppendEmpty()
	ss.Scope().SetName(attr.Scope)
	ss.SetSchemaUrl(attr.SchemaURL)

	b.hasCurrent = true
	b.current = ss.Spans()
	b.source = source
}

// Adopt moves all of td to the end of the batch.
func (b *Batch) Adopt(td ptrace.Traces) {
	td.ResourceSpans().MoveAndAppendTo(b.traces.ResourceSpans())
	b.hasCurrent = false
}

// Added is how many spans Add has made since the last Take.
func (b *Batch) Added() int { return b.added }

// Take returns the spans and leaves the batch empty.
func (b *Batch) Take() ptrace.Traces {
	td := b.traces
	*b = Batch{traces: ptrace.NewTraces()}
	return td
}
