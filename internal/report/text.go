package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/mcpotel/mcpotel/internal/finding"
	"github.com/mcpotel/mcpotel/internal/run"
	"github.com/mcpotel/mcpotel/internal/text"
)

// The text form shows this many of each. The JSON form has all.
const (
	maxTools           = 30
	maxFindingsPerRule = 20
)

// Title names a run in one line.
func Title(r *run.Summary) string {
	return text.Inert(fmt.Sprintf("run %s (%s: %s), %s with %s, %s, %s", r.ID, r.Source, r.Key, orUnknown(r.Client),
		strings.Join(r.Servers, ", "), r.Start.Local().Format(time.DateTime), text.Duration(r.End.Sub(r.Start))))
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
	r.writeTools(w)
	r.writeFindings(w)
	return w.Flush()
}

func (t *Totals) sentence() string {
	parts := []string{text.Count(t.Runs, "run"), text.Count(t.Sessions, "session"), text.Count(t.Frames, "frame"),
		text.Count(t.ToolCalls, "tool call"), text.Count(t.Errors, "error"), fmt.Sprint(t.Unanswered, " unanswered")}
	if t.LiveSessions > 0 {
		parts[1] += fmt.Sprintf(" (%d still running)", t.LiveSessions)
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

func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

func (r *Report) writeTools(w io.Writer) {
	if len(r.Tools) == 0 {
		return
	}
	table := newTable(w)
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

func (r *Report) writeFindings(w io.Writer) {
	fmt.Fprintln(w)
	if len(r.Findings) == 0 {
		fmt.Fprintln(w, "No findings.")
	}
	shown, hidden := map[string]int{}, 0
	for _, f := range r.Findings {
		if shown[f.Rule]++; shown[f.Rule] > maxFindingsPerRule {
			hidden++
			continue
		}
		about := strings.TrimSuffix(f.Server+": "+f.Tool, ": ")
		fmt.Fprintf(w, "[%s] %s\n       %s\n", strings.ToUpper(string(f.Severity)),
			text.Inert(fmt.Sprintf("%s (%s) %s:%s", f.Rule, about, shortPath(f.File), lineRange(f.Lines))), text.Inert(f.Message))
		for _, s := range f.Samples {
			if f.Count > 1 || !strings.Contains(f.Message, s.Text) {
				fmt.Fprintf(w, "       at %s: %s\n", lineRange(s.Lines), text.Inert(s.Text))
			}
		}
	}
	if hidden > 0 {
		fmt.Fprintf(w, "and %d more of the same rules; --json lists all\n", hidden)
	}
}

func lineRange(l finding.Lines) string {
	if l.Last <= l.First {
		return strconv.FormatInt(l.First, 10)
	}
	return fmt.Sprintf("%d-%d", l.First, l.Last)
}

// shortPath is relative where the file is below the working directory.
func shortPath(path string) string {
	if cwd, err := filepath.Abs("."); err == nil {
		if rel, err := filepath.Rel(cwd, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}
