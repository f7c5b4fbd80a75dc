package telemetry

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
)

// series returns the values of a counter or a gauge by "component what".
func series(t *testing.T, collected *componenttest.Telemetry, name string) map[string]int64 {
	t.Helper()
	instrument, err := collected.GetMetric(name)
	require.NoError(t, err)

	var points []metricdata.DataPoint[int64]
	switch data := instrument.Data.(type) {
	case metricdata.Sum[int64]:
		points = data.DataPoints
	case metricdata.Gauge[int64]:
		points = data.DataPoints
	}

	values := map[string]int64{}
	for _, point := range points {
		id, _ := point.Attributes.Value("component")
		what, _ := point.Attributes.Value("what")
		values[id.AsString()+" "+what.AsString()] = point.Value
	}
	return values
}

func TestMeter(t *testing.T) {
	const evicted, hadRoom = true, false
	collected := componenttest.NewTelemetry()
	m := New(component.MustNewID("mcp_call"), collected.NewTelemetrySettings())

	m.Dropped(Payloads, 2)
	m.Dropped(Payloads, 3)
	m.Dropped(Spans, 0)
	require.Equal(t, map[string]int64{"mcp_call payloads": 5}, series(t, collected, "mcpotel_dropped"))

	m.Evicted(Sessions, evicted)
	m.Evicted(Calls, hadRoom)
	require.Equal(t, map[string]int64{"mcp_call sessions": 1}, series(t, collected, "mcpotel_evicted"))

	m.Held(Bytes, 100)
	m.Held(Bytes, 40)
	require.Equal(t, map[string]int64{"mcp_call bytes": 40}, series(t, collected, "mcpotel_held"))
}

func TestANilMeterReportsNothing(t *testing.T) {
	const evicted = true
	var m *Meter
	require.NotPanics(t, func() {
		m.Dropped(Spans, 1)
		m.Evicted(Calls, evicted)
		m.Held(Bytes, 1)
	})
}
