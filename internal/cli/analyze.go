package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/input"
	"github.com/mcpotel/mcpotel/internal/redact"
	"github.com/mcpotel/mcpotel/internal/report"
)

func analyzeCommand() *cobra.Command {
	var (
		a           analysis
		format, out string
	)
	cmd := &cobra.Command{
		Use:   "analyze [INPUT...]",
		Short: "Report totals, tools and findings",
		Long: `Analyze runs the collector's processors with no collector, and
reports totals, each tool's calls and latency, and findings. It exits 1 if a
finding is a warning or worse.

` + inputHelp,
		Example: `  mcpotel analyze
  mcpotel analyze --with-transcript
  mcpotel analyze --transcripts --since 7d
  mcpotel analyze --json session.jsonl | jq .findings`,
		RunE: func(_ *cobra.Command, args []string) error {
			selection, err := a.resolve(args)
			if err != nil {
				return err
			}
			r, err := a.report(selection)
			if err != nil {
				return err
			}
			write := r.WriteText
			if format == "json" {
				announce(selection)
				write = func(w io.Writer) error { return writeJSON(w, r) }
			}
			if err := writeOutput(out, selection, write); err != nil || !r.Fails() {
				return err
			}
			return exitFindings
		},
	}
	formatFlags(cmd, &format)
	outFlag(cmd, &out)
	a.flags(cmd)
	return cmd
}

func (a *analysis) report(selection *input.Selection) (*report.Report, error) {
	builder, opts := report.NewBuilder(), a.options(redact.Report)
	if opts.Filter != nil {
		opts.Unfiltered, builder.Scrubber = builder.Observe, opts.Redact.Scrubber
	}
	if err := a.run(selection, opts, builder.Add); err != nil {
		return nil, err
	}
	return builder.Report(), nil
}
