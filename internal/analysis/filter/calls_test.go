package filter_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// step is a span that arrives, and the names of the spans that must leave the filter in response.
type step struct {
	// name also serves as the span's id and as its request id. parent is another name.
	name, parent  string
	kind, outcome string
	hung          bool
	at            time.Duration
	want          string
}

// narrow passes a step's span through calls, and names what comes out, with its half if it has one.
func narrow(t *testing.T, calls *filter.Calls, s step) string {
	batch := spans.NewBatch()
	span := batch.Add(spans.Source{Session: "session"})
	span.SetName(s.name)
	span.SetSpanID(ids.Span(s.name, 0, ""))
	span.SetParentSpanID(ids.Span(s.parent, 0, ""))
	spans.SetTimes(span, testkit.Epoch, testkit.Epoch.Add(s.at))
	require.NoError(t, span.Attributes().FromRaw(map[string]any{
		attr.Kind:      s.kind,
		attr.Outcome:   s.outcome,
		attr.Hung:      s.hung,
		attr.RequestID: s.name,
		attr.Direction: "c2s",
		attr.InCall:    s.parent != "",
	}))
	if s.outcome == attr.OK {
		span.Attributes().PutInt(attr.ResponseSize, 1)
	}

	td := batch.Take()
	calls.Narrow(td)
	var names []string
	for out := range call.All(td) {
		names = append(names, strings.TrimSpace(out.Name()+" "+out.Half()))
	}
	return strings.Join(names, ", ")
}

func TestHolding(t *testing.T) {
	tests := []struct {
		name, source string
		maxHeld      int
		steps        []step
	}{
		{
			name:   "the spans of a call wait for it, and a part's id picks them all",
			source: "id:second NOT kind:notify",
			steps: []step{
				{name: "first", parent: "order", kind: attr.KindRound},
				{name: "progress", parent: "second", kind: attr.KindProgress},
				{name: "second", parent: "order", kind: attr.KindRound},
				{name: "order", kind: attr.KindOperation, want: "first, second, order"},
			},
		},
		{
			name:   "a span after its call follows the verdict",
			source: "id:a",
			steps: []step{
				{name: "a", kind: attr.KindCall, outcome: attr.Cancelled, want: "a"},
				{name: "b", kind: attr.KindCall, outcome: attr.Cancelled},
				{name: "late a", parent: "a", kind: attr.KindLate, want: "late a"},
				{name: "late b", parent: "b", kind: attr.KindLate},
			},
		},
		{
			name:   "a cancelled call waits for a late result that would pick it",
			source: "status:late",
			steps: []step{
				{name: "a", kind: attr.KindCall, outcome: attr.Cancelled},
				{name: "late", parent: "a", kind: attr.KindLate, want: "late, a"},
			},
		},
		{
			name:   "it waits for ten minutes",
			source: "status:cancelled NOT status:late",
			steps: []step{
				{name: "a", kind: attr.KindCall, outcome: attr.Cancelled},
				{name: "tick", kind: attr.KindTick, at: 10 * time.Minute},
				{name: "tock", kind: attr.KindTick, at: 11 * time.Minute, want: "a"},
			},
		},
		{
			name:   "status:pending tells of a hung call at once, and only once",
			source: "status:pending",
			steps: []step{
				{name: "hung", parent: "a", kind: attr.KindHung, want: "hung"},
				{name: "a", kind: attr.KindCall, outcome: attr.Unanswered, hung: true, want: "a"},
				{name: "running", kind: attr.KindCall, outcome: attr.Pending, want: "running"},
				{name: "dropped", kind: attr.KindOperation, outcome: attr.Abandoned, want: "dropped"},
			},
		},
		{
			name:   "status:unanswered waits for the call, and picks what reports count",
			source: "status:unanswered",
			steps: []step{
				{name: "hung slow", parent: "slow", kind: attr.KindHung},
				{name: "slow", kind: attr.KindCall, outcome: attr.OK, hung: true},
				{name: "hung stuck", parent: "stuck", kind: attr.KindHung},
				{name: "stuck", kind: attr.KindCall, outcome: attr.Pending, hung: true, want: "hung stuck, stuck"},
				{name: "cut off", kind: attr.KindCall, outcome: attr.Unanswered, want: "cut off"},
				{name: "running", kind: attr.KindCall, outcome: attr.Pending},
				{name: "dropped", kind: attr.KindOperation, outcome: attr.Abandoned},
			},
		},
		{
			name:   "the end of a session releases what waits, and always passes",
			source: "id:first",
			steps: []step{
				{name: "first", parent: "order", kind: attr.KindRound},
				{name: "second", parent: "order", kind: attr.KindRound},
				{name: "end", kind: attr.KindEnd, want: "first, end"},
			},
		},
		{
			name:    "past the limit, the oldest is judged alone",
			source:  "kind:req",
			maxHeld: 1,
			steps: []step{
				{name: "of a", parent: "a", kind: attr.KindRound},
				{name: "of b", parent: "b", kind: attr.KindRound, want: "of a"},
			},
		},
		{
			name:   "a root passes only if something in its trace did",
			source: "id:a",
			steps: []step{
				{name: "early root", kind: attr.KindRoot},
				{name: "a", kind: attr.KindCall, want: "a"},
				{name: "root", kind: attr.KindRoot, want: "root"},
			},
		},
		{
			name:   "the spans of other instrumentation pass",
			source: "id:a",
			steps:  []step{{name: "GET /", want: "GET /"}},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			calls := filter.NewCalls(parse(t, test.source))
			if test.maxHeld != 0 {
				calls.MaxHeld = test.maxHeld
			}
			for _, s := range test.steps {
				require.Equal(t, s.want, narrow(t, calls, s), "after %s", s.name)
			}
		})
	}
}

func TestByFrameJudgesRequestAndResponseApart(t *testing.T) {
	wantBySource := map[string]string{
		"id:a":               "a",
		"kind:req":           "a " + attr.HalfRequest,
		"dir:s2c":            "a " + attr.HalfResponse,
		"kind:req kind:resp": "",
		"id:b kind:resp":     "",
	}
	for source, want := range wantBySource {
		calls := filter.NewCalls(parse(t, source))
		calls.ByFrame = true
		require.Equal(t, want, narrow(t, calls, step{name: "a", kind: attr.KindCall, outcome: attr.OK}), source)
	}
}
