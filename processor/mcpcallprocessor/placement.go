package mcpcallprocessor

import (
	"context"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcpotel/mcpotel/internal/frame"
	"github.com/mcpotel/mcpotel/internal/mcp"
	"github.com/mcpotel/mcpotel/internal/run"
)

// turnIdle is the silence, by recorded time, after which a turn's trace gets its root.
const turnIdle = 10 * time.Minute

// placement is where a span sits. It is decided on arrival and never revised.
type placement struct {
	run    run.Key
	host   run.HostIDs
	trace  pcommon.TraceID
	parent pcommon.SpanID
	state  string
	// fromCaller says that the trace is the caller's, and so is its root.
	fromCaller bool
	// inferred says that only timing ties the span to its parent.
	inferred bool
	// hourEnds is when an hourly trace takes no more calls.
	hourEnds time.Time
}

func (p placement) under(parent pcommon.SpanID) placement {
	p.parent, p.inferred, p.host.ToolCall = parent, false, ""
	return p
}

func (s *session) placeCall(c *call, meta gjson.Result) placement {
	var host run.HostIDs
	if meta.Exists() {
		host = run.ReadHostIDs(meta)
	}
	p := s.placeInRun(host, c.at.time)
	// What a server says while it works on one call most likely belongs to that call.
	if during := s.calls.onlyWorking(); c.dir == frame.ToClient && c.method != mcp.Ping && during != nil && (mcp.IsWork(during.method) || during.method == mcp.TaskResult) {
		p = during.place.under(during.spanID)
		p.inferred = true
	}
	if caller := callerContext(meta); caller.IsValid() {
		p.trace, p.parent, p.state = pcommon.TraceID(caller.TraceID()), pcommon.SpanID(caller.SpanID()), caller.TraceState().String()
		p.fromCaller, p.inferred = true, false
	}
	return p
}

func (s *session) placeInRun(host run.HostIDs, at time.Time) placement {
	p := placement{run: s.run.OfCall(host), host: host}
	if s.origin.IsZero() {
		s.origin = at
	}
	if host.Turn != "" {
		p.trace = p.run.TurnTrace(host.Turn)
	} else {
		p.trace, p.hourEnds = p.run.HourTrace(s.origin, at)
	}
	p.parent = rootSpanID(p.trace)
	return p
}

func callerContext(meta gjson.Result) trace.SpanContext {
	parent := meta.Get("traceparent").Str
	if parent == "" {
		return trace.SpanContext{}
	}
	carrier := propagation.MapCarrier{"traceparent": parent, "tracestate": meta.Get("tracestate").Str}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
}
