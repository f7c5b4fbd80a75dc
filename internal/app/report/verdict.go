package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// Verdict is what the gate made of the findings.
type Verdict struct {
	Passed bool   `json:"passed"`
	FailOn string `json:"fail_on"`
	// Failing are the ids of the findings that fail it. Ignored counts those that were left out.
	Failing []string `json:"failing"`
	Ignored int      `json:"ignored"`

	given bool
	fails func(*finding.Finding) bool
}

// judge drops the ignored findings and gives the verdict on the rest.
func (r *Report) judge(g *Gate) {
	v := Verdict{FailOn: g.Terms(), Failing: []string{}, given: g.Given(), fails: g.Fails}
	r.Findings = slices.DeleteFunc(r.Findings, func(f finding.Finding) bool {
		if !g.Ignores(f.Rule) {
			return false
		}
		v.Ignored++
		return true
	})
	for _, f := range r.Findings {
		if g.Fails(&f) {
			v.Failing = append(v.Failing, f.ID)
		}
	}
	v.Passed = len(v.Failing) == 0
	r.Gate = v
}

func (v *Verdict) sentence() string {
	said := "The gate passes"
	if !v.Passed {
		said = "The gate fails on " + text.Count(len(v.Failing), "finding")
	}
	if v.Ignored > 0 {
		said += fmt.Sprintf("; %d ignored", v.Ignored)
	}
	return said + " (--fail-on " + text.Inert(v.FailOn) + ")."
}

// Capture says whether the analysis saw all that happened.
type Capture struct {
	Complete bool     `json:"complete"`
	Reasons  []string `json:"reasons"`
}

// holes collects what an input lacks. No filter or ignored rule hides them.
type holes map[string]bool

func (h holes) addRule(rule string) {
	if reason := finding.WhyIncomplete(rule); reason != "" {
		h[reason] = true
	}
}

func (h holes) addEnd(m pcommon.Map) {
	if _, isExcerpt := m.Get(attr.Excerpt); isExcerpt {
		h["it is an excerpt"] = true
	}
	if spans.Int(m, attr.LostFrames) > 0 {
		h[finding.FramesLost] = true
	}
	if spans.Str(m, attr.Ending) == attr.Interrupted {
		h["a session is still running"] = true
	}
}

func (h holes) capture() Capture {
	return Capture{len(h) == 0, append([]string{}, slices.Sorted(maps.Keys(h))...)}
}

// Sentence is for a capture that is not complete.
func (c *Capture) Sentence() string {
	return "The capture is incomplete: " + strings.Join(c.Reasons, "; ") + "."
}

func (r *Report) writeVerdict(w io.Writer) {
	if r.Gate.given {
		fmt.Fprintln(w, "\n"+r.Gate.sentence())
	}
}
