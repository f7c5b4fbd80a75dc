package export

import (
	"bufio"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

func entriesOf(t *testing.T, script string) []recording.Entry {
	return testkit.Entries(t, testkit.Recording(t, script))
}

func inputOf(entries []recording.Entry) engine.Input {
	return engine.Input{Frames: func(use func([]recording.Entry) error) error { return use(entries) }}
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
