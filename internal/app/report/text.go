package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mcpotel/mcpotel/internal/app/timeline"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// The text form shows this many of each. The JSON form has all.
const (
	maxTools           = 30
	maxFindingsPerRule = 20
	maxSteps           = 12
)

// Title names a run in one line.
func Title(r *run.Summary) string {
	who := orUnknown(r.Client)
	if len(r.Servers) > 0 {
		who += " with " + strings.Join(r.Servers, ", ")
	}
	if r.Project != "" {
		who += " in " + r.Project
	}
	return text.Inert(fmt.Sprintf("run %s (%s: %s), %s, %s, %s", r.ID, r.Source, r.Key, who,
		r.Start.Local().Format(time.DateTime), text.Duration(r.End.Sub(r.Start))))
}

func orUnknown(client string) string {
	if client == "" {
		return "an unknown client"
	}
	return client
}

// WriteText writes the report for a terminal.
func (r *Report) WriteText(out io.Writer) error {
	w := bufio.NewWriter(out)
	if len(r.Runs) == 1 {
		fmt.Fprintln(w, Title(&r.Runs[0]))
	}
	fmt.Fprintln(w, r.Totals.sentence())
	if r.Totals.Transcripts > 0 {
		fmt.Fprintln(w, tokenSentence(r.Totals.Tokens))
	}
	if !r.Capture.Complete {
		fmt.Fprintln(w, r.Capture.Sentence())
	}
	if r.isLong() {
		r.writeLong(w)
	} else {
		r.writeTools(w)
		r.Context.write(w)
		r.writeLadder(w)
		r.writeFindings(w, r.Findings, maxFindingsPerRule)
	}
	r.writeVerdict(w)
	return w.Flush()
}

func (t *Totals) sentence() string {
	parts := []string{text.Count(t.Runs, "run")}
	if t.Transcripts == 0 || t.Sessions > t.Transcripts {
		parts = append(parts, text.Count(t.Sessions-t.Transcripts, "session"), text.Count(t.Frames, "frame"))
	}
	if t.LiveSessions > 0 {
		parts[1] += fmt.Sprintf(" (%d still running)", t.LiveSessions)
	}
	if t.Transcripts > 0 {
		parts = append(parts, text.Count(t.Transcripts, "transcript"))
	}
	parts = append(parts, text.Count(t.ToolCalls, "tool call"), text.Count(t.Errors, "error"), fmt.Sprint(t.Unanswered, " unanswered"))
	if t.APIErrors > 0 {
		parts = append(parts, text.Count(t.APIErrors, "API error"))
	}
	if t.APIRetries > 0 {
		parts = append(parts, text.Count(t.APIRetries, "retried request"))
	}
	if t.Cancelled > 0 {
		parts = append(parts, fmt.Sprint(t.Cancelled, " cancelled"))
	}
	if t.LostFrames > 0 {
		parts = append(parts, text.Count(t.LostFrames, "lost frame"))
	}
	if t.UnreadableLines > 0 {
		parts = append(parts, text.Count(t.UnreadableLines, "unreadable line"))
	}
	return strings.Join(parts, ", ")
}

func tokenSentence(t *run.Tokens) string {
	if t == nil {
		return "tokens: unknown"
	}
	return fmt.Sprintf("tokens: %s input, %s output, %s cache read, %s cache write",
		humanize.Comma(t.Input), humanize.Comma(t.Output), humanize.Comma(t.CacheRead), humanize.Comma(t.CacheWrite))
}

func (r *Report) writeTools(w io.Writer) {
	if len(r.Tools) == 0 {
		return
	}
	table := NewTable(w)
	fmt.Fprintln(table, "\nSERVER\tTOOL\tCALLS\tERRORS\tP50\tP95\tMAX")
	for _, t := range r.Tools[:min(len(r.Tools), maxTools)] {
		times := "-\t-\t-"
		if l := t.Latency; l != nil {
			times = text.Millis(l.P50) + "\t" + text.Millis(l.P95) + "\t" + text.Millis(l.Max)
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%s\n", text.Inert(t.Server), text.Inert(t.Tool), t.Calls, t.Errors, times)
	}
	_ = table.Flush() // the caller's flush reports it
	if more := len(r.Tools) - maxTools; more > 0 {
		fmt.Fprintf(w, "and %d more; --json lists all\n", more)
	}
}
func (r *Report) writeLadder(w io.Writer) {
	if !slices.ContainsFunc(r.Auth, func(s *timeline.AuthStep) bool { return s.Step == attr.StepRefused }) {
		return
	}
	fmt.Fprintln(w, "\nAuthorization:")
	_ = (&timeline.AuthPrinter{Out: w}).Print(r.Auth[:min(len(r.Auth), maxSteps)]) // the caller's flush reports it
	if more := len(r.Auth) - maxSteps; more > 0 {
		fmt.Fprintf(w, "and %d more; `mcpotel show --auth` lists all\n", more)
	}
}

func (r *Report) writeVerdict(w io.Writer) {
	if r.Gate.askedFor() {
		fmt.Fprintln(w, "\n"+r.Gate.sentence())
	}
}
