package export

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

const (
	// defaultPath is for an endpoint that names none.
	defaultPath = "/v1/traces"

	firstRetryDelay   = 250 * time.Millisecond
	longestRetryDelay = 2 * time.Second

	// maxErrorText bounds an error, which may quote a whole page from the backend.
	maxErrorText = 500
)

// Sender sends spans over OTLP/HTTP. It follows the OTEL_* variables, as any SDK does.
type Sender struct {
	// Spans counts those that the backend has taken.
	Spans int

	client otlptrace.Client
}

// NewSender sends to endpoint or, if that is nil, to the one in the environment.
// Each batch is retried for as long as retryFor or, if that is zero, without end.
func NewSender(endpoint *url.URL, retryFor time.Duration) (*Sender, error) {
	options := []otlptracehttp.Option{
		otlptracehttp.WithRetry(otlptracehttp.RetryConfig{
			Enabled:         true,
			InitialInterval: firstRetryDelay,
			MaxInterval:     longestRetryDelay,
			MaxElapsedTime:  retryFor,
		}),
	}
	if endpoint != nil {
		options = append(options, endpointOptions(*endpoint)...)
	}

	s := &Sender{client: otlptracehttp.NewClient(options...)}
	return s, s.client.Start(context.Background())
}

// endpointOptions moves a user and password from the URL, where the client would ignore them, into a header.
func endpointOptions(endpoint url.URL) []otlptracehttp.Option {
	user := endpoint.User
	endpoint.User = nil
	if endpoint.Path == "" {
		endpoint.Path = defaultPath
	}

	options := []otlptracehttp.Option{otlptracehttp.WithEndpointURL(endpoint.String())}
	if user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		options = append(options, otlptracehttp.WithHeaders(map[string]string{"Authorization": "Basic " + basic}))
	}
	return options
}

// Send delivers a batch, to whose resources it adds the attributes of the environment.
func (s *Sender) Send(ctx context.Context, td ptrace.Traces) error {
	addEnvironmentAttributes(td)

	if err := s.upload(ctx, td); err != nil {
		return fmt.Errorf("the backend did not take the spans: %s", text.Clip(secret.Scrub(err.Error()), maxErrorText))
	}
	s.Spans += td.SpanCount()
	return nil
}

// addEnvironmentAttributes adds OTEL_RESOURCE_ATTRIBUTES. It replaces nothing, so service.name stays the server's label.
func addEnvironmentAttributes(td ptrace.Traces) {
	fromEnvironment := resource.Environment().Attributes()
	for _, resourceSpans := range td.ResourceSpans().All() {
		attributes := resourceSpans.Resource().Attributes()
		for _, kv := range fromEnvironment {
			if _, present := attributes.Get(string(kv.Key)); !present {
				attributes.PutStr(string(kv.Key), kv.Value.AsString())
			}
		}
	}
}

// upload goes by way of the wire format, since pdata and the SDK's client have different types for the same message.
func (s *Sender) upload(ctx context.Context, td ptrace.Traces) error {
	encoded, err := new(ptrace.ProtoMarshaler).MarshalTraces(td)
	if err != nil {
		return err
	}
	var request tracepb.TracesData
	if err := proto.Unmarshal(encoded, &request); err != nil {
		return err
	}
	return s.client.UploadTraces(ctx, request.GetResourceSpans())
}
