package mcpcallprocessor

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

type harness struct {
	*callProcessor
	t    *testing.T
	sink *consumertest.TracesSink
}

func start(t *testing.T, tune ...func(*Config)) *harness {
	cfg := createDefaultConfig().(*Config)
	for _, f := range tune {
		f(cfg)
	}
	sink := new(consumertest.TracesSink)
	p, err := newProcessor(cfg, zap.NewNop(), sink)
	require.NoError(t, err)
	return &harness{p, t, sink}
}

func entries(t *testing.T, script string) []recording.Entry {
	return testkit.Entries(t, testkit.Recording(t, script))
}

func (h *harness) feed(batch []recording.Entry) *harness {
	require.NoError(h.t, h.ConsumeTraces(h.t.Context(), framespan.Encode(batch)))
	return h
}

func (h *harness) pass(d time.Duration) {
	require.NoError(h.t, h.emit(h.t.Context(), func() { h.expire(time.Now().Add(d)) }))
}

func (h *harness) shut() []ptrace.Traces {
	require.NoError(h.t, h.Shutdown(h.t.Context()))
	return h.sink.AllTraces()
}

func (h *harness) ofKind(kind string) (found []ptrace.Span) {
	for _, td := range h.sink.AllTraces() {
		for _, span := range spans.All(td) {
			if spans.Str(span.Attributes(), attr.Kind) == kind {
				found = append(found, span)
			}
		}
	}
	return found
}

func TestCases(t *testing.T) {
	testkit.Cases(t, func(t *testing.T, script string) []ptrace.Traces {
		all := entries(t, script)
		whole := start(t).feed(all).shut()

		// However the frames are batched and repeated, the spans are the same, each once.
		h, random := start(t), rand.New(rand.NewPCG(1, uint64(len(all))))
		for i := range all {
			h.feed(all[random.IntN(i+1) : i+1])
		}
		require.Equal(t, testkit.Render(whole), testkit.Render(h.feed(all).shut()))
		require.Equal(t, spanIDs(whole), spanIDs(h.sink.AllTraces()))
		require.Equal(t, spanIDs(whole), slices.Compact(spanIDs(whole)))
		require.Zero(t, h.heldBytes)
		return whole
	})
}

func spanIDs(batches []ptrace.Traces) (ids []string) {
	for _, td := range batches {
		for _, span := range spans.All(td) {
			ids = append(ids, span.SpanID().String())
		}
	}
	slices.Sort(ids)
	return ids
}

func TestToolCallFollowsTheConventions(t *testing.T) {
	request := `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"read","arguments":{"a":1},"_meta":{"threadId":"t",` +
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01","tracestate":"k=v"}}}`
	response := `{"jsonrpc":"2.0","id":7,"result":{"content":[]}}`
	h := start(t).feed(entries(t, "> "+request+"\nwait 2s\n< "+response))

	span := h.ofKind(attr.KindCall)[0]
	require.Equal(t, ptrace.SpanKindClient, span.Kind())
	require.Equal(t, ptrace.StatusCodeUnset, span.Status().Code())
	require.Equal(t, "k=v", span.TraceState().AsRaw())
	require.Equal(t, testkit.Epoch.Add(time.Millisecond), span.StartTimestamp().AsTime())
	require.Equal(t, map[string]any{
		"mcp.method.name": "tools/call", "mcp.protocol.version": "2026-07-28", "jsonrpc.request.id": "7", "network.transport": "pipe",
		"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "read", "gen_ai.conversation.id": "t",
		"gen_ai.tool.call.arguments": `{"a":1}`, "gen_ai.tool.call.result": `{"content":[]}`,
		"mcpotel.kind": "call", "mcpotel.direction": "c2s", "mcpotel.outcome": "ok", "mcpotel.client.name": "node",
		"mcpotel.run.id": "2e8d9279f4d03d3f", "mcpotel.run.key": "t", "mcpotel.run.source": "conversation", "mcpotel.stage.frame": int64(2), "mcpotel.stage.reply_frame": int64(3),
		"mcpotel.trace.from_caller": true,
		"mcpotel.line.first":        int64(2), "mcpotel.line.last": int64(3),
		"mcpotel.request.size": int64(len(request)), "mcpotel.response.size": int64(len(response)),
		"mcpotel.payload.request": request, "mcpotel.payload.response": response,
	}, span.Attributes().AsRaw())
}

const openCall = `> {~"id":1,"method":"tools/call","params":{"name":"read"}}` + "\n"

func TestHungCallShowsWhileTheSessionIsAlive(t *testing.T) {
	all := entries(t, openCall+"tick 29s\ntick 2s\nend")
	h := start(t).feed(all[:3])
	require.Empty(t, h.ofKind(attr.KindHung))
	h.feed(all[3:4])
	require.Len(t, h.ofKind(attr.KindHung), 1)
	require.Empty(t, h.ofKind(attr.KindCall))
}

func TestSilentSessionExpiresWithoutAVerdict(t *testing.T) {
	all := entries(t, openCall+`< {~"id":1,"result":{}}`+"\nend")
	h := start(t).feed(all[:2])
	h.pass(14 * time.Minute)
	require.Empty(t, h.ofKind(attr.KindCall))
	h.pass(16 * time.Minute)
	require.Len(t, h.ofKind(attr.KindRoot), 1)

	got := testkit.Render(h.feed(all).shut())
	require.Contains(t, got, "outcome=pending partial=true")
	require.NotContains(t, got, "!")
	require.Len(t, h.ofKind(attr.KindRoot), 1)
}

