package mcplinkprocessor

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

func TestTimeSplitOfATenMillisecondCall(t *testing.T) {
	at := func(ms int) time.Time { return testkit.Epoch.Add(time.Duration(ms) * time.Millisecond) }
	user := func(from, to int) wait { return wait{from: at(from), to: at(to), forUser: true} }
	client := func(from, to int) wait { return wait{from: at(from), to: at(to)} }

	type split struct{ server, user, client float64 }
	tests := []struct {
		name  string
		waits []wait
		want  split
	}{
		{name: "no wait", want: split{server: 10}},
		{
			name:  "apart, out of order",
			waits: []wait{client(6, 8), user(1, 2)},
			want:  split{server: 7, user: 1, client: 2},
		},
		{
			name:  "an overlap is the user's",
			waits: []wait{user(2, 6), client(5, 7)},
			want:  split{server: 5, user: 4, client: 1},
		},
		{name: "one within another", waits: []wait{user(1, 9), user(2, 3)}, want: split{server: 2, user: 8}},
		{name: "past both ends", waits: []wait{user(-5, 20)}, want: split{user: 10}},
		{name: "after the end", waits: []wait{user(11, 12)}, want: split{server: 10}},
		{name: "a clock that went back", waits: []wait{user(6, 4)}, want: split{server: 10}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c := call.Of(ptrace.NewSpan())
			spans.SetTimes(c.Span, at(0), at(10))

			putTimeSplit(c, tt.waits)

			assert.Equal(t, tt.want, split{server: c.ServerMillis(), user: c.UserMillis(), client: c.ClientMillis()})
		})
	}
}
