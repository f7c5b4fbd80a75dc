// Package telemetry reports the components' own metrics, beyond those that the Collector's helpers keep.
//
// What happens often is counted, not logged. All components share three instruments: mcpotel_dropped,
// mcpotel_evicted and mcpotel_held. Two attributes tell their series apart, as in
//
//	mcpotel_evicted{component="mcp_call", what="sessions"}
package telemetry

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

// The values of the attribute "what". docs/guides/collector.md says which component counts which.
const (
	Sessions    = "sessions"
	Clients     = "clients"
	Calls       = "calls"
	Operations  = "operations"
	Agents      = "agents"
	Definitions = "definitions"
	Traces      = "traces"
	Files       = "files"
	Spans       = "spans"
	Bytes       = "bytes"
	Payloads    = "payloads"
	Requests    = "requests"
	Malformed   = "malformed_frames"
	Unreadable  = "unreadable_lines"
)

// Meter reports for one component. A nil Meter reports nothing.
type Meter struct {
	component        attribute.KeyValue
	dropped, evicted metric.Int64Counter
	held             metric.Int64Gauge
}

// New returns the Meter of a component.
func New(id component.ID, settings component.TelemetrySettings) *Meter {
	m := &Meter{component: attribute.String("component", id.String())}
	meter := settings.MeterProvider.Meter(attr.Scope)

	// These fail only for a name that is not valid.
	m.dropped, _ = meter.Int64Counter("mcpotel_dropped",
		metric.WithDescription("What a component could not use or keep."))
	m.evicted, _ = meter.Int64Counter("mcpotel_evicted",
		metric.WithDescription("What a component gave up at one of its limits."))
	m.held, _ = meter.Int64Gauge("mcpotel_held",
		metric.WithDescription("What a component holds in memory."))
	return m
}

func (m *Meter) about(what string) metric.MeasurementOption {
	return metric.WithAttributes(m.component, attribute.String("what", what))
}

// Dropped counts n things that could not be used or kept.
func (m *Meter) Dropped(what string, n int) {
	if m != nil && n > 0 {
		m.dropped.Add(context.Background(), int64(n), m.about(what))
	}
}

// Evicted counts one thing that was given up at a limit, if that happened, as the Add of an LRU cache reports.
func (m *Meter) Evicted(what string, happened bool) {
	if m != nil && happened {
		m.evicted.Add(context.Background(), 1, m.about(what))
	}
}

// Held records how much the component has in memory.
func (m *Meter) Held(what string, n int) {
	if m != nil {
		m.held.Record(context.Background(), int64(n), m.about(what))
	}
}
