package shipper

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"golang.org/x/net/http/httpguts"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/capture/localca"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
)

const (
	// expectAbove is the size above which a request waits for "100 Continue" before it sends its body.
	// A refusal in the middle of an upload would arrive as a broken pipe, not as a 413.
	expectAbove = 256 << 10
	// maxResponse is how much of a response is read.
	maxResponse = 64 << 10
)

// client posts OTLP/HTTP requests to one collector.
//
// The OpenTelemetry SDK's provider and exporter are not used for this. They always read the OTEL_*
// variables, which in a shim belong to the wrapped server, and no option keeps them from adding
// resource attributes or from complaining on stderr.
type client struct {
	// collector is the URL, without credentials and without the path for frames.
	collector string
	// user is for basic authentication, and takes the place of a token. It may be nil.
	user   *url.Userinfo
	access Access
	http   *http.Client
}

// newClient returns a client that uses no proxy and follows no redirect,
// so that frames go only to the collector that was named.
func newClient(collector *url.URL, access Access) (*client, error) {
	roots, err := localca.Trusting(access.CA)
	if err != nil {
		return nil, err
	}

	base := *collector
	base.User = nil
	base.Path = strings.TrimSuffix(base.Path, framespan.Path)

	return &client{
		collector: base.String(),
		user:      collector.User,
		access:    access,
		http: &http.Client{
			Timeout:       10 * time.Minute,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Transport: &http.Transport{
				TLSClientConfig:       &tls.Config{RootCAs: roots},
				DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
				TLSHandshakeTimeout:   10 * time.Second,
				ResponseHeaderTimeout: time.Minute,
				ExpectContinueTimeout: time.Second,
				IdleConnTimeout:       50 * time.Second,
			},
		},
	}, nil
}

// export posts an encoded OTLP request. It fails unless the collector took every span.
func (c *client) export(ctx context.Context, routingKey string, request []byte) error {
	resp, err := c.post(ctx, routingKey, request)
	if err != nil {
		return err
	}
	if resp.status < http.StatusOK || resp.status >= http.StatusMultipleChoices {
		return c.statusError(resp)
	}
	if err := resp.partialFailure(); err != nil {
		return fmt.Errorf("the collector at %s did not take every frame: %s",
			c.collector, printable("traces export: "+err.Error()))
	}
	return nil
}

// probe posts an empty request.
func (c *client) probe(ctx context.Context) error {
	resp, err := c.post(ctx, "", nil)
	if err != nil {
		return err
	}
	if resp.status != http.StatusOK {
		return c.statusError(resp)
	}
	return nil
}

// post fails only if there is no response.
func (c *client) post(ctx context.Context, routingKey string, body []byte) (*response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.collector+framespan.Path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-protobuf")
	req.Header.Set("User-Agent", "mcpotel")
	if routingKey != "" {
		req.Header.Set(framespan.RoutingHeader, routingKey)
	}
	if len(body) > expectAbove {
		req.Header.Set("Expect", "100-continue")
	}
	if err := c.authorize(req); err != nil {
		return nil, c.unreachable(err)
	}

	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.unreachable(err)
	}
	defer resp.Body.Close()

	answer := &response{status: resp.StatusCode, contentType: resp.Header.Get("Content-Type")}
	answer.body, answer.readErr = io.ReadAll(io.LimitReader(resp.Body, maxResponse))
	return answer, nil
}

func (c *client) authorize(req *http.Request) error {
	switch {
	case c.user != nil:
		password, _ := c.user.Password()
		req.SetBasicAuth(c.user.Username(), password)
	case c.access.TokenFile != "":
		// The file is read for each request, so that the token can be rotated.
		token, err := readToken(c.access.TokenFile)
		if err != nil {
			return err
		}
		req.Header.Set("Authorization", "Bearer "+token)
	}
	return nil
}

// readToken returns the bearer token on the first line of a file.
func readToken(path string) (string, error) {
	reader, err := lines.Open(path, lines.Position{})
	if err != nil {
		return "", err
	}
	defer reader.Close()

	line, _ := reader.Next() // an empty file is reported below
	token := strings.TrimPrefix(line, "Bearer ")
	if token == "" || !httpguts.ValidHeaderFieldValue(token) {
		return "", fmt.Errorf("%s holds no token", path)
	}
	return token, nil
}

func (c *client) unreachable(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err // without its copy of the URL
	}
	return fmt.Errorf("cannot reach the collector at %s: %w", c.collector, err)
}

func (c *client) statusError(resp *response) error {
	return &statusError{collector: c.collector, status: resp.status, reason: resp.reason()}
}

// response is a collector's answer.
type response struct {
	status      int
	contentType string
	body        []byte
	// readErr is what broke the body off.
	readErr error
}

// partialFailure returns the complaint that OTLP allows in a successful response, if there is one.
func (r *response) partialFailure() error {
	if r.readErr != nil || len(r.body) == 0 {
		return r.readErr
	}

	var decoded collectorpb.ExportTraceServiceResponse
	var err error
	switch {
	case strings.Contains(r.contentType, "protobuf"):
		err = proto.Unmarshal(r.body, &decoded)
	case strings.Contains(r.contentType, "application/json"):
		err = protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(r.body, &decoded)
	}
	if err != nil {
		return err
	}

	rejected := decoded.GetPartialSuccess().GetRejectedSpans()
	message := decoded.GetPartialSuccess().GetErrorMessage()
	if rejected == 0 && message == "" {
		return nil
	}
	if message == "" {
		message = "empty message"
	}
	return fmt.Errorf("OTLP partial success: %s (%d spans rejected)", message, rejected)
}

// reason is what the body of a refusal says, or "".
func (r *response) reason() string {
	var status statuspb.Status
	if strings.Contains(r.contentType, "protobuf") && proto.Unmarshal(r.body, &status) == nil {
		return printable(status.GetMessage())
	}
	return printable(string(r.body))
}

// printable makes a collector's words short, and safe for a terminal.
func printable(s string) string { return text.Inert(text.Excerpt(s)) }

// statusError is a request that the collector refused.
type statusError struct {
	collector string
	status    int
	reason    string
}

func (e *statusError) Error() string {
	switch e.status {
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return fmt.Sprintf("%s is not an mcp receiver (HTTP %d); --collector takes otelcol-mcp's port 4319, "+
			"and a plain OTLP backend is for `mcpotel send --otlp`", e.collector, e.status)
	case http.StatusUnauthorized:
		return fmt.Sprintf("the collector at %s answered 401 Unauthorized; --collector-token-file gives it a token",
			e.collector)
	}

	said := http.StatusText(e.status)
	if e.reason != "" {
		said += ": " + e.reason
	}
	return fmt.Sprintf("the collector at %s answered %d %s", e.collector, e.status, strings.TrimSpace(said))
}
