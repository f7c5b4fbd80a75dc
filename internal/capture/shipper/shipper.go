// Package shipper delivers recorded frames to a collector, at least once and in order.
package shipper

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Shipper sends entries to one collector. It is for one goroutine at a time.
type Shipper struct {
	// Collector is the collector's URL, without credentials.
	Collector string

	access    Access
	exporter  *otlptrace.Exporter
	transport *transport
	maker     spanMaker
	warn      func(error)
	stubbed   bool
}

// ParseURL reads the address of an HTTP endpoint. A bare host:port means http.
func ParseURL(address string) (*url.URL, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("expected a URL that starts with http:// or https://")
	}
	if u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("the URL cannot have a query or fragment")
	}
	u.Path, u.RawPath = strings.TrimSuffix(u.Path, "/"), ""
	return u, nil
}

// Access is what a collector may ask of its senders.
type Access struct {
	// CA is a PEM file of further authorities to trust. TokenFile holds a bearer token.
	CA, TokenFile string
}

// New returns a Shipper. warn hears of the first frame that is replaced by a stub.
//
// It removes OTEL_* from this process's environment. Those variables belong to
// the wrapped server, and the SDK has no switch to ignore them.
func New(collector string, access Access, warn func(error)) (*Shipper, error) {
	u, err := ParseURL(collector)
	if err != nil {
		return nil, err
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(strings.ToUpper(name), "OTEL_") {
			_ = os.Unsetenv(name)
		}
	}
	if host := u.Hostname(); access.TokenFile != "" && u.Scheme == "http" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		warn(fmt.Errorf("the token goes to %s unencrypted; use an https URL", u.Host))
	}
	s := &Shipper{access: access, warn: warn}
	if s.transport, err = newTransport(u.User, access); err != nil {
		return nil, err
	}
	u.User, u.Path = nil, strings.TrimSuffix(u.Path, framespan.Path)
	s.Collector = u.String()
	s.exporter, err = otlptracehttp.New(context.Background(),
		otlptracehttp.WithEndpointURL(s.Collector+framespan.Path),
		otlptracehttp.WithHTTPClient(s.transport.client()),
		otlptracehttp.WithMaxRequestSize(0),
		otlptracehttp.WithRetry(otlptracehttp.RetryConfig{Enabled: false}))
	return s, err
}

// Send makes one attempt to deliver entries. After an error, all of them must be sent again.
func (s *Shipper) Send(ctx context.Context, entries []recording.Entry) error {
	// A request has one routing key.
	var keys []string
	routes, keyOf := map[string][]recording.Entry{}, map[*recording.Session]string{}
	for _, e := range entries {
		key, known := keyOf[e.Session]
		if !known {
			key = framespan.RoutingKey(e.Session)
			keyOf[e.Session] = key
		}
		if routes[key] == nil {
			keys = append(keys, key)
		}
		routes[key] = append(routes[key], e)
	}
	for _, s.transport.route = range keys {
		if err := s.send(ctx, routes[s.transport.route]); err != nil {
			return err
		}
	}
	return nil
}

// send halves a request that is refused, to find the frame at fault.
func (s *Shipper) send(ctx context.Context, entries []recording.Entry) error {
	err := s.post(ctx, entries)
	if s.refusal() == "" {
		return err
	}
	half := len(entries) / 2
	if half == 0 {
		return s.replace(ctx, entries[0], err)
	}
	if err := s.send(ctx, entries[:half]); err != nil {
		return err
	}
	return s.send(ctx, entries[half:])
}

// refusal says why the last request was refused, if that could be for what it held.
func (s *Shipper) refusal() string {
	switch s.transport.status {
	case http.StatusRequestEntityTooLarge:
		return "too large"
	case http.StatusBadRequest:
		return "malformed"
	default:
		return ""
	}
}

// replace sends a stub for a frame that was refused with err. A collector may refuse
// everything for a while, so it must first take another frame and then refuse this one again.
func (s *Shipper) replace(ctx context.Context, e recording.Entry, err error) error {
	start := recording.Entry{Session: e.Session, Number: max(1, e.Number-e.Frame.Seq+1), Line: e.Session.StartLine, Frame: e.Session.Start}
	if !e.IsFrame() || e.Frame.Kind == frame.Start || start.IsFrame() && s.post(ctx, []recording.Entry{start}) != nil {
		return err
	}
	err = s.post(ctx, []recording.Entry{e})
	reason := s.refusal()
	if reason == "" {
		return err
	}
	e.Frame = e.Frame.Stub(reason)
	e.Line = string(frame.Append(nil, &e.Frame))
	if err := s.post(ctx, []recording.Entry{e}); err != nil {
		return err
	}
	if !s.stubbed {
		s.stubbed = true
		s.warn(fmt.Errorf("%s:%d: the collector refused this frame as %s and got a stub; the recording keeps it whole", e.Session.File, e.Number, reason))
	}
	return nil
}

func (s *Shipper) post(ctx context.Context, entries []recording.Entry) error {
	s.transport.status = 0
	err := s.exporter.ExportSpans(ctx, s.maker.make(entries))
	return s.explain(err)
}

// Probe reports whether the collector would take frames, by sending none.
func (s *Shipper) Probe(ctx context.Context) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.Collector+framespan.Path, http.NoBody)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-protobuf")
	resp, err := s.transport.client().Do(req)
	if err == nil {
		if _ = resp.Body.Close(); resp.StatusCode != http.StatusOK {
			err = errors.New(resp.Status)
		}
	}
	return s.explain(err)
}

func (s *Shipper) explain(err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the collector at %s: %w", s.Collector, failed.Err)
	}
	switch status := s.transport.status; status {
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return fmt.Errorf("%s is not an mcp receiver (HTTP %d); --collector takes otelcol-mcp's port 4319, and a plain OTLP backend is for `mcpotel send --otlp`", s.Collector, status)
	case http.StatusUnauthorized:
		return fmt.Errorf("the collector at %s answered 401 Unauthorized; --collector-token-file gives it a token", s.Collector)
	case 0, http.StatusOK:
		return fmt.Errorf("the collector at %s did not take every frame: %s", s.Collector, text.Inert(text.Excerpt(err.Error())))
	default:
		return fmt.Errorf("the collector at %s answered %d %s", s.Collector, status, strings.TrimSpace(http.StatusText(status)+s.transport.reason))
	}
}

// retry calls send until it succeeds, ctx ends, or patience runs out. Zero patience has no limit.
func retry(ctx context.Context, patience time.Duration, send func() error, onFailure func(error)) error {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.MaxInterval = 100*time.Millisecond, 2*time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, send() },
		backoff.WithBackOff(delays),
		backoff.WithMaxElapsedTime(patience),
		backoff.WithNotify(func(err error, _ time.Duration) { onFailure(err) }))
	if failed := backoff.AsRetryError(err); failed != nil {
		return failed.LastErr
	}
	return err
}
