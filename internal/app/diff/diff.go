// Package diff compares two runs, so that a fix can be proved and a regression caught.
package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

// Limits say what a real slowdown is. It passes both.
type Limits struct {
	Factor float64
	Least  time.Duration
}

func (l Limits) slower(was, is time.Duration) bool {
	return is-was >= l.Least && float64(is) >= l.Factor*float64(was)
}

// Diff is the result of `mcpotel diff`.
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

	// renamed gives a server's label after, by its label before.
	renamed map[string]string
}

// Totals are one side's.
type Totals struct {
	report.Totals
	DefinitionBytes int64          `json:"definition_bytes"`
	ResultBytes     int64          `json:"result_bytes"`
	Capture         report.Capture `json:"capture"`
}

// Saved is negative where the later run spent more. Tokens is nil unless both sides count them.
type Saved struct {
	Calls       int64  `json:"calls"`
	ResultBytes int64  `json:"result_bytes"`
	Tokens      *int64 `json:"tokens"`
}

// Outcome is a call, with the same arguments on both sides, that ended differently. Its Place is in the later run.
type Outcome struct {
	Server     string `json:"server"`
	Tool       string `json:"tool"`
	Arguments  string `json:"arguments"`
	Before     string `json:"before"`
	After      string `json:"after"`
	Regression bool   `json:"regression"`
	Place
}

// Slowdown compares the medians of a tool's successful calls.
type Slowdown struct {
	Server string  `json:"server"`
	Tool   string  `json:"tool"`
	Before float64 `json:"before_ms"`
	After  float64 `json:"after_ms"`
}

// Findings are matched by rule, server and tool.
type Findings struct {
	Fixed     []finding.Finding `json:"fixed"`
	New       []finding.Finding `json:"new"`
	Remaining []finding.Finding `json:"remaining"`
}

// Compare sets two analysed inputs side by side.
func Compare(before, after *Side, limits Limits) *Diff {
	d := &Diff{
		Version: report.Version, Before: totals(before.Report), After: totals(after.Report),
		Tools: []toolset.Drift{}, Outcomes: []Outcome{}, Slowdowns: []Slowdown{}, Notes: []string{},
	}
	d.Saved = Saved{Calls: d.Before.ToolCalls - d.After.ToolCalls, ResultBytes: d.Before.ResultBytes - d.After.ResultBytes}
	if d.Before.Tokens != nil && d.After.Tokens != nil {
		d.Saved.Tokens = new(d.Before.Tokens.Total() - d.After.Tokens.Total())
	}
	d.pairServers(labels(before.Report), labels(after.Report))
	d.compareTools(before.Report.Listings, after.Report.Listings, labels(after.Report))
	d.compareOutcomes(before, after, limits)
	d.compareTimes(before, after, limits)
	d.compareFindings(before.Report.Findings, after.Report.Findings)
	return d
}

func totals(r *report.Report) Totals {
	t := Totals{Totals: r.Totals, Capture: r.Capture}
	t.DefinitionBytes, t.ResultBytes = r.Context.Bytes()
	return t
}

func labels(r *report.Report) (all []string) {
	for _, s := range r.Runs {
		all = append(all, s.Servers...)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// pairServers takes the one label that went and the one that came for the same server, as two versions often are.
func (d *Diff) pairServers(before, after []string) {
	only := func(these, others []string) []string {
		return slices.DeleteFunc(slices.Clone(these), func(label string) bool { return slices.Contains(others, label) })
	}
	if went, came := only(before, after), only(after, before); len(went) == 1 && len(came) == 1 {
		d.renamed = map[string]string{went[0]: came[0]}
		d.Notes = append(d.Notes, "The server "+went[0]+" is compared with "+came[0]+", the only other label that differs.")
	}
}

func (d *Diff) label(before string) string { return cmp.Or(d.renamed[before], before) }

func (d *Diff) compareTools(before, after map[string]*toolset.Listing, present []string) {
	unmatched := maps.Clone(after)
	for _, label := range toolset.Sorted(before) {
		was, is := before[label], after[d.label(label)]
		if len(present) > 0 && !slices.Contains(present, d.label(label)) {
			is = toolset.None()
		}
		if delete(unmatched, d.label(label)); is == nil {
			d.Notes = append(d.Notes, "The tools of "+label+" are not compared: the later run has no list of them.")
			continue
		}
		if !was.Whole() || !is.Whole() {
			d.Notes = append(d.Notes, "Only some tools of "+label+" are compared: pages of a list are missing.")
		}
		for _, drift := range toolset.Drifts(d.label(label), was.Last(), is.Last()) {
			if drift.Kind == toolset.Removed && !is.Whole() || drift.Kind == toolset.Added && !was.Whole() {
				continue
			}
			if d.Tools = append(d.Tools, drift); drift.Kind != toolset.Added {
				d.Regressions++
			}
		}
	}
	for _, label := range toolset.Sorted(unmatched) {
		d.Notes = append(d.Notes, "The tools of "+label+" are not compared: the earlier run has no list of them.")
	}
}

func (d *Diff) compareOutcomes(before, after *Side, limits Limits) {
	for key, was := range before.calls {
		key.server = d.label(key.server)
		if is := after.calls[key]; is != nil && is.outcome() != was.outcome() {
			// A timeout shows as a cancellation. One that came quickly was the client's own choice.
			worse := is.health() < was.health() && (is.failures > is.cancelled || limits.slower(median(was.times), is.waited))
			if d.Outcomes = append(d.Outcomes, Outcome{key.server, key.name, cmp.Or(is.arguments, was.arguments), was.outcome(), is.outcome(), worse, is.Place}); worse {
				d.Regressions++
			}
		}
	}
	slices.SortFunc(d.Outcomes, func(a, b Outcome) int {
		if a.Regression != b.Regression {
			return map[bool]int{true: -1, false: 1}[a.Regression]
		}
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.First, b.First), strings.Compare(a.Tool+a.Arguments, b.Tool+b.Arguments))
	})
}

