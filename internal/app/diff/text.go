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
)

// maxEntries is how many entries a section of the text form shows.
const maxEntries = 20

// entry is one item of a section: a line, and further ones that are indented below it.
type entry struct {
	line       string
	details    []string
	regression bool
}

// WriteText writes the comparison for a terminal. Regressions are marked with "!".
func (d *Diff) WriteText(out io.Writer) error {
	// A bufio.Writer keeps its first error for Flush, so the writes below are not checked.
	w := bufio.NewWriter(out)

	d.writeTotals(w)
	writeSection(w, "Tool definitions", d.toolEntries())
	writeSection(w, "Changed outcomes", d.outcomeEntries())
	writeSection(w, "Slowdowns", d.slowdownEntries())
	writeSection(w, "New findings", d.newFindingEntries())
	writeSection(w, "Fixed findings", findingEntries(d.Findings.Fixed))
	writeSection(w, "Remaining findings", findingEntries(d.Findings.Remaining))
	d.writeConclusion(w)
	return w.Flush()
}

func (d *Diff) writeTotals(w io.Writer) {
	table := report.NewTable(w)
	addRow := func(name string, before, after int64, format func(int64) string, wordForLess string) {
		change := "-"
		switch {
		case after < before:
			change = format(before-after) + " " + wordForLess
		case after > before:
			change = format(after-before) + " more"
		}
		table.Row(name, format(before), format(after), change)
	}

	table.Row("", "BEFORE", "AFTER", "CHANGE")
	addRow("tool calls", d.Before.ToolCalls, d.After.ToolCalls, humanize.Comma, "saved")
	addRow("errors", d.Before.Errors, d.After.Errors, humanize.Comma, "fewer")
	addRow("unanswered", d.Before.Unanswered, d.After.Unanswered, humanize.Comma, "fewer")
	addRow("definitions", d.Before.DefinitionBytes, d.After.DefinitionBytes, text.Size, "saved")
	addRow("results", d.Before.ResultBytes, d.After.ResultBytes, text.Size, "saved")
	if d.Saved.Tokens != nil {
		addRow("tokens", d.Before.Tokens.Total(), d.After.Tokens.Total(), humanize.Comma, "saved")
	}
	_ = table.Flush() // WriteText reports a failed write
}

func (d *Diff) toolEntries() []entry {
	var entries []entry
	for _, drift := range d.Tools {
		e := entry{line: drift.Line(), regression: isBreaking(&drift)}
		if drift.Change != nil {
			e.details = []string{"was: " + drift.Before, "now: " + drift.After}
		}
		entries = append(entries, e)
	}
	return entries
}

func (d *Diff) outcomeEntries() []entry {
	var entries []entry
	for _, o := range d.Outcomes {
		asked := strings.TrimSpace(o.Tool + " " + o.Arguments)
		place := report.Place(o.File, o.Lines)
		line := fmt.Sprintf("%s: %s was %s, and is now %s (%s)", o.Server, asked, o.Before, o.After, place)
		entries = append(entries, entry{line: line, regression: o.Regression})
	}
	return entries
}

func (d *Diff) slowdownEntries() []entry {
	var entries []entry
	for _, s := range d.Slowdowns {
		line := fmt.Sprintf("%s: %s took %s, and now takes %s",
			s.Server, s.Tool, text.Millis(s.Before), text.Millis(s.After))
		entries = append(entries, entry{line: line, regression: true})
	}
	return entries
}

func (d *Diff) newFindingEntries() []entry {
	entries := findingEntries(d.Findings.New)
	for i, f := range d.Findings.New {
		entries[i].regression = isProblem(&f)
	}
	return entries
}

func findingEntries(findings []finding.Finding) []entry {
	var entries []entry
	for _, f := range findings {
		entries = append(entries, entry{line: report.Heading(&f), details: []string{f.Message}})
	}
	return entries
}

// writeSection writes nothing if there are no entries.
func writeSection(w io.Writer, title string, entries []entry) {
	if len(entries) == 0 {
		return
	}

	fmt.Fprintf(w, "\n%s:\n", title)
	for _, e := range entries[:min(len(entries), maxEntries)] {
		mark := " "
		if e.regression {
			mark = "!"
		}
		fmt.Fprintln(w, mark, text.Inert(e.line))
		for _, detail := range e.details {
			fmt.Fprintln(w, "      "+text.Inert(detail))
		}
	}
	if more := len(entries) - maxEntries; more > 0 {
		fmt.Fprintf(w, "  and %d more; --json lists all\n", more)
	}
}

// writeConclusion says what limits the comparison, and how it came out.
func (d *Diff) writeConclusion(w io.Writer) {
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
}
