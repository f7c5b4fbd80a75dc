package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// The long form shows this many of each.
const (
	maxDays         = 30
	maxInfosPerRule = 5
)

// isLong reports whether the report is of several conversations, so that a reader needs to know where to look first.
func (r *Report) isLong() bool { return len(r.Runs) > 1 && r.Totals.Transcripts > 0 }

func (r *Report) writeLong(w io.Writer) {
	n := slices.IndexFunc(r.Findings, func(f finding.Finding) bool { return f.Severity == finding.Info })
	if n < 0 {
		n = len(r.Findings)
	}
	if n > 0 || len(r.Findings) == 0 {
		r.writeFindings(w, r.Findings[:n], maxFindingsPerRule)
	}
	r.writeDays(w)
	r.writeTools(w)
	r.Context.write(w)
	if n < len(r.Findings) {
		r.writeFindings(w, r.Findings[n:], maxInfosPerRule)
	}
}

// day sums up the runs that started in one project on one date.
type day struct {
	project, date string
	run.Counts
	runs, warnings int
	tokens, wasted int64
}

func (r *Report) days() []*day {
	days, byRun := map[[2]string]*day{}, map[string]*day{}
	for _, s := range r.Runs {
		key := [2]string{cmp.Or(s.Project, "-"), s.Start.Local().Format(time.DateOnly)}
		d := cmp.Or(days[key], &day{project: key[0], date: key[1]})
		days[key], byRun[s.ID] = d, d
		d.runs, d.Calls, d.Errors = d.runs+1, d.Calls+s.Calls, d.Errors+s.Errors
		if s.Tokens != nil {
			d.tokens += s.Tokens.Total()
		}
	}
	for _, f := range r.Findings {
		if d := byRun[f.Run]; d != nil && f.Severity != finding.Info {
			if d.warnings++; f.Wasted != nil && f.Wasted.Tokens != nil {
				d.wasted += *f.Wasted.Tokens
			}
		}
	}
	return slices.SortedFunc(maps.Values(days), func(a, b *day) int {
		return cmp.Or(cmp.Compare(b.wasted, a.wasted), cmp.Compare(b.tokens, a.tokens), strings.Compare(a.project, b.project), strings.Compare(a.date, b.date))
	})
}

func (r *Report) writeDays(w io.Writer) {
	days, table := r.days(), NewTable(w)
	tokens := func(n int64) string {
		if n == 0 {
			return "-"
		}
		return humanize.Comma(n)
	}
	fmt.Fprintln(table, "\nDATE\tRUNS\tCALLS\tERRORS\tWARNINGS\tTOKENS\tWASTED\tPROJECT")
	for _, d := range days[:min(len(days), maxDays)] {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%s\t%s\t%s\n", d.date, d.runs, d.Calls, d.Errors, d.warnings, tokens(d.tokens), tokens(d.wasted), text.Inert(d.project))
	}
	_ = table.Flush() // the caller's flush reports it
	if more := len(days) - maxDays; more > 0 {
		fmt.Fprintf(w, "and %d more; --json lists every run\n", more)
	}
}
