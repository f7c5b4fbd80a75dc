package transcriptreceiver

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/extension/extensiontest"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
)

type host map[component.ID]component.Component

func (h host) GetExtensions() map[component.ID]component.Component { return h }

// running is a receiver whose pipeline empties and refuses its first batches.
type running struct {
	consumertest.TracesSink
	attempts atomic.Int32
	stop     func()
}

func start(t *testing.T, h host, tune func(*Config)) *running {
	cfg := createDefaultConfig().(*Config)
	cfg.PollInterval = 10 * time.Millisecond
	tune(cfg)
	r := new(running)
	next, err := consumer.NewTraces(func(ctx context.Context, td ptrace.Traces) error {
		if attempt := r.attempts.Add(1); attempt <= 2 {
			call.RemoveIf(td, func(call.Span) bool { return true })
			return errors.New("busy")
		}
		return r.ConsumeTraces(ctx, td)
	})
	require.NoError(t, err)

	factory := NewFactory()
	set := receivertest.NewNopSettings(factory.Type())
	set.ID = component.NewID(factory.Type())
	receiver, err := factory.CreateTraces(t.Context(), set, cfg, next)
	require.NoError(t, err)
	require.NoError(t, receiver.Start(t.Context(), h))
	r.stop = func() { require.NoError(t, receiver.Shutdown(context.Background())) }
	return r
}

// await returns the names of the spans, once one of them is last.
func (r *running) await(t *testing.T, last string) (names []string) {
	testkit.Wait(t, last, func() bool {
		names = nil
		for _, td := range r.AllTraces() {
			for span := range call.All(td) {
				if span.Kind() != attr.KindModel {
					names = append(names, strings.TrimPrefix(span.Name(), "execute_tool "))
				}
			}
		}
		return slices.Contains(names, last)
	})
	return names
}

// withStorage returns a host with a storage extension, and the setting that uses it.
func withStorage(t *testing.T) (host, func(*Config)) {
	storage := filestorage.NewFactory()
	id := component.NewID(storage.Type())
	cfg := storage.CreateDefaultConfig().(*filestorage.Config)
	cfg.Directory = t.TempDir()
	extension, err := storage.Create(t.Context(), extensiontest.NewNopSettings(storage.Type()), cfg)
	require.NoError(t, err)
	return host{id: extension}, func(c *Config) { c.Storage = &id }
}

func TestFollowsTheAgentsFoldersAndGoesOnAfterARestart(t *testing.T) {
	testkit.Home(t)
	home := t.TempDir()
	t.Setenv("CLAUDE_CONFIG_DIR", home)
	t.Setenv("CODEX_HOME", home)
	h, remember := withStorage(t)

	_, text := testkit.Agent(t, "Read {} => a\nGrep {} => b\nprompt\nGlob {} => c")
	path := filepath.Join(home, "projects", "-app", "s.jsonl")
	r := start(t, h, remember)
	before, after, _ := strings.Cut(text, `"b"`) // in the middle of Grep's result
	testkit.Write(t, path, before)
	require.Equal(t, []string{"Read"}, r.await(t, "Read"))
	r.stop()

	r = start(t, h, remember)
	defer r.stop()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = file.WriteString(`"b"` + after)
	require.NoError(t, errors.Join(err, file.Close()))
	require.Equal(t, []string{"Grep", "invoke_agent claude-code", "Glob"}, r.await(t, "Glob"))

	r.Reset()
	quiet := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(path, quiet, quiet))
	require.Equal(t, []string{"invoke_agent claude-code"}, r.await(t, "invoke_agent claude-code"))
}

func TestFollowsCopilotCLIAndGoesOnAfterARestart(t *testing.T) {
	testkit.Home(t)
	home := t.TempDir()
	t.Setenv("COPILOT_HOME", home)
	h, remember := withStorage(t)

	const (
		before = `{"type":"session.start","data":{"sessionId":"s1"}}
{"type":"tool.execution_start","data":{"toolCallId":"c1","toolName":"view"}}
{"type":"tool.execution_start","data":{"toolCallId":"c2","toolName":"grep"}}
{"type":"tool.execution_complete","data":{"toolCallId":"c1","success":true}}
`
		after = `{"type":"tool.execution_complete","data":{"toolCallId":"c2","success":true}}
`
	)
	path := filepath.Join(home, "session-state", "s1", "events.jsonl")
	testkit.Write(t, path, before)
	r := start(t, h, remember)
	require.Equal(t, []string{"view"}, r.await(t, "view"))
	r.stop()

	testkit.Write(t, path, before+after)
	r = start(t, h, remember)
	defer r.stop()
	require.Equal(t, []string{"grep"}, r.await(t, "grep"))
}

func TestFollowsADatabaseAndGoesOnAfterARestart(t *testing.T) {
	testkit.Home(t)
	h, remember := withStorage(t)
	r := start(t, h, remember)

	db := testkit.NewOpencode(t, filepath.Join(os.Getenv("XDG_DATA_HOME"), "opencode", "opencode.db"))
	db.Import(testkit.OpencodeExport("ses_1", "", "read"))
	require.Equal(t, []string{"read"}, r.await(t, "read"))
	r.stop()

	db.Import(testkit.OpencodeExport("ses_1", "", "read", "grep"))
	r = start(t, h, remember)
	defer r.stop()
	require.Equal(t, []string{"grep"}, r.await(t, "grep"))

	db.Import(testkit.OpencodeExport("ses_2", "", "glob"))
	require.Equal(t, []string{"grep", "glob"}, r.await(t, "glob"))
}

func TestReadsAPackedTranscriptOnceAndSkipsTheRest(t *testing.T) {
	dir := t.TempDir()
	_, text := testkit.Agent(t, "Read {} => a")
	packer, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	testkit.Write(t, filepath.Join(dir, "b.jsonl.zst"), string(packer.EncodeAll([]byte(text), nil)))
	testkit.Write(t, filepath.Join(dir, "a.txt"), "hello")
	old := filepath.Join(dir, "a.jsonl")
	then := time.Now().Add(-2 * time.Hour)
	testkit.Write(t, old, strings.ReplaceAll(text, "Read", "Old"))
	require.NoError(t, os.Chtimes(old, then, then))

	r := start(t, nil, func(c *Config) {
		c.Paths = []string{dir}
		c.Follow = false
		c.MaxAge = time.Hour
	})
	defer r.stop()
	require.Equal(t, []string{"Read", "invoke_agent claude-code", "transcript end"}, r.await(t, "transcript end"))
}

func TestBadSettings(t *testing.T) {
	for want, change := range map[string]func(*Config){
		"paths holds an empty path":                       func(c *Config) { c.Paths = []string{""} },
		"poll_interval and idle_timeout must be positive": func(c *Config) { c.IdleTimeout = 0 },
		"max_age cannot be negative":                      func(c *Config) { c.MaxAge = -time.Second },
	} {
		cfg := createDefaultConfig().(*Config)
		require.NoError(t, cfg.Validate())
		change(cfg)
		require.EqualError(t, cfg.Validate(), want)
	}
}

func TestReadingOnceNeedsItsFile(t *testing.T) {
	cfg := createDefaultConfig().(*Config)
	cfg.Paths = []string{filepath.Join(t.TempDir(), "absent")}
	cfg.Follow = false

	r, err := newReceiver(cfg, receivertest.NewNopSettings(NewFactory().Type()), consumertest.NewNop())
	require.NoError(t, err)
	require.ErrorIs(t, r.Start(t.Context(), host{}), os.ErrNotExist)
}
