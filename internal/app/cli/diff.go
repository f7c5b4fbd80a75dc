package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/app/diff"
	"github.com/mcpotel/mcpotel/internal/app/input"
)

func newDiffCommand() *cobra.Command {
	var (
		a           analysis
		format, out string
		limits      = diff.Limits{Factor: 2, Least: 100 * time.Millisecond}
	)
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
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) != 2:
				return errors.New("diff takes two inputs, BEFORE and AFTER; `mcpotel runs` lists the recorded runs")
			case args[0] == input.Stdin && args[1] == input.Stdin:
				return errors.New("only one of BEFORE and AFTER can be standard input")
			}
			var sides [2]diff.Side
			var read []string
			for i := range sides {
				selection, err := a.resolve(args[i : i+1])
				if err != nil {
					return err
				}
				sides[i].Scrubber, read = a.scrubber(), append(read, a.inputFiles(selection)...)
				if sides[i].Report, err = a.report(selection, args[i], sides[i].Add); err != nil {
					return err
				}
			}
			d := diff.Compare(&sides[0], &sides[1], limits)
			write := d.WriteText
			if format == "json" {
				write = func(w io.Writer) error { return writeJSON(w, d) }
			}
			if err := writeOutput(out, read, write); err != nil || d.Regressions == 0 {
				return err
			}
			return exitFindings
		},
	}
	cmd.Flags().Var(&flagValue{kind: "N", shown: "2", set: func(s string) (err error) {
		if limits.Factor, err = strconv.ParseFloat(s, 64); err != nil || limits.Factor < 1 || math.IsNaN(limits.Factor) {
			return fmt.Errorf("%q is not a number from 1 up, such as 1.5", s)
		}
		return nil
	}}, "slowdown-factor", "a slowdown takes at least this many times as long")
	durationFlag(cmd, &limits.Least, "slowdown-min", "and at least this much longer")
	listFlag(cmd, "ignore-rule", "RULE", ignoreRuleUsage, a.gate.Ignore)
	formatFlags(cmd, &format)
	outFlag(cmd, &out)
	a.addFlags(cmd)
	return cmd
}
