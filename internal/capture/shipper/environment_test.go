package shipper

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestOTELVariablesAreNeitherUsedNorChanged(t *testing.T) {
	testkit.Home(t)
	entries := testkit.Entries(t, testkit.Recording(t, "> hello\nend"))
	c := startCollector(t, nil)
	plain, _ := newShipper(t, c.url, Access{})
	require.NoError(t, plain.Send(t.Context(), entries))

	for name, value := range map[string]string{
		"OTEL_SDK_DISABLED":                 "true",
		"OTEL_TRACES_SAMPLER":               "always_off",
		"OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT": "5",
		"OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT":   "1",
		"OTEL_SERVICE_NAME":                 "private",
		"OTEL_RESOURCE_ATTRIBUTES":          "team=private,broken",
		"OTEL_EXPORTER_OTLP_ENDPOINT":       "http://" + testkit.FreeAddress(t),
		"OTEL_EXPORTER_OTLP_HEADERS":        "x-key=private",
		"OTEL_EXPORTER_OTLP_PROTOCOL":       "http/json",
		"OTEL_EXPORTER_OTLP_COMPRESSION":    "gzip",
		"OTEL_EXPORTER_OTLP_CERTIFICATE":    filepath.Join(t.TempDir(), "missing.pem"),
	} {
		t.Setenv(name, value)
	}
	before := os.Environ()
	s, warned := newShipper(t, c.url, Access{})
	require.NoError(t, s.Send(t.Context(), entries))

	require.Equal(t, before, os.Environ())
	require.Empty(t, warned.all())
	requests := c.requests()
	require.Len(t, requests, 2)
	require.Equal(t, linesOf(entries), requests[1].lines)
	require.Equal(t, requests[0], requests[1], "the headers and spans are the same as without the variables")
}
