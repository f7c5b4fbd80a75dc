package mcpfilterprocessor

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/processor/mcpfilterprocessor/internal/metadata"
)

// NewFactory returns the factory of the mcp_filter processor.
func NewFactory() processor.Factory {
	return processor.NewFactory(metadata.Type, createDefaultConfig,
		processor.WithTraces(createTraces, metadata.TracesStability))
}

func createDefaultConfig() component.Config {
	return &Config{MaxHeldSpans: filter.DefaultMaxHeld}
}

func createTraces(
	ctx context.Context, set processor.Settings, cfg component.Config, next consumer.Traces,
) (processor.Traces, error) {
	p, err := newPicker(cfg.(*Config))
	if err != nil {
		return nil, err
	}
	if p.calls != nil {
		p.calls.Meter = telemetry.New(set.ID, set.TelemetrySettings)
	}
	return processorhelper.NewTraces(ctx, set, cfg, next, p.pick,
		processorhelper.WithCapabilities(consumer.Capabilities{MutatesData: true}))
}
