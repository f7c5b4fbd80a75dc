package harexporter

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/mcpotel/mcpotel/exporter/harexporter/internal/metadata"
	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
)

const (
	defaultIdleTimeout  = 10 * time.Minute
	defaultMaxHeldBytes = 256 << 20
)

// NewFactory returns the factory of the har exporter.
func NewFactory() exporter.Factory {
	return exporter.NewFactory(
		metadata.Type,
		createDefaultConfig,
		exporter.WithTraces(createTraces, metadata.TracesStability),
	)
}

func createDefaultConfig() component.Config {
	return &Config{IdleTimeout: defaultIdleTimeout, MaxHeldBytes: defaultMaxHeldBytes}
}

func createTraces(ctx context.Context, set exporter.Settings, cfg component.Config) (exporter.Traces, error) {
	e := newExporter(cfg.(*Config), set.Logger)
	e.meter = telemetry.New(set.ID, set.TelemetrySettings)

	return exporterhelper.NewTraces(ctx, set, cfg, e.consume,
		exporterhelper.WithTimeout(exporterhelper.TimeoutConfig{}), // none
		exporterhelper.WithStart(e.start),
		exporterhelper.WithShutdown(e.shutdown),
	)
}
