package export

import (
	"bufio"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

func entriesOf(t *testing.T, script string) []recording.Entry {
	return testkit.Entries(t, testkit.Recording(t, script))
}

func inputOf(entries []recording.Entry) engine.Input {
	return engine.Input{Frames: testkit.Source(entries)}
}

// planFor is the first pass, with a filter.
func planFor(t *testing.T, script, source string) *ExcerptPlan {
	expr, err := filter.Parse(source)
	require.NoError(t, err)

	plan := new(ExcerptPlan)
	options := engine.Options{Filter: filter.NewCalls(expr), Unfiltered: plan.Observe}
	require.NoError(t, engine.Run(inputOf(entriesOf(t, script)), options, plan.Pick))
	return plan
}

// written is the second pass. It returns the recording.
func written(t *testing.T, w *ExcerptWriter, batches ...[]recording.Entry) string {
	var out strings.Builder
	w.Out = bufio.NewWriter(&out)
	for _, batch := range batches {
		require.NoError(t, w.Write(batch))
	}
	require.NoError(t, w.Close())
	require.NoError(t, w.Out.Flush())
	return out.String()
}

func excerptOf(t *testing.T, script, source string) []recording.Entry {
	w := &ExcerptWriter{Plan: planFor(t, script, source)}
	return testkit.Entries(t, written(t, w, entriesOf(t, script)))
}

// keptFrames lists the sequence numbers of the frames that were copied. The start of a session is 1.
func keptFrames(excerpt []recording.Entry) []int64 {
	var kept []int64
	for _, e := range excerpt {
		if e.Frame.Kind != frame.Omitted {
			kept = append(kept, e.Frame.Seq)
		}
	}
	return kept
}

func TestWhatWasSentDuringAHungCallGoesWithThatCall(t *testing.T) {
	const script = `
		> {~"id":1,"method":"tools/call","params":{"name":"slow","_meta":{"progressToken":"p"}}}
		< {~"method":"notifications/progress","params":{"progressToken":"p","progress":1,"message":"private"}}
		tick 1h
		< {~"id":1,"result":{}}
		> {~"id":2,"method":"tools/call","params":{"name":"read"}}
		< {~"id":2,"result":{}}
		end`

	require.Equal(t, []int64{1, 6, 7, 8}, keptFrames(excerptOf(t, script, "tool:read")))
	require.Equal(t, []int64{1, 2, 3, 5, 8}, keptFrames(excerptOf(t, script, "tool:slow")))
}

func TestWhichFramesAnExcerptKeeps(t *testing.T) {
	tests := []struct {
		name, script, filter string
		want                 []int64
	}{
		{
			name: "the handshake",
			script: `
				> {~"id":0,"method":"initialize"}
				< {~"id":0,"result":{}}
				> {~"id":1,"method":"tools/call","params":{"name":"other"}}
				< {~"id":1,"result":{}}
				> {~"id":2,"method":"tools/call","params":{"name":"read"}}
				< {~"id":2,"result":{}}
				end`,
			filter: "tool:read",
			want:   []int64{1, 2, 3, 6, 7, 8},
		},
		{
			name: "batches that are chained by their replies",
			script: `
				> [{~"id":1,"method":"ping"},{~"id":2,"method":"ping"}]
				> [{~"id":3,"method":"ping"},{~"id":4,"method":"tools/call","params":{"name":"read"}}]
				< {~"id":1,"result":{}}
				< [{~"id":2,"result":{}},{~"id":3,"result":{}}]
				< {~"id":4,"result":{}}
				> {~"id":5,"method":"ping"}
				< {~"id":5,"result":{}}
				end`,
			filter: "tool:read",
			want:   []int64{1, 2, 3, 4, 5, 6, 9},
		},
		{
			name: "every round of an operation",
			script: `
				> {~"id":1,"method":"tools/call","params":{"name":"order"}}
				< {~"id":1,"result":{"resultType":"input_required","requestState":"s"}}
				> {~"id":2,"method":"ping"}
				< {~"id":2,"result":{}}
				> {~"id":3,"method":"tools/call","params":{"name":"order","requestState":"s"}}
				< {~"id":3,"result":{}}
				end`,
			filter: "tool:order",
			want:   []int64{1, 2, 3, 6, 7, 8},
		},
		{
			name: "a call's HTTP exchange, and a stream without its other messages",
			script: `
				start {"target":"https://mcp.test/mcp"}
				1 request {"method":"GET"}
				1 response
				1 < {~"method":"notifications/tools/list_changed"}
				2 request
				2 > {~"id":1,"method":"tools/call","params":{"name":"other"}}
				2 response
				2 < {~"id":1,"result":{}}
				2 close
				3 request
				3 > {~"id":2,"method":"tools/call","params":{"name":"read"}}
				3 response
				3 < {~"id":2,"result":{}}
				3 close
				1 close
				end`,
			filter: "tool:read",
			want:   []int64{1, 2, 3, 10, 11, 12, 13, 14, 15, 16},
		},
		{
			name: "the body of an exchange that failed",
			script: `
				start {"target":"https://mcp.test/mcp"}
				1 request
				1 > {~"id":1,"method":"tools/call","params":{"name":"read"}}
				1 response {"status":500}
				1 < it broke
				1 close
				end`,
			filter: "tool:read",
			want:   []int64{1, 2, 3, 4, 5, 6, 7},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, keptFrames(excerptOf(t, test.script, test.filter)))
		})
	}
}

