package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/app/diff"
	"github.com/mcpotel/mcpotel/internal/app/input"
)

type diffCommand struct {
	analysis    analysis
	limits      diff.Limits
	format, out string
}

func newDiffCommand() *cobra.Command {
	c := &diffCommand{limits: diff.Limits{Factor: 2, Least: 100 * time.Millisecond}}
	cmd := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Compare two runs, and fail on a regression",
		Long: `Diff compares two runs: their tool definitions, the outcomes and times of the
calls that both made, their findings, and the calls and tokens that they spent.
It exits 1 if a tool was changed or removed, a call now fails or is much slower,
or there is a new warning.

BEFORE and AFTER are each one INPUT, as for analyze.`,
		Example: `  mcpotel diff before.jsonl after.jsonl
  mcpotel diff 3f2a 9c41 --with-transcript
  mcpotel diff main/ branch/ --slowdown-min 1s --json`,
		RunE: c.run,
	}
	c.analysis.addFlags(cmd)
	factor := &flagValue{kind: "N", shown: fmt.Sprint(c.limits.Factor), set: parseInto(&c.limits.Factor, parseFactor)}
	cmd.Flags().Var(factor, "slowdown-factor", "a slowdown takes at least this many times as long")
	durationFlag(cmd, &c.limits.Least, "slowdown-min", "and at least this much longer")
	ignoreRuleFlag(cmd, &c.analysis.gate)
	formatFlags(cmd, &c.format)
	outFlag(cmd, &c.out)
	return cmd
}

func (c *diffCommand) run(_ *cobra.Command, args []string) error {
	if len(args) != 2 {
		return errors.New("diff takes two inputs, BEFORE and AFTER; `mcpotel runs` lists the recorded runs")
	}
	if args[0] == input.Stdin && args[1] == input.Stdin {
		return errors.New("only one of BEFORE and AFTER can be standard input")
	}

	before, beforeFiles, err := c.readSide(args[0])
	if err != nil {
		return err
	}
	after, afterFiles, err := c.readSide(args[1])
	if err != nil {
		return err
	}

	d := diff.Compare(before, after, c.limits)
	err = writeOutput(c.out, slices.Concat(beforeFiles, afterFiles), func(w io.Writer) error {
		if c.format == formatJSON {
			return writeJSON(w, d)
		}
		return d.WriteText(w)
	})
	if err == nil && d.Regressions > 0 {
		return exitFindings
	}
	return err
}

// readSide analyses one of the two inputs, and returns it with the files that it was read from.
func (c *diffCommand) readSide(arg string) (side *diff.Side, files []string, err error) {
	selection, err := c.analysis.resolve([]string{arg})
	if err != nil {
		return nil, nil, err
	}
	files = c.analysis.inputFiles(selection)

	side = &diff.Side{Scrubber: c.analysis.scrubber()}
	side.Report, err = c.analysis.report(selection, arg, side.Add)
	return side, files, err
}
