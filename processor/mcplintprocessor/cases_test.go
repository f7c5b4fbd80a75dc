package mcplintprocessor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

// The marks of the lines that are in only one of a case's two runs.
const (
	faultyMark   = "+ "
	nearMissMark = "- "
)

// analyze returns the findings for the lines of a case that have no mark, or the given one.
func analyze(t *testing.T, text, mark string) []finding.Finding {
	e := expand(text, mark)
	entries := testkit.Entries(t, testkit.Recording(t, strings.Join(e.script, "\n")))
	input := engine.Input{Frames: testkit.Source(entries)}

	builder := report.NewBuilder(new(report.Gate), "")
	opts := engine.Options{Unfiltered: builder.Observe}
	if e.baseline != "" {
		opts.Baseline = filepath.Join(t.TempDir(), "baseline.json")
		testkit.Write(t, opts.Baseline, e.baseline)
	}
	require.NoError(t, engine.Run(input, opts, builder.Add))
	return builder.Report().Findings
}

// ownRules reads the ids of mcp_lint's rules from its source, so that a new rule cannot go without a case.
func ownRules(t *testing.T) []string {
	sources, err := filepath.Glob("*.go")
	require.NoError(t, err)

	var rules []string
	idLine := regexp.MustCompile(`(?m)^\s+ID: +"([a-z]+\.\w+)"`)
	for _, source := range sources {
		for _, match := range idLine.FindAllStringSubmatch(testkit.Read(source), -1) {
			rules = append(rules, match[1])
		}
	}
	require.NotEmpty(t, rules)
	return append(rules, finding.ToolChanged.ID, finding.ToolAdded.ID, finding.ToolRemoved.ID)
}

// ruleCase is one file of an archive in testdata. testdata/README.md describes them.
type ruleCase struct {
	rule string
	// mild says that the near miss may have the rule too, at a lower severity.
	mild bool
	// traffic is the case without the findings that it expects.
	traffic  string
	ownRules []string
}

func readCase(file txtar.File, ownRules []string) ruleCase {
	rule, _, _ := strings.Cut(file.Name, ":")
	traffic, _, _ := strings.Cut(string(file.Data), "\n= ")
	return ruleCase{
		rule:     rule,
		mild:     strings.Contains(file.Name, "(mild)"),
		traffic:  traffic,
		ownRules: ownRules,
	}
}

// concerns reports whether a finding is the case's business: one of its rule, or any other warning of mcp_lint.
func (c ruleCase) concerns(f finding.Finding) bool {
	return f.Rule == c.rule || (f.Severity != finding.Info && slices.Contains(c.ownRules, f.Rule))
}

// run checks that the rule fires on the faulty traffic and spares the near miss.
// It returns what the case's file should hold.
func (c ruleCase) run(t *testing.T) string {
	var file strings.Builder
	fmt.Fprintln(&file, strings.TrimSpace(c.traffic))

	worstRank := -1
	for _, f := range analyze(t, c.traffic, faultyMark) {
		if !c.concerns(f) {
			continue
		}
		fmt.Fprintf(&file, "= %s\n", f.Line())
		for _, sample := range f.Samples {
			fmt.Fprintf(&file, "=   %s: %s\n", sample.Of, sample.Text)
		}
		if f.Rule == c.rule {
			worstRank = max(worstRank, f.Severity.Rank())
		}
	}
	require.GreaterOrEqual(t, worstRank, 0, "the rule does not fire; is its check in the list in checks.go?")

	for _, f := range analyze(t, c.traffic, nearMissMark) {
		isMilder := c.mild && f.Rule == c.rule && f.Severity.Rank() < worstRank
		require.True(t, isMilder || !c.concerns(f), "the near miss has %s", f.Line())
	}
	return file.String() + "\n"
}

func TestEachRuleFiresAndSparesItsNearMiss(t *testing.T) {
	own := ownRules(t)
	tested := map[string]bool{}
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)

	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		for i, file := range archive.Files {
			c := readCase(file, own)
			tested[c.rule] = true
			t.Run(file.Name, func(t *testing.T) {
				got := c.run(t)
				if *testkit.Update {
					archive.Files[i].Data = []byte(got)
					return
				}
				require.Equal(t, string(file.Data), got, "if the new findings are right, run go test -update")
			})
		}
		if *testkit.Update {
			require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o600))
		}
	}

	untested := slices.DeleteFunc(own, func(rule string) bool { return tested[rule] })
	require.Empty(t, untested, "each rule needs a case in testdata")
}

func TestAFaultAThousandTimesIsOneFinding(t *testing.T) {
	var script strings.Builder
	for id := range 1000 {
		fmt.Fprintf(&script, `> {~"id":%d,"method":"tools/call","params":{"name":"t%[1]d",$META}}`+"\n", id)
		fmt.Fprintf(&script, `< {~"id":%d,"result":{"content":[]}}`+"\n", id)
	}

	found := analyze(t, script.String(), "")

	require.Len(t, found, 1)
	require.Equal(t, "spec.result_type", found[0].Rule)
	require.EqualValues(t, 1000, found[0].Count)
}
