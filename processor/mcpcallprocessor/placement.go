package mcpcallprocessor

import (
	"context"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// turnIdle is the silence, by recorded time, after which a turn's trace gets its root.
const turnIdle = 10 * time.Minute

var noHostIDs run.HostIDs

// placement is where a span sits. It is decided on arrival and never revised.
type placement struct {
	run        run.Key
	host       run.HostIDs
	trace      pcommon.TraceID
	parent     pcommon.SpanID
	traceState string
	// fromCaller says that the trace is the caller's, and so is its root.
	fromCaller bool
	// confidence is how sure it is that the span belongs to another call, where only timing says so.
	confidence string
	// during names that call.
	during string
	// inCall says that parent is a call of this session.
	inCall bool
	// callFrame is that call's first.
	callFrame int64
	// hourEnds is when an hourly trace takes no more calls.
	hourEnds time.Time
}

func (p placement) under(parent pcommon.SpanID) placement {
	p.parent, p.confidence, p.during, p.host.ToolCall = parent, "", "", ""
	p.inCall = false
	return p
}

// childPlacement is the place of what happens during a call.
func (c *callState) childPlacement() placement {
	p := c.place.under(c.spanID)
	p.inCall, p.callFrame = true, c.at.seq
	return p
}

func (s *session) placeCall(c *callState, meta gjson.Result) placement {
	var host run.HostIDs
	if meta.Exists() {
		host = run.ReadHostIDs(meta)
	}
	p := s.placeInRun(host, c.at.time)
	clientCall := c.dir == frame.ToServer && c.id != ""
	// Clients put no context on notifications, which would otherwise start a second trace for one run.
	if !clientCall && s.client.latestPlace.fromCaller && host.Conversation == "" {
		p = s.client.latestPlace.under(s.client.latestPlace.parent)
	}
	if c.dir == frame.ToClient && c.method != mcp.Ping {
		p = s.placeDuringWork(c, p)
	}
	caller := traceContext(meta.Get("traceparent").Str, meta.Get("tracestate").Str)
	if !caller.IsValid() {
		caller = c.httpContext()
	}
	if caller.IsValid() {
		p.trace, p.parent, p.traceState = pcommon.TraceID(caller.TraceID()), pcommon.SpanID(caller.SpanID()), caller.TraceState().String()
		p.fromCaller, p.confidence, p.inCall = true, "", false
	}
	if clientCall {
		s.client.latestPlace = p
	}
	return p
}

// placeDuringWork ties what a server says to the call that it is working on. Only a call's own stream makes that certain.
func (s *session) placeDuringWork(c *callState, otherwise placement) placement {
	if own := c.exchange.onlyCall(); own != nil {
		p := own.childPlacement()
		p.confidence, p.during = attr.Certain, own.subject()
		return p
	}
	const compared = 16
	var during []*callState
	for e := s.client.calls.working.Front(); e != nil && len(during) < compared; e = e.Next() {
		if open := e.Value.(*callState); mcp.IsWork(open.method) || open.method == mcp.TaskResult {
			during = append(during, open)
		} else if s.client.calls.working.Len() > compared {
			return otherwise
		}
	}
	if len(during) == 1 {
		p := during[0].childPlacement()
		p.confidence, p.during = attr.Inferred, during[0].subject()
		return p
	}
	if len(during) > 1 && c.id != "" {
		// Which call asked is not known, but its run and trace are if they all share them.
		first := during[0].place
		if !slices.ContainsFunc(during, func(open *callState) bool { return open.place.trace != first.trace || open.place.run != first.run }) {
			otherwise = first.under(first.parent)
		}
		otherwise.confidence = attr.Ambiguous
	}
	return otherwise
}

func (s *session) placeInRun(host run.HostIDs, at time.Time) placement {
	p := placement{run: s.client.run.OfCall(host), host: host}
	if s.client.origin.IsZero() {
		s.client.origin = at
	}
	if host.Turn != "" {
		p.trace = p.run.TurnTrace(host.Turn)
	} else {
		p.trace, p.hourEnds = p.run.HourTrace(s.client.origin, at)
	}
	p.parent = rootSpanID(p.trace)
	return p
}

// httpContext is the trace context of the HTTP request that a call came in.
func (c *callState) httpContext() trace.SpanContext {
	if c.exchange == nil || c.dir != frame.ToServer {
		return trace.SpanContext{}
	}
	return traceContext(c.exchange.request.Headers.Get("Traceparent"), c.exchange.request.Headers.Get("Tracestate"))
}

func traceContext(parent, state string) trace.SpanContext {
	if parent == "" {
		return trace.SpanContext{}
	}
	carrier := propagation.MapCarrier{"traceparent": parent, "tracestate": state}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
}
