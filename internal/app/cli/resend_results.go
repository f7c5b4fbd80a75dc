package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/app/resend"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// resendResults prints what came of each call: text as it comes, and JSON as one document at the end.
type resendResults struct {
	out    io.Writer
	format string
	// held are the results for the JSON document.
	held []*resend.Result
	// counts are by verdict.
	counts map[string]int
}

func newResendResults(out io.Writer, format string) *resendResults {
	return &resendResults{out: out, format: format, held: []*resend.Result{}, counts: map[string]int{}}
}

func (r *resendResults) add(result *resend.Result) {
	r.counts[result.Verdict]++
	if r.format == formatJSON {
		r.held = append(r.held, result)
		return
	}

	const indent = "         "
	place := report.Place(result.File, result.Lines)
	heading := fmt.Sprintf("%-8s %s (%s): %s", result.Verdict, result.Name, place, result.Reason)
	fmt.Fprintln(r.out, text.Inert(strings.TrimSuffix(heading, ": ")))
	for _, d := range result.Differences {
		for _, line := range []string{d.Path, "  was: " + d.Before, "  now: " + d.After} {
			fmt.Fprintln(r.out, indent+text.Inert(line))
		}
	}
	if more := result.Count - len(result.Differences); more > 0 {
		fmt.Fprintf(r.out, "%sand %d more\n", indent, more)
	}
}

// finish prints the totals, and returns the command's outcome.
func (r *resendResults) finish() error {
	if err := r.writeTotals(); err != nil {
		return err
	}
	if r.counts[resend.Differs] > 0 {
		return exitFindings
	}
	if r.counts[resend.Same] == 0 {
		return errors.New("no call was sent")
	}
	return nil
}

func (r *resendResults) writeTotals() error {
	same := r.counts[resend.Same]
	different := r.counts[resend.Differs]
	skipped := r.counts[resend.Skipped]

	if r.format == formatJSON {
		return writeJSON(r.out, map[string]any{
			"version": report.Version,
			"calls":   r.held,
			"same":    same,
			"differ":  different,
			"skipped": skipped,
		})
	}
	_, err := fmt.Fprintf(r.out, "\n%d the same, %d different, %d skipped\n", same, different, skipped)
	return err
}
