package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/glob"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

// failOnNone is the value of --fail-on with which only assertions fail the gate.
const failOnNone = "none"

// Gate is what the user asked of a run. The zero Gate fails on warnings and errors.
type Gate struct {
	// Expect and Forbid are patterns of the tools that must, and must not, be called.
	Expect, Forbid []string
	// MaxDuration, if not zero, is the longest that a tool call may work.
	MaxDuration time.Duration

	failOn  []failTerm
	ignored []ignoreTerm
}

// failTerm is one value of --fail-on.
type failTerm struct {
	typed   string
	matches func(*finding.Finding) bool
}

// ignoreTerm is one value of --ignore-rule.
type ignoreTerm struct {
	typed   string
	matches func(rule string) bool
}

// FailOn adds a severity, a pattern of rules or "none". The first call replaces the default.
func (g *Gate) FailOn(term string) error {
	term = strings.ToLower(term)
	if term == "warning" {
		term = string(finding.Warn)
	}

	matches, err := findingMatcher(term)
	if err != nil {
		return err
	}
	g.failOn = append(g.failOn, failTerm{typed: term, matches: matches})
	return nil
}

// findingMatcher reads a value of --fail-on. A severity matches the worse ones too.
func findingMatcher(term string) (func(*finding.Finding) bool, error) {
	if term == failOnNone {
		return func(*finding.Finding) bool { return false }, nil
	}
	if least := finding.Severity(term).Rank(); least >= 0 {
		return func(f *finding.Finding) bool { return f.Severity.Rank() >= least }, nil
	}

	keywords := []string{string(finding.Info), string(finding.Warn), string(finding.Error), failOnNone}
	matches, err := ruleMatcher(term, keywords)
	if err != nil {
		return nil, err
	}
	return func(f *finding.Finding) bool { return matches(f.Rule) }, nil
}

// Ignore adds a pattern of rules whose findings are left out.
func (g *Gate) Ignore(pattern string) error {
	matches, err := ruleMatcher(strings.ToLower(pattern), nil)
	if err != nil {
		return err
	}
	g.ignored = append(g.ignored, ignoreTerm{typed: pattern, matches: matches})
	return nil
}

// ruleMatcher refuses a pattern that matches no rule, since a gate with a typing error would never fail.
// The error suggests the nearest of the rules, their families and the flag's keywords.
func ruleMatcher(pattern string, keywords []string) (func(rule string) bool, error) {
	matches := glob.Rule(pattern)
	meansFamily := !strings.Contains(pattern, ".") || strings.HasSuffix(pattern, ".*")

	candidates := keywords
	for _, rule := range finding.Rules() {
		family, name, _ := strings.Cut(rule.ID, ".")
		switch {
		case matches(rule.ID):
			return matches, nil
		case name == pattern:
			return nil, noSuchRule(pattern, rule.ID)
		case meansFamily:
			candidates = append(candidates, family+".*")
		default:
			candidates = append(candidates, rule.ID)
		}
	}
	return nil, noSuchRule(pattern, glob.Nearest(pattern, candidates))
}

func noSuchRule(pattern, suggestion string) error {
	return fmt.Errorf("%q is no rule; did you mean %s?", pattern, suggestion)
}

// Ignores reports whether the findings of a rule are left out. An assertion is ignored only by
// its full id, so that a pattern such as tool.* does not switch --forbid-tool off by accident.
func (g *Gate) Ignores(rule string) bool {
	for _, term := range g.ignored {
		if term.matches(rule) && (term.typed == rule || !finding.Is(rule, finding.Assertion)) {
			return true
		}
	}
	return false
}

// Fails reports whether a finding that is not ignored fails the gate. A failed assertion always does.
func (g *Gate) Fails(f *finding.Finding) bool {
	if len(g.failOn) == 0 {
		return f.Severity != finding.Info
	}
	for _, term := range g.failOn {
		if term.matches(f) {
			return true
		}
	}
	return f.Is(finding.Assertion)
}

// Given reports whether the user asked for anything but the default.
func (g *Gate) Given() bool {
	hasAssertions := len(g.Expect) > 0 || len(g.Forbid) > 0 || g.MaxDuration > 0
	return hasAssertions || len(g.failOn) > 0 || len(g.ignored) > 0
}

// Terms is what the gate fails on, as the user would type it.
func (g *Gate) Terms() string {
	if len(g.failOn) == 0 {
		return string(finding.Warn)
	}
	var terms []string
	for _, term := range g.failOn {
		terms = append(terms, term.typed)
	}
	return strings.Join(terms, ",")
}
