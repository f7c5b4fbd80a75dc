package transcript_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

// collected is the spans of some transcripts, in the order that they were made.
type collected []call.Span

func (c *collected) add(td ptrace.Traces) error {
	for span := range call.All(td) {
		*c = append(*c, span)
	}
	return nil
}

func file(content ...string) string { return strings.Join(content, "\n") + "\n" }

// read reads transcripts one after the other, with one history.
func read(t *testing.T, files ...string) collected {
	var got collected
	history := transcript.NewHistory()
	for i, content := range files {
		src, err := lines.Decode(strings.NewReader(content), fmt.Sprintf("file%d.jsonl", i), lines.Position{})
		require.NoError(t, err)
		id, ok := transcript.Recognise(src.Head)
		require.True(t, ok)

		reader := history.NewReader(src.Name, id)
		require.NoError(t, reader.Read(src, got.add))
		require.NoError(t, reader.Close(got.add))
	}
	require.NoError(t, history.Close(got.add))
	return got
}

func (c collected) ofKind(kind string) collected {
	var picked collected
	for _, span := range c {
		if span.Kind() == kind {
			picked = append(picked, span)
		}
	}
	return picked
}

func (c collected) names() []string {
	var names []string
	for _, span := range c {
		names = append(names, span.Name())
	}
	return names
}

// calls describes each call as "SERVER/TOOL OUTCOME: TEXT". The outcome of a failure is its type.
func (c collected) calls() []string {
	var described []string
	for _, span := range c.ofKind(attr.KindCall) {
		outcome := cmp.Or(span.ErrorType(), span.Outcome())
		described = append(described,
			fmt.Sprintf("%s/%s %s: %s", span.Server(), span.Tool(), outcome, span.Result()+span.ErrorText()))
	}
	return described
}

// findings describes each finding as "SEVERITY RULE: MESSAGE". A later verdict takes the place of what it is about.
func (c collected) findings() []string {
	var described []string
	places := map[string]int{}
	for _, span := range c {
		for f := range finding.Of(span) {
			if span.Kind() != attr.KindVerdict {
				places[f.ID] = len(described)
				described = append(described, "")
			}
			described[places[f.ID]] = fmt.Sprintf("%s %s: %s", f.Severity, f.Rule, f.Message)
		}
	}
	return described
}

// turnTokens is the count of each turn.
func (c collected) turnTokens() []int64 {
	var counts []int64
	for _, span := range c.ofKind(attr.KindTurn) {
		counts = append(counts, span.Tokens())
	}
	return counts
}
