// Package diff compares two runs, so that a fix can be proved and a regression caught.
//
// Two runs of an agent seldom make the same calls in the same order, so nothing is compared by
// position. Each [Side] groups its calls by what they ask for: server, tool and arguments.
// [Compare] then looks at four things, each in a file of its own:
//
//   - the tools that servers define, where a removal or a change is a regression;
//   - the outcomes of the calls that both sides made;
//   - the median time of each tool;
//   - the findings, where a new warning or error is a regression.
package diff

import (
	"cmp"
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

// Diff is the result of `mcpotel diff`. Its lists are never nil, so that JSON has [] and not null.
type Diff struct {
	Version     int             `json:"version"`
	Regressions int             `json:"regressions"`
	Before      Totals          `json:"before"`
	After       Totals          `json:"after"`
	Saved       Saved           `json:"saved"`
	Tools       []toolset.Drift `json:"tools"`
	Outcomes    []Outcome       `json:"outcomes"`
	Slowdowns   []Slowdown      `json:"slowdowns"`
	Findings    Findings        `json:"findings"`
	// Notes say what could not be compared, or was compared by a guess.
	Notes []string `json:"notes"`
}

// Totals sum up one side.
type Totals struct {
	report.Totals
	DefinitionBytes int64          `json:"definition_bytes"`
	ResultBytes     int64          `json:"result_bytes"`
	Capture         report.Capture `json:"capture"`
}

// Saved is how much less the later run spent. It is negative where that spent more.
type Saved struct {
	Calls       int64 `json:"calls"`
	ResultBytes int64 `json:"result_bytes"`
	// Tokens is nil unless both sides count them.
	Tokens *int64 `json:"tokens"`
}

// Limits tell a slowdown from noise. A slowdown reaches both of them.
type Limits struct {
	// Factor is how many times as long a call must take.
	Factor float64
	// Least is how much longer it must take.
	Least time.Duration
}

func (l Limits) isSlowdown(before, after time.Duration) bool {
	return after-before >= l.Least && float64(after) >= l.Factor*float64(before)
}

// comparison is what the steps of Compare share.
type comparison struct {
	before, after *Side
	limits        Limits
	// renamed gives a server's label in the later run, by its label in the earlier one.
	renamed map[string]string
	notes   []string
}

// Compare sets two analysed inputs side by side.
func Compare(before, after *Side, limits Limits) *Diff {
	c := &comparison{before: before, after: after, limits: limits, notes: []string{}}
	c.pairRenamedServer()

	d := &Diff{
		Version:   report.Version,
		Before:    totalsOf(before.Report),
		After:     totalsOf(after.Report),
		Tools:     c.toolDrifts(),
		Outcomes:  c.changedOutcomes(),
		Slowdowns: c.slowdowns(),
		Findings:  c.findings(),
	}
	d.Notes = c.notes
	d.Saved = savedBetween(&d.Before, &d.After)
	d.Regressions = d.countRegressions()
	return d
}

func (d *Diff) countRegressions() int {
	count := len(d.Slowdowns)
	for _, drift := range d.Tools {
		if isBreaking(&drift) {
			count++
		}
	}
	for _, outcome := range d.Outcomes {
		if outcome.Regression {
			count++
		}
	}
	for _, f := range d.Findings.New {
		if isProblem(&f) {
			count++
		}
	}
	return count
}

func totalsOf(r *report.Report) Totals {
	definitions, results := r.Context.Bytes()
	return Totals{Totals: r.Totals, DefinitionBytes: definitions, ResultBytes: results, Capture: r.Capture}
}

func savedBetween(before, after *Totals) Saved {
	saved := Saved{
		Calls:       before.ToolCalls - after.ToolCalls,
		ResultBytes: before.ResultBytes - after.ResultBytes,
	}
	if before.Tokens != nil && after.Tokens != nil {
		saved.Tokens = new(before.Tokens.Total() - after.Tokens.Total())
	}
	return saved
}

// pairRenamedServer guesses that the one label that went and the one that came are the same server.
// Two versions of a server are often recorded under different labels.
func (c *comparison) pairRenamedServer() {
	before := c.before.servers()
	after := c.after.servers()

	went := without(before, after)
	came := without(after, before)
	if len(went) != 1 || len(came) != 1 {
		return
	}
	c.renamed = map[string]string{went[0]: came[0]}
	c.note("The server " + went[0] + " is compared with " + came[0] + ", the only other label that differs.")
}

// labelAfter is the label that a server of the earlier run has in the later one.
func (c *comparison) labelAfter(server string) string { return cmp.Or(c.renamed[server], server) }

func (c *comparison) note(sentence string) { c.notes = append(c.notes, sentence) }

func without(labels, others []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return slices.Contains(others, label) })
}
