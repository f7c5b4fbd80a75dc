package harexporter

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
)

const (
	plentyOfRoom = 1 << 20
	// callBytes is what a call without payloads counts for.
	callBytes = 512
)

func newTestExporter(dir string, maxHeldBytes int) (*harExporter, *observer.ObservedLogs) {
	core, logs := observer.New(zap.WarnLevel)
	return newExporter(&Config{Directory: dir, IdleTimeout: time.Minute, MaxHeldBytes: maxHeldBytes}, zap.New(core)), logs
}

// feed sends the spans that the processors make of a script.
func feed(t *testing.T, e *harExporter, script string) {
	entries := testkit.Entries(t, testkit.Recording(t, script))
	in := engine.Input{Frames: testkit.Source(entries)}
	require.NoError(t, engine.Run(in, engine.Options{}, func(td ptrace.Traces) error { return e.consume(t.Context(), td) }))
}

// sendSpan sends one span of a trace. prepare may change it from a plain call.
func sendSpan(t *testing.T, e *harExporter, trace byte, prepare ...func(ptrace.Span)) {
	td := ptrace.NewTraces()
	span := td.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty()
	span.SetTraceID(pcommon.TraceID{15: trace})
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(testkit.Epoch))
	span.Attributes().PutStr(attr.Kind, attr.KindCall)
	span.Attributes().PutStr(attr.RunID, "run")
	for _, change := range prepare {
		change(span)
	}
	require.NoError(t, e.consume(t.Context(), td))
}

func ofKind(kind string) func(ptrace.Span) {
	return func(span ptrace.Span) { span.Attributes().PutStr(attr.Kind, kind) }
}

// entryCounts has the number of entries in each file, in the order of their names.
func entryCounts(t *testing.T, dir string) []int64 {
	files, err := os.ReadDir(dir)
	require.NoError(t, err)

	var counts []int64
	for _, file := range files {
		content := testkit.Read(filepath.Join(dir, file.Name()))
		counts = append(counts, gjson.Get(content, "log.entries.#").Int())
	}
	return counts
}

// blockedDir is a directory that cannot be made, because a file is in its place.
func blockedDir(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "har")
	testkit.Write(t, dir, "in the way")
	return dir
}

func TestWritesEachTraceAndNeverOverwrites(t *testing.T) {
	dir := t.TempDir()
	e, _ := newTestExporter(dir, plentyOfRoom)
	feed(t, e, testkit.Calls(2, 9)+"end")
	feed(t, e, testkit.Calls(3, 9)+"end")
	require.ElementsMatch(t, []int64{2, 3}, entryCounts(t, dir))

	// A caller's trace has no root of ours, so it waits.
	feed(t, e, `
		> {~"method":"a","params":{"_meta":{"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}}}
		end`)
	require.Len(t, entryCounts(t, dir), 2)

	require.NoError(t, e.shutdown(t.Context()))
	require.ElementsMatch(t, []int64{1, 2, 3}, entryCounts(t, dir))
	require.Zero(t, e.heldBytes)
}

func TestWhatCompletesATrace(t *testing.T) {
	withParent := func(span ptrace.Span) { span.SetParentSpanID(pcommon.SpanID{1}) }
	for name, test := range map[string]struct {
		last []func(ptrace.Span)
		want []int64
	}{
		"its root":                    {last: []func(ptrace.Span){ofKind(attr.KindRoot)}, want: []int64{1}},
		"a turn that is its root":     {last: []func(ptrace.Span){ofKind(attr.KindTurn)}, want: []int64{1}},
		"not a subagent's turn":       {last: []func(ptrace.Span){ofKind(attr.KindTurn), withParent}},
		"not another library's root":  {last: []func(ptrace.Span){ofKind("")}},
		"not a call without a parent": {},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			e, _ := newTestExporter(dir, plentyOfRoom)
			sendSpan(t, e, 1)
			sendSpan(t, e, 1, test.last...)
			require.Equal(t, test.want, entryCounts(t, dir))
		})
	}
}

