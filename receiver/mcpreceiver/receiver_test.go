package mcpreceiver

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/extension/extensiontest"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/mcpotel/mcpotel/internal/capture/shipper"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

type host map[component.ID]component.Component

func (h host) GetExtensions() map[component.ID]component.Component { return h }

func start(t *testing.T, settings map[string]any, next consumer.Traces, extensions host) (stop func()) {
	cfg := createDefaultConfig().(*Config)
	require.NoError(t, confmap.NewFromStringMap(settings).Unmarshal(cfg))
	require.NoError(t, cfg.Validate())
	r, err := newReceiver(cfg, settingsWithID(), next)
	require.NoError(t, err)
	require.NoError(t, r.Start(t.Context(), extensions))
	return func() { require.NoError(t, r.Shutdown(context.Background())) }
}

func received(t *testing.T, sink *consumertest.TracesSink) string {
	var b strings.Builder
	for _, td := range sink.AllTraces() {
		require.NoError(t, framespan.Decode(context.Background(), td, func(e *recording.Entry) {
			if e.IsFrame() {
				b.WriteString(e.Line + "\n")
			}
		}))
	}
	return b.String()
}

func ship(t *testing.T, address, text string) error {
	s, err := shipper.New(address, shipper.Access{}, func(error) {})
	require.NoError(t, err)
	return s.Send(t.Context(), testkit.Entries(t, text))
}

func TestTakesTheLargestFrameThatIsRecorded(t *testing.T) {
	address, sink := testkit.FreeAddress(t), new(consumertest.TracesSink)
	defer start(t, map[string]any{"endpoint": address}, sink, nil)()
	largest := frame.Frame{Session: "00000000000000a1", Seq: 2, Time: testkit.Epoch, Kind: frame.Stderr, Body: strings.Repeat("\xff", frame.DefaultMaxSize), EOL: "\n"}
	text := testkit.Recording(t, "start") + string(frame.Append(nil, &largest)) + "\n"
	require.NoError(t, ship(t, address, text))
	require.Equal(t, sha256.Sum256([]byte(text)), sha256.Sum256([]byte(received(t, sink))))
}

func TestFrameOverItsLimitArrivesAsAStub(t *testing.T) {
	address, sink := testkit.FreeAddress(t), new(consumertest.TracesSink)
	defer start(t, map[string]any{"endpoint": address, "max_request_body_size": 100_000}, sink, nil)()
	require.NoError(t, ship(t, address, testkit.Recording(t, testkit.Calls(1, 3<<20)+"end")))
	require.Contains(t, received(t, sink), `"refused":"too large"`)
	require.Contains(t, received(t, sink), `"kind":"end"`)
}

func TestFailureDownstreamIsNeverBlamedOnAFrame(t *testing.T) {
	address := testkit.FreeAddress(t)
	defer start(t, map[string]any{"endpoint": address}, consumertest.NewErr(consumererror.NewPermanent(errors.New("disk full"))), nil)()
	require.ErrorContains(t, ship(t, address, testkit.Recording(t, "end")), "503 Service Unavailable")
}

func TestBadRequestsAreRefusedAndHarmNothing(t *testing.T) {
	address, sink := testkit.FreeAddress(t), new(consumertest.TracesSink)
	defer start(t, map[string]any{"endpoint": address, "allowed_hosts": []string{"collector.test"}}, sink, nil)()
	good, err := new(ptrace.JSONMarshaler).MarshalTraces(testkit.FrameSpans(t, "! log\nend"))
	require.NoError(t, err)
	post := func(body string, edit func(*http.Request)) int {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+framespan.Path, strings.NewReader(body))
		require.NoError(t, err)
		req.Header.Set("Content-Type", "application/json")
		edit(req)
		resp, err := http.DefaultClient.Do(req)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		return resp.StatusCode
	}
	for name, c := range map[string]struct {
		old, new string
		want     int
	}{
		"not JSON":        {`{"resourceSpans"`, "x", 400},
		"another span":    {`"name":"mcpotel.frame"`, `"name":"GET /"`, 400},
		"no line":         {"mcpotel.frame.line", "x", 400},
		"two lines":       {`\"seq\":2`, `\n\"seq\":2`, 400},
		"a path as id":    {"00000000000000a1", "../a1", 400},
		"another session": {`a1\",\"seq\":3`, `a2\",\"seq\":3`, 400},
		"a later format":  {`\"version\":1`, `\"version\":2`, 501},
	} {
		require.True(t, bytes.Contains(good, []byte(c.old)), name)
		require.Equal(t, c.want, post(strings.ReplaceAll(string(good), c.old, c.new), func(*http.Request) {}), name)
	}
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	require.Equal(t, 400, post(string(good), header("Content-Type", "application/x-protobuf")))
	require.Equal(t, 400, post(string(good), header("Content-Encoding", "gzip")))
	require.Equal(t, 415, post(string(good), header("Content-Type", "text/plain")))
	require.Equal(t, 403, post(string(good), header("Origin", "http://page.test")))
	require.Equal(t, 403, post(string(good), func(r *http.Request) { r.Host = "other.test" }))
	require.Equal(t, 404, post(string(good), func(r *http.Request) { r.URL.Path = "/v1/traces" }))
	require.Equal(t, 405, post(string(good), func(r *http.Request) { r.Method = http.MethodPut }))
	require.Zero(t, sink.SpanCount())

	require.Equal(t, 200, post(string(good), func(r *http.Request) { r.Host = "collector.test:4319" }))
	require.Equal(t, 3, sink.SpanCount())
}

func TestFollowsAFolderAndGoesOnAfterARestart(t *testing.T) {
	factory := filestorage.NewFactory()
	storageConfig := factory.CreateDefaultConfig().(*filestorage.Config)
	storageConfig.Directory = t.TempDir()
	storage, err := factory.Create(t.Context(), extensiontest.NewNopSettings(factory.Type()), storageConfig)
	require.NoError(t, err)
	extensions := host{component.NewID(factory.Type()): storage}

	dir, sink := t.TempDir(), new(consumertest.TracesSink)
	settings := map[string]any{"endpoint": "", "paths": []string{dir}, "storage": "file_storage", "poll_interval": 5 * time.Millisecond}
	text := testkit.Recording(t, testkit.Calls(20, 5)+"end")
	grow := func(size int) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "a.jsonl"), []byte(text[:size]), 0o600))
	}

	grow(len(text) / 2)
	stop := start(t, settings, sink, extensions)
	testkit.Wait(t, "the first half", func() bool { return sink.SpanCount() > 0 })
	stop()
	grow(len(text))
	start(t, settings, sink, extensions)() // stopping at once still reads what is there
	require.Equal(t, text, received(t, sink))
}

func TestReadingOnceNeedsItsFile(t *testing.T) {
	cfg := createDefaultConfig().(*Config)
	cfg.Server.NetAddr.Endpoint = ""
	require.ErrorContains(t, cfg.Validate(), "set endpoint or paths")

	cfg.Paths, cfg.Follow = []string{filepath.Join(t.TempDir(), "absent")}, false
	r, err := newReceiver(cfg, receivertest.NewNopSettings(NewFactory().Type()), consumertest.NewNop())
	require.NoError(t, err)
	require.ErrorIs(t, r.Start(t.Context(), host{}), os.ErrNotExist)
}

// settingsWithID keeps the id that stored marks go by.
func settingsWithID() receiver.Settings {
	set := receivertest.NewNopSettings(NewFactory().Type())
	set.ID = component.NewID(NewFactory().Type())
	return set
}
