package finding_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

func TestToolErrorQuotesEveryTextBlock(t *testing.T) {
	span := ptrace.NewSpan()
	failed := finding.FailedCall{Tally: &finding.Tally{}, Span: span}

	const result = `{"content":[{"type":"text","text":"Failed."},{"type":"text","text":"No such table"}]}`
	failed.ReportToolError(gjson.Parse(result))

	found := findingsOf(span)
	require.Len(t, found, 1)
	require.Equal(t, "Failed. No such table", found[0].Samples[0].Text)
}

// failedCall is a call of the tool search in run r.
func failedCall(tally *finding.Tally) finding.FailedCall {
	span := ptrace.NewSpan()
	span.SetName("tools/call search")
	span.Attributes().PutStr(attr.Tool, "search")
	span.Attributes().PutStr(attr.RunID, "r")
	return finding.FailedCall{Tally: tally, Span: span}
}

func TestTheWordsForAFailedCall(t *testing.T) {
	tests := []struct {
		name                  string
		report                func(finding.FailedCall)
		first, second, sample string
	}{
		{
			name:   "a tool's own error",
			report: func(c finding.FailedCall) { c.ReportText("no rows") },
			first:  "[INFO] call.error: search reported an error",
			second: "[INFO] call.error: search reported 2 errors",
			sample: "no rows",
		},
		{
			name:   "a call that was not run",
			report: func(c finding.FailedCall) { c.ReportCause("was refused", "stop") },
			first:  "[INFO] call.error: search was refused",
			second: "[INFO] call.error: search was refused (2 times in all)",
			sample: "stop",
		},
		{
			name:   "another failure",
			report: func(c finding.FailedCall) { c.Report("because", "the server exited") },
			first:  "[WARN] call.error: search failed because the server exited",
			second: "[WARN] call.error: search failed 2 times, the last because the server exited",
			sample: "the server exited",
		},
		{
			name:   "a failure with a body",
			report: func(c finding.FailedCall) { c.ReportWithSample("with", "HTTP 500", "body") },
			first:  "[WARN] call.error: search failed with HTTP 500",
			second: "[WARN] call.error: search failed 2 times, the last with HTTP 500",
			sample: "body",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var tally finding.Tally
			for _, want := range []string{test.first, test.second} {
				failed := failedCall(&tally)
				test.report(failed)

				f := findingsOf(failed.Span)[0]
				require.Equal(t, want, f.Line())
				require.Equal(t, []finding.Sample{{Text: test.sample}}, f.Samples)
			}
		})
	}
}

func TestFailuresAreCountedByRunServerAndName(t *testing.T) {
	var tally finding.Tally
	failedCall(&tally).ReportText("")

	otherRun := failedCall(&tally)
	otherRun.Span.Attributes().PutStr(attr.RunID, "other")
	otherServer := failedCall(&tally)
	otherServer.Server = "other"
	noTool := failedCall(&tally)
	noTool.Span.SetName("ping")
	noTool.Span.Attributes().Remove(attr.Tool)

	for _, failed := range []finding.FailedCall{otherRun, otherServer, noTool} {
		failed.ReportText("")
		require.EqualValues(t, 1, findingsOf(failed.Span)[0].Count)
	}
	require.Equal(t, "ping reported an error", findingsOf(noTool.Span)[0].Message)
}

func TestSetRPCError(t *testing.T) {
	tests := []struct{ rpcError, code, errorType, description, phrase string }{
		{
			rpcError: `{"code":-32601,"message":"No such\nmethod"}`,
			code:     "-32601", errorType: "-32601", description: "No such method", phrase: "error -32601: No such method",
		},
		{rpcError: `{"code":7}`, code: "7", errorType: "7", phrase: "error 7"},
		{rpcError: `{"code":"E1"}`, errorType: "_OTHER", phrase: "an error"},
		{
			rpcError:  `"token=abc"`,
			errorType: "_OTHER", description: "token=[redacted]", phrase: "an error: token=[redacted]",
		},
	}
	for _, test := range tests {
		c := call.Of(ptrace.NewSpan())
		code, phrase := finding.SetRPCError(c.Span, gjson.Parse(test.rpcError))

		require.Equal(t, test.code, code)
		require.Equal(t, test.phrase, phrase)
		require.Equal(t, test.code, c.ErrorCode())
		require.Equal(t, test.errorType, c.ErrorType())
		require.Equal(t, test.description, c.Status().Message())
	}
}

func TestSetToolError(t *testing.T) {
	c := call.Of(ptrace.NewSpan())
	finding.SetToolError(c.Span)
	require.Equal(t, "tool_error", c.ErrorType())
	require.Equal(t, ptrace.StatusCodeError, c.Status().Code())
}

func TestCauseInStderr(t *testing.T) {
	for want, stderr := range map[string][]string{
		"TypeError: x":           {"Error: earlier", "TypeError: x", "    at main.js:1", "Node.js v22"},
		"java.io.IOException: y": {"java.io.IOException: y", "\tat Main"},
		"PANIC: z":               {"PANIC: z", "goroutine 1"},
		"bye":                    {"errors: 0", "no Error here", "bye"},
	} {
		require.Equal(t, want, finding.CauseInStderr(stderr))
	}
}
