package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

func newRunsCommand() *cobra.Command {
	var (
		a           analysis
		by          = "run"
		format, out string
	)
	cmd := &cobra.Command{
		Use:   "runs [INPUT...]",
		Short: "List the recorded runs",
		Long: `Runs lists what each agent did, across its servers, oldest first. Any command
takes an id from the list, or the start of one, as its INPUT.

With no INPUT it lists everything in the home.`,
		Example: `  mcpotel runs
  mcpotel runs --transcripts --since 7d
  mcpotel runs --by trace --json`,
		RunE: func(_ *cobra.Command, args []string) error {
			resolve := a.resolve
			if len(args) == 0 && !a.scope.Transcripts {
				resolve = func([]string) (*input.Selection, error) { return input.Everything(a.scope, warn) }
			}
			selection, err := resolve(args)
			if err != nil {
				return err
			}
			index := run.Index{ByTrace: by == "trace"}
			defer reportDamage(selection)()
			if err := a.run(selection, a.engineOptions(redact.Report), func(td ptrace.Traces) error { index.Add(td); return nil }); err != nil {
				return err
			}
			runs := index.Summaries()
			return writeOutput(out, a.inputFiles(selection), func(w io.Writer) error {
				switch {
				case format == "json":
					return writeJSON(w, struct {
						Version int           `json:"version"`
						By      string        `json:"by"`
						Runs    []run.Summary `json:"runs"`
					}{report.Version, by, runs})
				case len(runs) == 0 && a.expr != nil:
					note(nothingMatches)
					return nil
				case len(runs) == 0:
					note("no runs; %v", input.ErrNothingRecorded)
					return nil
				default:
					return report.WriteRuns(w, strings.ToUpper(by), runs)
				}
			})
		},
	}
	choiceFlag(cmd, &by, "by", "what a row stands for", "run", "trace")
	formatFlags(cmd, &format)
	outFlag(cmd, &out)
	a.addFlags(cmd)
	return cmd
}
