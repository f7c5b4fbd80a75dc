package mcpredactprocessor

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/mcpotel/mcpotel/processor/mcpredactprocessor/internal/metadata"
)

// NewFactory returns the factory of the mcp_redact processor.
func NewFactory() processor.Factory {
	return processor.NewFactory(metadata.Type, createDefaultConfig,
		processor.WithTraces(createTraces, metadata.TracesStability))
}

func createDefaultConfig() component.Config { return &Config{} }

func createTraces(
	ctx context.Context, set processor.Settings, cfg component.Config, next consumer.Traces,
) (processor.Traces, error) {
	config := cfg.(*Config)
	stage, err := config.stage()
	if err != nil {
		return nil, err
	}

	r := &redactor{stage: stage, linger: config.Linger}
	return processorhelper.NewTraces(ctx, set, cfg, next, r.redact,
		processorhelper.WithShutdown(r.shutdown),
		processorhelper.WithCapabilities(consumer.Capabilities{MutatesData: true}))
}