const twoServers = `
	start {"label":"a"}
	> {~"id":1,"method":"tools/call","params":{"name":"read"}}
	< {~"id":1,"error":{"code":-32602,"message":"no"}}
	> {~"id":2,"method":"tools/call","params":{"name":"unanswered"}}
	end
	start {"label":"b"}
	> {~"id":1,"method":"tools/call","params":{"name":"other"}}
	< {~"id":1,"result":{}}
	end`

func TestAnExcerptSaysWhatItLacksAndWhatWarned(t *testing.T) {
	excerpt := excerptOf(t, twoServers, "tool:read")

	require.Len(t, excerpt, 5, "b has nothing picked, and is left out")
	require.Equal(t, &frame.Excerpt{Warnings: []string{"call.error"}}, excerpt[0].Frame.Header.Excerpt)
	gap := excerpt[3].Frame
	require.Equal(t, frame.Omitted, gap.Kind)
	require.Equal(t, []int64{4, 4}, []int64{gap.Seq, gap.Through})
}

func TestAPlanThatPicksNothingKeepsEverySession(t *testing.T) {
	require.True(t, planFor(t, twoServers, "tool:none").Empty())
	require.False(t, planFor(t, twoServers, "tool:read").Empty())
	require.Equal(t, []int64{1, 5, 1, 4}, keptFrames(excerptOf(t, twoServers, "tool:none")))
}

func TestAGapAtTheEndOfAnOpenSessionIsAccountedFor(t *testing.T) {
	excerpt := excerptOf(t, `
		> {~"id":1,"method":"tools/call","params":{"name":"read"}}
		< {~"id":1,"result":{}}
		> {~"id":2,"method":"ping"}
		< {~"id":2,"result":{}}`, "tool:read")

	gap := excerpt[3].Frame
	require.Equal(t, frame.Omitted, gap.Kind)
	require.Equal(t, []int64{4, 5}, []int64{gap.Seq, gap.Through})
}

func TestWithoutAFilterOnlySessionsWithOtherRunsAreCut(t *testing.T) {
	plan := &ExcerptPlan{Whole: true}
	in := inputOf(entriesOf(t, twoServers))
	in.Narrow = plan.Narrowing(func(td ptrace.Traces) {
		call.RemoveIf(td, func(c call.Span) bool { return c.Tool() == "unanswered" })
	})
	require.NoError(t, engine.Run(in, engine.Options{Unfiltered: plan.Observe}, plan.Pick))

	got := written(t, &ExcerptWriter{Plan: plan}, entriesOf(t, twoServers))

	sessions := testkit.Sessions(got)
	require.Equal(t, []int64{1, 2, 3, 5}, keptFrames(testkit.Entries(t, sessions[0])))
	require.Equal(t, testkit.Sessions(testkit.Recording(t, twoServers))[1], sessions[1])
}

func TestWithoutAPlanEachFrameIsCopiedOnce(t *testing.T) {
	entries := entriesOf(t, "! one\nraw no frame\n! two\nend")

	got := written(t, new(ExcerptWriter), entries[:2], entries)

	require.Equal(t, testkit.Recording(t, "! one\n! two\nend"), got)
}

func TestFramesAreScrubbedInACopy(t *testing.T) {
	scrubber, err := redact.New(redact.Rules{})
	require.NoError(t, err)
	entries := entriesOf(t, `> {~"id":1,"method":"tools/call","params":{"arguments":{"password":"hunter2"}}}`)

	got := written(t, &ExcerptWriter{Scrubber: scrubber}, entries)

	require.Contains(t, got, `{"password":"[redacted]"}`)
	require.Contains(t, entries[1].Line, "hunter2")
}
