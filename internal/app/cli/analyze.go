package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/base/text"
)

func newAnalyzeCommand() *cobra.Command {
	var (
		a      analysis
		format = "text"
		out    string
	)
	cmd := &cobra.Command{
		Use:   "analyze [INPUT...]",
		Short: "Report totals, tools and findings",
		Long: `Analyze runs the collector's processors with no collector, and
reports totals, each tool's calls and latency, what fills the context, and
findings. It exits 1 if a finding is a warning or worse, or what --fail-on
names; if the run has not the shape that was asked for; or if it has no traffic.

` + inputHelp,
		Example: `  mcpotel analyze
  mcpotel analyze --with-transcript
  mcpotel analyze --transcripts --since 7d
  mcpotel analyze --json session.jsonl | jq .findings
  mcpotel analyze --baseline mcp-baseline.json --forbid-tool 'delete_*' --format sarif -o mcp.sarif`,
		RunE: func(_ *cobra.Command, args []string) error {
			selection, err := a.resolve(args)
			if err != nil {
				return err
			}
			r, err := a.report(selection, strings.Join(args, " "), nil)
			if err != nil {
				return err
			}
			if a.expr != nil && len(r.Runs) == 0 {
				note(nothingMatches)
			}
			if format != "text" {
				announceLatest(selection)
			}
			write := map[string]func(io.Writer) error{
				"text": r.WriteText, "junit": r.WriteJUnit,
				"json":  func(w io.Writer) error { return writeJSON(w, r) },
				"sarif": func(w io.Writer) error { return writeJSON(w, r.SARIF()) },
			}[format]
			if err := writeOutput(out, a.inputFiles(selection), write); err != nil || r.Gate.Passed {
				return err
			}
			if out != "" && out != "-" {
				note("the gate fails on %s; see %s", text.Count(len(r.Gate.Failing), "finding"), out)
			}
			return exitFindings
		},
	}
	listFlag(cmd, "fail-on", "SEVERITY|RULE", "exit 1 from this severity up, on these rules, such as 'loop.*', or on none (default warn)", a.gate.FailOn)
	listFlag(cmd, "ignore-rule", "RULE", ignoreRuleUsage, a.gate.Ignore)
	toolsFlag(cmd, &a.gate.Expect, "expect-tool", "fail unless each of these was called")
	toolsFlag(cmd, &a.gate.Forbid, "forbid-tool", "fail if any of these was called")
	durationFlag(cmd, &a.gate.MaxDuration, "max-duration", "fail if a tool call took longer, not counting its wait for the user")
	choiceFlag(cmd, &format, "format", "the form of the output", "text", "json", "junit", "sarif")
	jsonFlag(cmd, &format)
	outFlag(cmd, &out)
	a.addFlags(cmd)
	return cmd
}

const ignoreRuleUsage = "leave out the findings of these rules, such as 'spec.*'"
