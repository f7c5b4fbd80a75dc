package mcpcallprocessor

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

const (
	callWrite = `> {~"id":2,"method":"tools/call","params":{"name":"write"}}`
	elicit    = `< {~"id":9,"method":"elicitation/create"}`
)

func TestParentOfAServersRequest(t *testing.T) {
	tests := []struct {
		name                       string
		script                     []string
		wantParent, wantConfidence string
	}{
		{name: "no call is open", script: []string{elicit}, wantParent: "agent run"},
		{
			name:       "a listing is no work",
			script:     []string{`> {~"id":1,"method":"tools/list"}`, elicit},
			wantParent: "agent run",
		},
		{
			name:           "one call is open",
			script:         []string{callRead, elicit},
			wantParent:     "tools/call read",
			wantConfidence: attr.Inferred,
		},
		{
			name:           "two calls are open",
			script:         []string{callRead, callWrite, elicit},
			wantParent:     "agent run",
			wantConfidence: attr.Ambiguous,
		},
		{
			name: "two calls are open, each with a stream",
			script: []string{
				startHTTP, "1 request", "1 " + callRead, "2 request", "2 " + callWrite, "2 response", "2 " + elicit,
			},
			wantParent:     "tools/call write",
			wantConfidence: attr.Certain,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			h := analyse(t, test.script...)
			question := h.named("elicitation/create")
			require.Equal(t, h.named(test.wantParent).SpanID(), question.ParentSpanID())
			require.Equal(t, test.wantConfidence, question.Confidence())
		})
	}
}

func TestTraceContextOverHTTP(t *testing.T) {
	const (
		headerTrace = "11111111111111111111111111111111"
		metaTrace   = "22222222222222222222222222222222"
		request     = `1 request {"headers":{"Traceparent":["00-` + headerTrace + `-aaaaaaaaaaaaaaaa-01"]}}`
	)
	ping := func(traceparent string) string {
		return `1 > {~"id":1,"method":"ping","params":{"_meta":{"traceparent":"` + traceparent + `"}}}`
	}

	t.Run("the header stands in for a bad _meta", func(t *testing.T) {
		span := analyse(t, startHTTP, request, ping("nonsense")).named("ping")
		require.Equal(t, headerTrace, span.TraceID().String())
		require.Equal(t, "aaaaaaaaaaaaaaaa", span.ParentSpanID().String())
		require.Zero(t, span.Links().Len())
	})
	t.Run("_meta wins, and the header becomes a link", func(t *testing.T) {
		span := analyse(t, startHTTP, request, ping("00-"+metaTrace+"-bbbbbbbbbbbbbbbb-01")).named("ping")
		require.Equal(t, metaTrace, span.TraceID().String())
		require.Equal(t, 1, span.Links().Len())
		require.Equal(t, headerTrace, span.Links().At(0).TraceID().String())
	})
}
