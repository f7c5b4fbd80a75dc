package shipper

import (
	"context"

	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// spanMaker makes frame spans with the SDK. It is the provider's id generator and its
// only span processor, because the SDK's batcher drops spans when it falls behind.
type spanMaker struct {
	session *recording.Session
	tracer  trace.Tracer
	traceID trace.TraceID
	spanID  trace.SpanID
	made    []sdktrace.ReadOnlySpan
}

func (m *spanMaker) make(entries []recording.Entry) []sdktrace.ReadOnlySpan {
	for i := range entries {
		e := &entries[i]
		if e.Session != m.session {
			m.session, m.traceID = e.Session, framespan.TraceID(e.Session)
			m.tracer = sdktrace.NewTracerProvider(
				sdktrace.WithResource(resource.NewSchemaless(framespan.Resource(e.Session)...)),
				sdktrace.WithSampler(sdktrace.AlwaysSample()),
				sdktrace.WithIDGenerator(m),
				sdktrace.WithSpanProcessor(m),
			).Tracer(attr.Scope)
		}
		m.spanID = framespan.SpanID(e)
		at, attributes := trace.WithTimestamp(framespan.Time(e)), framespan.Attributes(e)
		_, span := m.tracer.Start(context.Background(), framespan.Name, at, trace.WithAttributes(attributes[:]...))
		span.End(at)
	}
	made := m.made
	m.made = nil
	return made
}

func (m *spanMaker) NewIDs(context.Context) (trace.TraceID, trace.SpanID)  { return m.traceID, m.spanID }
func (m *spanMaker) NewSpanID(context.Context, trace.TraceID) trace.SpanID { return m.spanID }

func (m *spanMaker) OnEnd(span sdktrace.ReadOnlySpan)              { m.made = append(m.made, span) }
func (*spanMaker) OnStart(context.Context, sdktrace.ReadWriteSpan) {}
func (*spanMaker) Shutdown(context.Context) error                  { return nil }
func (*spanMaker) ForceFlush(context.Context) error                { return nil }
