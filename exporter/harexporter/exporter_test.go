package harexporter

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

func feed(t *testing.T, e *harExporter, script string) {
	entries := testkit.Entries(t, testkit.Recording(t, script))
	in := engine.Input{Frames: func(use func([]recording.Entry) error) error { return use(entries) }}
	require.NoError(t, engine.Run(in, engine.Options{}, func(td ptrace.Traces) error { return e.consume(t.Context(), td) }))
}

func entryCounts(t *testing.T, dir string) (counts []int64) {
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, file := range files {
		counts = append(counts, gjson.Get(testkit.Read(filepath.Join(dir, file.Name())), "log.entries.#").Int())
	}
	return counts
}

func TestWritesEachTraceAndNeverOverwrites(t *testing.T) {
	dir := t.TempDir()
	e := newExporter(&Config{Directory: dir, IdleTimeout: time.Hour, MaxHeldBytes: 1 << 20}, zap.NewNop())
	feed(t, e, testkit.Calls(2, 9)+"end")
	feed(t, e, testkit.Calls(3, 9)+"end")
	require.ElementsMatch(t, []int64{2, 3}, entryCounts(t, dir))

	// A caller's trace has no root of ours, so it waits.
	feed(t, e, `> {~"method":"a","params":{"_meta":{"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}}}`+"\nend")
	require.Len(t, entryCounts(t, dir), 2)
	require.NoError(t, e.shutdown(t.Context()))
	require.ElementsMatch(t, []int64{1, 2, 3}, entryCounts(t, dir))
	require.Zero(t, e.heldBytes)
}

func TestKeepsATraceUntilItCanBeWritten(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "har")
	testkit.Write(t, dir, "in the way")
	e := newExporter(&Config{Directory: dir, IdleTimeout: time.Hour, MaxHeldBytes: 1 << 20}, zap.NewNop())
	feed(t, e, testkit.Calls(2, 9)+"end")
	require.Error(t, e.writeDue(time.Now()))
	require.NoError(t, os.Remove(dir))
	require.NoError(t, e.writeDue(time.Now()))
	require.Equal(t, []int64{2}, entryCounts(t, dir))
}
