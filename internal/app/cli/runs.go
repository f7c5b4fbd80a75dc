package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

type runsCommand struct {
	analysis        analysis
	by, format, out string
}

func newRunsCommand() *cobra.Command {
	c := &runsCommand{by: "run"}
	cmd := &cobra.Command{
		Use:   "runs [INPUT...]",
		Short: "List the recorded runs",
		Long: `Runs lists what each agent did, across its servers, oldest first. Any command
takes an id from the list, or the start of one, as its INPUT.

With no INPUT it lists everything in the home.`,
		Example: `  mcpotel runs
  mcpotel runs --transcripts --since 7d
  mcpotel runs --by trace --json`,
		RunE: c.run,
	}
	c.analysis.addFlags(cmd)
	choiceFlag(cmd, &c.by, "by", "what a row stands for", "run", "trace")
	formatFlags(cmd, &c.format)
	outFlag(cmd, &c.out)
	return cmd
}

func (c *runsCommand) run(_ *cobra.Command, args []string) error {
	selection, err := c.resolve(args)
	if err != nil {
		return err
	}
	summarizeDamage := reportDamage(selection)
	defer summarizeDamage()

	index := run.Index{ByTrace: c.by == "trace"}
	if err := runEngine(selection, c.analysis.engineOptions(redact.Report), neverFailing(index.Add)); err != nil {
		return err
	}
	runs := index.Summaries()
	return writeOutput(c.out, c.analysis.inputFiles(selection), func(w io.Writer) error { return c.write(w, runs) })
}

// resolve takes no INPUT to mean every run, where other commands take the latest.
func (c *runsCommand) resolve(args []string) (*input.Selection, error) {
	if c.analysis.namesNoInput(args) {
		return input.Everything(c.analysis.scope, warn)
	}
	return c.analysis.resolve(args)
}

func (c *runsCommand) write(w io.Writer, runs []run.Summary) error {
	type document struct {
		Version int           `json:"version"`
		By      string        `json:"by"`
		Runs    []run.Summary `json:"runs"`
	}

	switch {
	case c.format == formatJSON:
		return writeJSON(w, document{Version: report.Version, By: c.by, Runs: runs})
	case len(runs) > 0:
		return report.WriteRuns(w, strings.ToUpper(c.by), runs)
	case c.analysis.expr != nil:
		note(nothingMatches)
	default:
		note("no runs; %v", input.ErrNothingRecorded)
	}
	return nil
}
