package diff

import "github.com/mcpotel/mcpotel/internal/model/finding"

// Findings sorts the findings of both sides by what became of them.
type Findings struct {
	// Fixed are from the earlier run. New and Remaining are from the later one.
	Fixed     []finding.Finding `json:"fixed"`
	New       []finding.Finding `json:"new"`
	Remaining []finding.Finding `json:"remaining"`
}

// findingKey is equal for findings about the same trouble. Their ids are of no use, since those differ by run.
type findingKey struct {
	rule, server, tool string
	// isProblem makes a warning new where the earlier run had only an info.
	isProblem bool
}

// anyLoop stands in for the rule of a loop, since the same loop may match another rule in the next run.
const anyLoop = "any loop"

func keyOfFinding(f *finding.Finding, server string) findingKey {
	key := findingKey{rule: f.Rule, server: server, tool: f.Tool, isProblem: isProblem(f)}
	switch {
	case f.Is(finding.Loop):
		key.rule = anyLoop
	case f.Is(finding.NamesFirstTool):
		key.tool = ""
	}
	return key
}

// isProblem reports whether a finding is a regression when it is new.
func isProblem(f *finding.Finding) bool { return f.Severity != finding.Info }

func (c *comparison) findings() Findings {
	sorted := Findings{Fixed: []finding.Finding{}, New: []finding.Finding{}, Remaining: []finding.Finding{}}

	inAfter := map[findingKey]bool{}
	for _, f := range c.after.Report.Findings {
		inAfter[keyOfFinding(&f, f.Server)] = true
	}

	inBefore := map[findingKey]bool{}
	for _, f := range c.before.Report.Findings {
		key := keyOfFinding(&f, c.labelAfter(f.Server))
		inBefore[key] = true
		if !inAfter[key] {
			sorted.Fixed = append(sorted.Fixed, f)
		}
	}

	for _, f := range c.after.Report.Findings {
		// An empty capture is always new: two runs without traffic must not pass for "no regression".
		if inBefore[keyOfFinding(&f, f.Server)] && !f.Is(finding.AlwaysNew) {
			sorted.Remaining = append(sorted.Remaining, f)
		} else {
			sorted.New = append(sorted.New, f)
		}
	}
	return sorted
}