func TestRootWaitsForEverySession(t *testing.T) {
	all := entries(t, testkit.Calls(1, 1)+"end\nstart\n"+testkit.Calls(1, 1)+"end")
	h := start(t).feed(all[:7])
	h.pass(time.Minute)
	require.Empty(t, h.ofKind(attr.KindRoot))
	h.feed(all[7:]).pass(0)
	require.Empty(t, h.ofKind(attr.KindRoot))
	h.pass(time.Minute)
	require.Len(t, h.ofKind(attr.KindRoot), 1)
}

func TestRootOfAPastHourComesWhileTheSessionLives(t *testing.T) {
	h := start(t).feed(entries(t, testkit.Calls(1, 1)+"tick 61m\nend")[:4])
	h.pass(time.Minute)
	require.Len(t, h.ofKind(attr.KindRoot), 1)
}

func TestFramesByTwoRoutesPairWhicheverComesFirst(t *testing.T) {
	all := entries(t, testkit.Calls(5, 1)+"end")
	for split := 1; split < len(all); split++ {
		h := start(t).feed(all[split:]).feed(all)
		got := testkit.Render(h.sink.AllTraces())
		require.Equal(t, 5, strings.Count(got, "outcome=ok"), got)
		require.NotContains(t, got, "!")
		require.Len(t, h.ofKind(attr.KindEnd), 1)
	}
}

func TestJoiningLateIsPartialAndRaisesNoWarning(t *testing.T) {
	h := start(t).feed(entries(t, testkit.Calls(2, 1)+"end")[2:])
	h.pass(gapWait)
	got := testkit.Render(h.sink.AllTraces())
	require.Contains(t, got, "info capture.partial")
	require.Contains(t, got, "partial=true")
	require.NotContains(t, got, "warn")
}

func TestLimits(t *testing.T) {
	twoOpen := openCall + `> {~"id":2,"method":"ping"}` + "\n" + `< {~"id":1,"result":{"a":[[1]]}}` + "\n" + `< {~"id":2,"result":{}}` + "\nend"
	for name, c := range map[string]struct {
		tune         func(*Config)
		script, want string
	}{
		"open calls": {func(c *Config) { c.MaxOpenCalls = 1 }, twoOpen, "outcome=evicted\n    ! warn capture.evicted"},
		"sessions":   {func(c *Config) { c.MaxSessions = 1 }, openCall + "start\nend", "warn capture.evicted"},
		"held bytes": {func(c *Config) { c.MaxHeldBytes = 10 }, twoOpen, "request.digest="},
		"depth":      {func(c *Config) { c.MaxDepth = 3 }, twoOpen, "outcome=ok\n    ! info capture.too_deep"},
	} {
		t.Run(name, func(t *testing.T) {
			got := testkit.Render(start(t, c.tune).feed(entries(t, c.script)).shut())
			require.Contains(t, got, c.want)
			require.NotContains(t, got, "call.orphan")
			require.NotContains(t, testkit.Render(start(t).feed(entries(t, c.script)).shut()), c.want)
		})
	}
}

func TestOtherSpansPassUntouched(t *testing.T) {
	td := ptrace.NewTraces()
	rs := td.ResourceSpans().AppendEmpty()
	rs.Resource().Attributes().PutStr("service.name", "other")
	rs.ScopeSpans().AppendEmpty().Spans().AppendEmpty().SetName("GET /")
	h := start(t)
	require.NoError(t, h.ConsumeTraces(t.Context(), td))
	require.Equal(t, td.ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0).Name(), h.shut()[0].ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0).Name())
	require.Equal(t, rs.Resource().Attributes().AsRaw(), h.sink.AllTraces()[0].ResourceSpans().At(0).Resource().Attributes().AsRaw())
}

func TestSenderCannotCancelDelivery(t *testing.T) {
	next, err := consumer.NewTraces(func(ctx context.Context, _ ptrace.Traces) error { return ctx.Err() })
	require.NoError(t, err)
	p, err := newProcessor(createDefaultConfig().(*Config), zap.NewNop(), next)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, p.ConsumeTraces(ctx, testkit.FrameSpans(t, testkit.Calls(1, 1))))
}

func FuzzReply(f *testing.F) {
	for _, seed := range []string{`{"jsonrpc":"2.0","id":1,"result":{}}`, `x{"id":1,"error":{"code":1,"message":"` + "\xff", `[{"id":1.0,"result":1}]`,
		"{\"jsonrpc\":\"2.0\",\"id\":\"\xff\",\"method\":\"\xfe\",}", `{'id':1,'result':`, `},"jsonrpc":"2.0","id":1}`} {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, request, reply string) {
		quoted := func(s string) string { return strconv.QuoteToASCII(strings.ReplaceAll(s, "\n", "")) }
		h := start(t).feed(entries(t, openCall+"> "+quoted(request)+"\n< "+quoted(reply)+"\nend"))
		for _, td := range h.shut() {
			doc, err := new(ptrace.JSONMarshaler).MarshalTraces(td)
			require.NoError(t, err)
			require.True(t, utf8.Valid(doc), "%q", doc)
		}
		require.NotEmpty(t, h.ofKind(attr.KindCall))
		require.Zero(t, h.heldBytes)
	})
}
