package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/glob"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

// never is the value of --fail-on that leaves only the assertions.
const never = "none"

// Gate is what the user asked of a run. The zero Gate fails from warnings up.
type Gate struct {
	// Expect and Forbid are patterns of tools.
	Expect, Forbid []string
	MaxDuration    time.Duration

	failOn  []string
	fails   []func(*finding.Finding) bool
	ignores []func(string) bool
}

// FailOn adds a severity, a rule pattern or "none", in place of the default.
func (g *Gate) FailOn(what string) error {
	what = strings.ToLower(what)
	if what == "warning" {
		what = string(finding.Warn)
	}
	g.failOn = append(g.failOn, what)
	if least := finding.Severity(what).Rank(); least >= 0 || what == never {
		g.fails = append(g.fails, func(f *finding.Finding) bool { return least >= 0 && f.Severity.Rank() >= least })
		return nil
	}
	matches, err := rulePattern(what, string(finding.Info), string(finding.Warn), string(finding.Error), never)
	g.fails = append(g.fails, func(f *finding.Finding) bool { return matches(f.Rule) })
	return err
}

// Ignore adds a pattern of rules to leave out.
func (g *Gate) Ignore(rules string) error {
	matches, err := rulePattern(strings.ToLower(rules))
	// A pattern must not switch an assertion off by the way.
	g.ignores = append(g.ignores, func(rule string) bool {
		return matches(rule) && (!finding.Is(rule, finding.Assertion) || rule == rules)
	})
	return err
}

// rulePattern refuses a pattern that no rule matches, since a gate with a typing error would never fail.
func rulePattern(given string, others ...string) (func(string) bool, error) {
	matches, choices := glob.Rule(given), others
	for _, rule := range finding.Rules() {
		if matches(rule.ID) {
			return matches, nil
		}
		family, name, _ := strings.Cut(rule.ID, ".")
		switch {
		case name == given:
			return matches, fmt.Errorf("%q is no rule; did you mean %s?", given, rule.ID)
		case !strings.Contains(given, ".") || strings.HasSuffix(given, ".*"):
			choices = append(choices, family+".*")
		default:
			choices = append(choices, rule.ID)
		}
	}
	return matches, fmt.Errorf("%q is no rule; did you mean %s?", given, glob.Nearest(given, choices))
}

// Ignores reports whether the findings of a rule are left out.
func (g *Gate) Ignores(rule string) bool {
	return slices.ContainsFunc(g.ignores, func(matches func(string) bool) bool { return matches(rule) })
}

// Fails reports whether a finding that is not ignored fails the gate.
func (g *Gate) Fails(f *finding.Finding) bool {
	if len(g.fails) == 0 {
		return f.Severity != finding.Info
	}
	return f.Is(finding.Assertion) || slices.ContainsFunc(g.fails, func(fails func(*finding.Finding) bool) bool { return fails(f) })
}

// Given reports whether the user asked for anything but the default.
func (g *Gate) Given() bool {
	return len(g.fails)+len(g.ignores)+len(g.Expect)+len(g.Forbid) > 0 || g.MaxDuration > 0
}

// Terms is what it fails on, as the user would type it.
func (g *Gate) Terms() string { return cmp.Or(strings.Join(g.failOn, ","), string(finding.Warn)) }
