package finding_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

func TestToolErrorQuotesEveryTextBlock(t *testing.T) {
	span := ptrace.NewSpan()
	failed := finding.FailedCall{Tally: &finding.Tally{}, Span: span}

	failed.ReportToolError(gjson.Parse(`{"content":[{"type":"text","text":"Failed."},{"type":"text","text":"No such table"}]}`))

	found := slices.Collect(finding.Of(call.Of(span)))
	require.Len(t, found, 1)
	require.Equal(t, "Failed. No such table", found[0].Samples[0].Text)
}