func TestAFileIsNamedForItsTraceAndSaysThatItWasScrubbed(t *testing.T) {
	dir := t.TempDir()
	e, _ := newTestExporter(dir, plentyOfRoom)
	sendSpan(t, e, 1, func(span ptrace.Span) { span.Attributes().PutBool(attr.Redacted, true) })
	sendSpan(t, e, 2, ofKind(attr.KindRoot)) // it has no entries
	require.NoError(t, e.shutdown(t.Context()))

	require.Len(t, entryCounts(t, dir), 1)
	content := testkit.Read(filepath.Join(dir, "20260101T090000Z-00000000000000000000000000000001.har"))
	require.Equal(t, "Recognisable secrets were scrubbed.", gjson.Get(content, "log.comment").Str)
}

func TestWritesATraceOnceItIsIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		e, _ := newTestExporter(dir, plentyOfRoom)
		require.NoError(t, e.start(t.Context(), nil))
		defer func() { require.NoError(t, e.shutdown(t.Context())) }()
		pass := func(d time.Duration) {
			time.Sleep(d) // on the test's own clock
			synctest.Wait()
		}

		sendSpan(t, e, 1)
		pass(50 * time.Second)
		sendSpan(t, e, 1)
		pass(50 * time.Second)
		require.Empty(t, entryCounts(t, dir), "each span starts the minute again")

		pass(11 * time.Second)
		require.Equal(t, []int64{2}, entryCounts(t, dir))
	})
}

func TestEvictsOnlyTheOldestTraces(t *testing.T) {
	dir := t.TempDir()
	e, logs := newTestExporter(dir, 3*callBytes)
	sendSpan(t, e, 1)
	sendSpan(t, e, 2)
	sendSpan(t, e, 1)
	require.Empty(t, entryCounts(t, dir), "the limit is reached, but not passed")

	sendSpan(t, e, 3)
	require.Equal(t, []int64{2}, entryCounts(t, dir))
	require.Equal(t, 2*callBytes, e.heldBytes)

	// More of the evicted trace goes to a file of its own.
	sendSpan(t, e, 1)
	require.NoError(t, e.shutdown(t.Context()))
	require.ElementsMatch(t, []int64{2, 1, 1, 1}, entryCounts(t, dir))
	require.FileExists(t, filepath.Join(dir, "20260101T090000Z-00000000000000000000000000000001-2.har"))
	require.Empty(t, e.oldestFirst)
	require.Zero(t, logs.Len())
}

func TestKeepsATraceUntilItCanBeWritten(t *testing.T) {
	dir := blockedDir(t)
	e, logs := newTestExporter(dir, plentyOfRoom)
	feed(t, e, testkit.Calls(2, 9)+"end")
	require.Error(t, e.writeDue(time.Now()))
	require.Equal(t, 1, logs.Len(), "only the first failure is logged")

	require.NoError(t, os.Remove(dir))
	require.NoError(t, e.writeDue(time.Now()))
	require.Equal(t, []int64{2}, entryCounts(t, dir))
}

func TestGivesUpAnEvictedTraceThatCannotBeWritten(t *testing.T) {
	dir := blockedDir(t)
	e, logs := newTestExporter(dir, 2*callBytes)
	sendSpan(t, e, 1)
	sendSpan(t, e, 1)
	sendSpan(t, e, 2)
	require.Equal(t, callBytes, e.heldBytes)
	require.Equal(t, 1, logs.FilterField(zap.Bool("given_up", true)).Len())

	require.NoError(t, os.Remove(dir))
	require.NoError(t, e.shutdown(t.Context()))
	require.Equal(t, []int64{1}, entryCounts(t, dir))
}

func TestValidate(t *testing.T) {
	const notPositive = "idle_timeout and max_held_bytes must be positive"
	require.NoError(t, (&Config{Directory: "d", IdleTimeout: 1, MaxHeldBytes: 1}).Validate())
	require.EqualError(t, (&Config{IdleTimeout: 1, MaxHeldBytes: 1}).Validate(), "directory is required")
	require.EqualError(t, (&Config{Directory: "d", MaxHeldBytes: 1}).Validate(), notPositive)
	require.EqualError(t, (&Config{Directory: "d", IdleTimeout: 1}).Validate(), notPositive)
}
