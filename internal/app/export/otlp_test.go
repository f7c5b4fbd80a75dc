package export

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// batchOf has one span, of the server "files".
func batchOf(name string) ptrace.Traces {
	batch := spans.NewBatch()
	batch.Add(spans.Source{Service: "files"}).SetName(name)
	return batch.Take()
}

func spanNames(td ptrace.Traces) []string {
	var names []string
	for c := range call.All(td) {
		names = append(names, c.Name())
	}
	return names
}

func TestBatchesAreWrittenAsOneDocumentOnOneLine(t *testing.T) {
	for _, names := range [][]string{nil, {"a"}, {"a", "b", "c"}} {
		var out strings.Builder
		w := OTLPWriter{Out: &out}
		for _, name := range names {
			require.NoError(t, w.Write(batchOf(name)))
		}
		require.NoError(t, w.Close())

		td, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces([]byte(out.String()))
		require.NoError(t, err)
		require.Equal(t, names, spanNames(td))
		require.Equal(t, 1, strings.Count(out.String(), "\n"))
	}
}

// upload is one request that a backend got.
type upload struct {
	path, authorization string
	traces              ptrace.Traces
}

// startBackend answers its requests with these statuses in turn. It also clears the OTEL_* variables.
func startBackend(t *testing.T, statuses ...int) (*url.URL, <-chan upload) {
	testkit.Home(t)
	uploads := make(chan upload, len(statuses))
	answers := make(chan int, len(statuses))
	for _, status := range statuses {
		answers <- status
	}

	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		assert.NoError(t, err)
		td, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(body)
		assert.NoError(t, err)
		uploads <- upload{path: req.URL.Path, authorization: req.Header.Get("Authorization"), traces: td}
		w.WriteHeader(<-answers)
	}))
	t.Cleanup(backend.Close)

	endpoint, err := url.Parse(backend.URL)
	require.NoError(t, err)
	return endpoint, uploads
}

func TestSenderUsesTheEndpointsPathAndUser(t *testing.T) {
	tests := []struct {
		name, path                  string
		user                        *url.Userinfo
		wantPath, wantAuthorization string
	}{
		{name: "only a host", wantPath: "/v1/traces"},
		{name: "a path", path: "/otlp", wantPath: "/otlp"},
		{name: "a user", user: url.UserPassword("a", "b"), wantPath: "/v1/traces", wantAuthorization: "Basic YTpi"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			endpoint, uploads := startBackend(t, http.StatusOK)
			endpoint.Path = test.path
			endpoint.User = test.user
			sender, err := NewSender(endpoint, time.Minute)
			require.NoError(t, err)

			require.NoError(t, sender.Send(t.Context(), batchOf("a")))

			got := <-uploads
			require.Equal(t, test.wantPath, got.path)
			require.Equal(t, test.wantAuthorization, got.authorization)
			require.Equal(t, []string{"a"}, spanNames(got.traces))
			require.Equal(t, 1, sender.Spans)
		})
	}
}

func TestSenderFollowsTheEnvironmentButKeepsTheServersLabel(t *testing.T) {
	endpoint, uploads := startBackend(t, http.StatusOK)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint.String())
	t.Setenv("OTEL_RESOURCE_ATTRIBUTES", "team=tea,service.name=other")
	sender, err := NewSender(nil, time.Minute)
	require.NoError(t, err)

	require.NoError(t, sender.Send(t.Context(), batchOf("a")))

	got := <-uploads
	attributes := got.traces.ResourceSpans().At(0).Resource().Attributes().AsRaw()
	require.Equal(t, "tea", attributes["team"])
	require.Equal(t, "files", attributes["service.name"])
}

func TestSenderRetriesABusyBackend(t *testing.T) {
	endpoint, uploads := startBackend(t, http.StatusServiceUnavailable, http.StatusOK)
	sender, err := NewSender(endpoint, time.Minute)
	require.NoError(t, err)

	require.NoError(t, sender.Send(t.Context(), batchOf("a")))

	require.Len(t, uploads, 2)
	require.Equal(t, 1, sender.Spans)
}

func TestSenderReportsARefusal(t *testing.T) {
	endpoint, _ := startBackend(t, http.StatusBadRequest)
	sender, err := NewSender(endpoint, time.Minute)
	require.NoError(t, err)

	err = sender.Send(t.Context(), batchOf("a"))

	require.ErrorContains(t, err, "the backend did not take the spans: ")
	require.ErrorContains(t, err, "400")
	require.Zero(t, sender.Spans)
}
