package finding

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// FailedCall is a failed call. Its findings are grouped by run and name.
type FailedCall struct {
	Tally *Tally
	Span  ptrace.Span
	Lines Lines
	// Server is set where one tally serves several.
	Server string
}

func (c FailedCall) add(rule Rule, group, sample string) (f *Finding, subject string) {
	m := c.Span.Attributes()
	tool := spans.Str(m, attr.Tool)
	return c.Tally.Add(rule, spans.Str(m, attr.RunID)+c.Server+c.Span.Name()+group, tool, c.Lines, sample), cmp.Or(tool, c.Span.Name())
}

// ReportToolError raises the finding for a result with isError.
func (c FailedCall) ReportToolError(result gjson.Result) { c.ReportText(call.ResultText(result)) }

// ReportText raises the finding for a tool's own error.
func (c FailedCall) ReportText(said string) {
	f, subject := c.add(ToolError, "", said)
	if f.Message = subject + " reported an error"; f.Count > 1 {
		f.Message = fmt.Sprintf("%s reported %d errors", subject, f.Count)
	}
	f.Attach(c.Span)
}

// ReportCause raises the finding for a call that the host did not run. Each cause is a group of its own.
func (c FailedCall) ReportCause(cause, said string) {
	f, subject := c.add(ToolError, cause, said)
	if f.Message = subject + " " + cause; f.Count > 1 {
		f.Message += fmt.Sprintf(" (%d times in all)", f.Count)
	}
	f.Attach(c.Span)
}

// Report raises the finding for any other failure. link joins cause to the sentence, as in "with".
func (c FailedCall) Report(link, cause string) { c.ReportWithSample(link, cause, cause) }

// ReportWithSample is Report where what came back may hold payloads, and so stays out of the sentence.
func (c FailedCall) ReportWithSample(link, cause, sample string) {
	f, subject := c.add(CallError, "", sample)
	if f.Message = fmt.Sprintf("%s failed %s %s", subject, link, cause); f.Count > 1 {
		f.Message = fmt.Sprintf("%s failed %d times, the last %s %s", subject, f.Count, link, cause)
	}
	f.Attach(c.Span)
}

var errorLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[\w.]*(?:Error|Exception)\b|(?i:panic|fatal|error)\b)`)
})

// CauseInStderr prefers the line that names the error to the stack trace or version banner after it.
func CauseInStderr(stderr []string) string {
	for _, line := range slices.Backward(stderr) {
		if errorLine().MatchString(line) {
			return line
		}
	}
	return stderr[len(stderr)-1]
}
