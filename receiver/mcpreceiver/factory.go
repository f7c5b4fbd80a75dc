package mcpreceiver

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/receiver"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/receiver/mcpreceiver/internal/metadata"
)

const (
	defaultEndpoint     = "127.0.0.1:4319"
	defaultPollInterval = 500 * time.Millisecond
)

// NewFactory returns the factory of the mcp receiver.
func NewFactory() receiver.Factory {
	return receiver.NewFactory(
		metadata.Type,
		createDefaultConfig,
		receiver.WithTraces(createTraces, metadata.TracesStability),
	)
}

func createDefaultConfig() component.Config {
	server := confighttp.NewDefaultServerConfig()
	server.NetAddr.Endpoint = defaultEndpoint
	// The largest frame grows by a third as base64, and follows a batch of small ones.
	server.MaxRequestBodySize = 2 * frame.DefaultMaxSize
	// The answer waits for the pipeline, which blocks while a queue is full.
	server.WriteTimeout = 0
	return &Config{Server: server, Follow: true, PollInterval: defaultPollInterval}
}

func createTraces(
	_ context.Context,
	set receiver.Settings,
	cfg component.Config,
	next consumer.Traces,
) (receiver.Traces, error) {
	return newReceiver(cfg.(*Config), set, next)
}
