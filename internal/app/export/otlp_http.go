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

// Sender sends spans over OTLP/HTTP. It follows the OTEL_* variables, as any SDK does.
type Sender struct {
	// Spans counts what the backend has taken.
	Spans  int
	client otlptrace.Client
}

// NewSender sends to endpoint or, if that is nil, to the one in the environment.
// Each batch is retried for as long as patience. Zero has no limit.
func NewSender(endpoint *url.URL, patience time.Duration) (*Sender, error) {
	options := []otlptracehttp.Option{otlptracehttp.WithRetry(otlptracehttp.RetryConfig{
		Enabled: true, InitialInterval: 250 * time.Millisecond, MaxInterval: 2 * time.Second, MaxElapsedTime: patience,
	})}
	if endpoint != nil {
		u := *endpoint
		if u.User = nil; u.Path == "" {
			u.Path = "/v1/traces"
		}
		options = append(options, otlptracehttp.WithEndpointURL(u.String()))
		if user := endpoint.User; user != nil {
			password, _ := user.Password()
			basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
			options = append(options, otlptracehttp.WithHeaders(map[string]string{"Authorization": "Basic " + basic}))
		}
	}
	s := &Sender{client: otlptracehttp.NewClient(options...)}
	return s, s.client.Start(context.Background())
}

// Send delivers a batch.
func (s *Sender) Send(ctx context.Context, td ptrace.Traces) error {
	for _, rs := range td.ResourceSpans().All() {
		for _, kv := range resource.Environment().Attributes() {
			// service.name stays the server's label.
			if _, ours := rs.Resource().Attributes().Get(string(kv.Key)); !ours {
				rs.Resource().Attributes().PutStr(string(kv.Key), kv.Value.AsString())
			}
		}
	}
	var request tracepb.TracesData
	data, err := new(ptrace.ProtoMarshaler).MarshalTraces(td)
	if err == nil {
		err = proto.Unmarshal(data, &request)
	}
	if err == nil {
		err = s.client.UploadTraces(ctx, request.GetResourceSpans())
	}
	if err != nil {
		return fmt.Errorf("the backend did not take the spans: %s", text.Clip(secret.Scrub(err.Error()), 500))
	}
	s.Spans += td.SpanCount()
	return nil
}