// compareTimes goes by the calls that both sides made, since other arguments can be other work.
// A tool with no such call is judged by all of its calls, if there are enough and the two sides do not overlap.
func (d *Diff) compareTimes(before, after *Side, limits Limits) {
	const enough = 3
	type times struct{ all, shared [2][]time.Duration }
	tools := map[work]*times{}
	of := func(key work) *times {
		if key.arguments = 0; tools[key] == nil {
			tools[key] = new(times)
		}
		return tools[key]
	}
	for key, is := range after.calls {
		of(key).all[1] = append(of(key).all[1], is.times...)
	}
	for key, was := range before.calls {
		key.server = d.label(key.server)
		t := of(key)
		t.all[0] = append(t.all[0], was.times...)
		if is := after.calls[key]; is != nil && len(is.times) > 0 && len(was.times) > 0 {
			t.shared[0], t.shared[1] = append(t.shared[0], median(was.times)), append(t.shared[1], median(is.times))
		}
	}
	for key, t := range tools {
		sides := t.shared
		if len(sides[0]) == 0 {
			if sides = t.all; len(sides[0]) < enough || len(sides[1]) < enough || slices.Min(sides[1]) <= slices.Max(sides[0]) {
				continue
			}
		}
		// Some transcripts have no times.
		if was, is := median(sides[0]), median(sides[1]); was > 0 && limits.slower(was, is) {
			d.Slowdowns = append(d.Slowdowns, Slowdown{key.server, key.name, spans.Millis(was), spans.Millis(is)})
			d.Regressions++
		}
	}
	slices.SortFunc(d.Slowdowns, func(a, b Slowdown) int {
		return cmp.Or(cmp.Compare(b.After-b.Before, a.After-a.Before), strings.Compare(a.Server, b.Server), strings.Compare(a.Tool, b.Tool))
	})
}

// median takes the lower of two, so that one stall is no slowdown.
func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[(len(times)-1)/2]
}

func (d *Diff) compareFindings(before, after []finding.Finding) {
	type identity struct {
		rule, server, tool string
		warns              bool
	}
	identify := func(f *finding.Finding, server string) identity {
		id := identity{f.Rule, server, f.Tool, f.Severity != finding.Info}
		switch {
		case f.Is(finding.Loop):
			id.rule = "any loop"
		case f.Is(finding.NamesFirstTool):
			id.tool = ""
		}
		return id
	}
	had, has := map[identity]bool{}, map[identity]bool{}
	for _, f := range before {
		had[identify(&f, d.label(f.Server))] = true
	}
	d.Findings = Findings{[]finding.Finding{}, []finding.Finding{}, []finding.Finding{}}
	for _, f := range after {
		id := identify(&f, f.Server)
		// Two empty runs prove nothing.
		if has[id] = true; had[id] && !f.Is(finding.AlwaysNew) {
			d.Findings.Remaining = append(d.Findings.Remaining, f)
		} else if d.Findings.New = append(d.Findings.New, f); id.warns {
			d.Regressions++
		}
	}
	for _, f := range before {
		if !has[identify(&f, d.label(f.Server))] {
			d.Findings.Fixed = append(d.Findings.Fixed, f)
		}
	}
}
