package diff

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

// maxEntries is how many of each kind the text form shows.
const maxEntries = 20

// entry is a line and its details.
type entry struct {
	regression bool
	lines      []string
}

// WriteText writes the comparison for a terminal. Regressions are marked with "!".
func (d *Diff) WriteText(out io.Writer) error {
	w := bufio.NewWriter(out)
	d.writeTotals(w)
	var tools, outcomes, slowdowns []entry
	for _, t := range d.Tools {
		e := entry{t.Kind != toolset.Added, []string{t.Line()}}
		if t.Change != nil {
			e.lines = append(e.lines, "was: "+t.Before, "now: "+t.After)
		}
		tools = append(tools, e)
	}
	for _, o := range d.Outcomes {
		call := strings.TrimSpace(o.Tool + " " + o.Arguments)
		outcomes = append(outcomes, entry{o.Regression, []string{fmt.Sprintf("%s: %s was %s, and is now %s (%s)", o.Server, call, o.Before, o.After, report.Place(o.File, o.Lines))}})
	}
	for _, s := range d.Slowdowns {
		slowdowns = append(slowdowns, entry{true, []string{fmt.Sprintf("%s: %s took %s, and now takes %s", s.Server, s.Tool, text.Millis(s.Before), text.Millis(s.After))}})
	}
	writeSection(w, "Tool definitions", tools)
	writeSection(w, "Changed outcomes", outcomes)
	writeSection(w, "Slowdowns", slowdowns)
	writeSection(w, "New findings", entries(d.Findings.New, true))
	writeSection(w, "Fixed findings", entries(d.Findings.Fixed, false))
	writeSection(w, "Remaining findings", entries(d.Findings.Remaining, false))

	fmt.Fprintln(w)
	for _, note := range d.Notes {
		fmt.Fprintln(w, text.Inert(note))
	}
	if !d.Before.Capture.Complete {
		fmt.Fprintln(w, "Before:", d.Before.Capture.Sentence())
	}
	if !d.After.Capture.Complete {
		fmt.Fprintln(w, "After:", d.After.Capture.Sentence())
	}
	if d.Regressions == 0 {
		fmt.Fprintln(w, "No regression.")
	} else {
		fmt.Fprintln(w, text.Count(d.Regressions, "regression")+", marked with !")
	}
	return w.Flush()
}

func (d *Diff) writeTotals(w io.Writer) {
	table := report.NewTable(w)
	fmt.Fprintln(table, "\tBEFORE\tAFTER\tCHANGE")
	row := func(name string, before, after int64, format func(int64) string, fewer string) {
		change := "-"
		if after < before {
			change = format(before-after) + " " + fewer
		} else if after > before {
			change = format(after-before) + " more"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", name, format(before), format(after), change)
	}
	b, a := &d.Before, &d.After
	row("tool calls", b.ToolCalls, a.ToolCalls, humanize.Comma, "saved")
	row("errors", b.Errors, a.Errors, humanize.Comma, "fewer")
	row("unanswered", b.Unanswered, a.Unanswered, humanize.Comma, "fewer")
	row("definitions", b.DefinitionBytes, a.DefinitionBytes, text.Size, "saved")
	row("results", b.ResultBytes, a.ResultBytes, text.Size, "saved")
	if d.Saved.Tokens != nil {
		row("tokens", b.Tokens.Total(), a.Tokens.Total(), humanize.Comma, "saved")
	}
	_ = table.Flush() // the caller's flush reports it
}

func entries(findings []finding.Finding, isNew bool) (all []entry) {
	for _, f := range findings {
		all = append(all, entry{isNew && f.Severity != finding.Info, []string{report.Heading(&f), f.Message}})
	}
	return all
}

func writeSection(w io.Writer, title string, all []entry) {
	if len(all) > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
	for _, e := range all[:min(len(all), maxEntries)] {
		indent := "  "
		if e.regression {
			indent = "! "
		}
		for _, line := range e.lines {
			fmt.Fprintln(w, indent+text.Inert(line))
			indent = "      "
		}
	}
	if more := len(all) - maxEntries; more > 0 {
		fmt.Fprintf(w, "  and %d more; --json lists all\n", more)
	}
}
