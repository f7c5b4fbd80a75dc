package spans

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

// layout lists the names of the spans of each resource, after its service.
func layout(td ptrace.Traces) [][]string {
	var resources [][]string
	for _, rs := range td.ResourceSpans().All() {
		names := []string{SourceOf(rs.Resource().Attributes()).Service}
		for _, span := range rs.ScopeSpans().At(0).Spans().All() {
			names = append(names, span.Name())
		}
		resources = append(resources, names)
	}
	return resources
}

// fourSpans has spans 1, 2 and 4 from service a, and 3 from b.
func fourSpans() *Batch {
	b := NewBatch()
	b.Add(Source{Service: "a"}).SetName("1")
	b.Add(Source{Service: "a"}).SetName("2")
	b.Add(Source{Service: "b"}).SetName("3")
	b.Add(Source{Service: "a"}).SetName("4")
	return b
}

func TestBatchKeepsTheOrder(t *testing.T) {
	b := fourSpans()
	require.Equal(t, 4, b.Added())
	require.Equal(t, [][]string{{"a", "1", "2"}, {"b", "3"}, {"a", "4"}}, layout(b.Take()))

	require.Zero(t, b.Added())
	b.Add(Source{Service: "a"}).SetName("5")
	require.Equal(t, [][]string{{"a", "5"}}, layout(b.Take()))
}

func TestASpanAddedAfterAdoptComesLast(t *testing.T) {
	other := NewBatch()
	other.Add(Source{Service: "b"}).SetName("2")

	b := NewBatch()
	b.Add(Source{Service: "a"}).SetName("1")
	b.Adopt(other.Take())
	b.Add(Source{Service: "a"}).SetName("3")
	require.Equal(t, [][]string{{"a", "1"}, {"b", "2"}, {"a", "3"}}, layout(b.Take()))
}

func TestBatchDescribesTheSource(t *testing.T) {
	source := Source{Service: "a", Session: "s1", File: "a.jsonl"}
	b := NewBatch()
	b.Add(source)

	rs := b.Take().ResourceSpans().At(0)
	require.Equal(t, source, SourceOf(rs.Resource().Attributes()))
	require.Equal(t, attr.Scope, rs.ScopeSpans().At(0).Scope().Name())
	require.Equal(t, attr.SchemaURL, rs.ScopeSpans().At(0).SchemaUrl())
}

func TestAllStopsWhenAsked(t *testing.T) {
	var seen []string
	for resource, span := range All(fourSpans().Take()) {
		seen = append(seen, SourceOf(resource).Service+span.Name())
		if span.Name() == "3" {
			break
		}
	}
	require.Equal(t, []string{"a1", "a2", "b3"}, seen)
}

func TestRemoveIfLeavesNoEmptyResource(t *testing.T) {
	td := fourSpans().Take()
	RemoveIf(td, func(resource pcommon.Map, span ptrace.Span) bool {
		return span.Name() == "1" || SourceOf(resource).Service == "b"
	})
	require.Equal(t, [][]string{{"a", "2"}, {"a", "4"}}, layout(td))
}

func TestGettersGiveZeroForAnotherType(t *testing.T) {
	m := pcommon.NewMap()
	require.NoError(t, m.FromRaw(map[string]any{"str": "a", "int": 7, "float": 1.5, "bool": true, "list": []any{"b"}}))

	read := func(key string) []any {
		return []any{Str(m, key), Int(m, key), Float(m, key), Bool(m, key), Strings(m, key)}
	}
	var noList []string
	require.Equal(t, []any{"a", int64(0), 0.0, false, noList}, read("str"))
	require.Equal(t, []any{"", int64(7), 0.0, false, noList}, read("int"))
	require.Equal(t, []any{"", int64(0), 1.5, false, noList}, read("float"))
	require.Equal(t, []any{"", int64(0), 0.0, true, noList}, read("bool"))
	require.Equal(t, []any{"", int64(0), 0.0, false, []string{"b"}}, read("list"))
	require.Equal(t, []any{"", int64(0), 0.0, false, noList}, read("absent"))
}

func TestPutLeavesOutWhatIsEmpty(t *testing.T) {
	m := pcommon.NewMap()
	PutStr(m, "str", "a")
	PutStr(m, "no str", "")
	PutTrue(m, "bool", true)
	PutTrue(m, "no bool", false)
	PutStrings(m, "list", []string{"b", "c"})
	PutStrings(m, "no list", nil)
	require.Equal(t, map[string]any{"str": "a", "bool": true, "list": []any{"b", "c"}}, m.AsRaw())
}

func TestCopy(t *testing.T) {
	from := ptrace.NewSpan()
	require.NoError(t, from.Attributes().FromRaw(map[string]any{"a": "new", "c": "new"}))
	to := ptrace.NewSpan()
	require.NoError(t, to.Attributes().FromRaw(map[string]any{"a": "old", "b": "old", "c": "old"}))

	Copy(from, to, "a", "b")
	require.Equal(t, map[string]any{"a": "new", "c": "old"}, to.Attributes().AsRaw())
}

func TestTimes(t *testing.T) {
	start := time.Unix(100, 0)
	span := ptrace.NewSpan()

	SetTimes(span, start, start.Add(1_234_567))
	require.Equal(t, time.Duration(1_234_567), Duration(span))
	require.InDelta(t, 1.234, Millis(Duration(span)), 1e-9)

	SetTimes(span, start, start.Add(-time.Second))
	require.Zero(t, Duration(span))
}

func TestFail(t *testing.T) {
	span := ptrace.NewSpan()
	Fail(span, "-32601", "no such method")
	require.Equal(t, "-32601", Str(span.Attributes(), attr.ErrorType))
	require.Equal(t, ptrace.StatusCodeError, span.Status().Code())
	require.Equal(t, "no such method", span.Status().Message())
}

func TestDisownKeepsOnlyTheCounts(t *testing.T) {
	end := ptrace.NewSpan()
	end.Events().AppendEmpty().SetName(attr.FindingEvent)
	require.NoError(t, end.Attributes().FromRaw(map[string]any{
		attr.RunID: "r", attr.FindingRule: "a.b", attr.Metered: true, attr.Frames: 9,
	}))

	DetachFromRun(end)
	require.Zero(t, end.Events().Len())
	require.Equal(t, map[string]any{attr.Frames: int64(9)}, end.Attributes().AsRaw())
}
