package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

func newPruneCommand() *cobra.Command {
	var limits pruneLimits
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "prune [--older-than AGE] [--max-size SIZE]",
		Short: "Delete old recordings from the home",
		Long: `Prune deletes the recordings in the home that are too old, and then the oldest
until the rest fit. It never deletes one that a shim is writing. It warns of one
that a collector has not received whole, and on a terminal asks first.`,
		Example: `  mcpotel prune --older-than 30d --max-size 2GB --dry-run`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if limits == (pruneLimits{}) {
				return errors.New("say what to delete, with --older-than 30d or --max-size 2GB")
			}
			dir, err := home.SessionsDir()
			if err != nil {
				return err
			}
			return deleteRecordings(dir, limits, dryRun)
		},
	}
	cmd.Flags().Var(&flagValue{kind: "AGE", set: func(s string) (err error) {
		limits.Before, err = parseSince(s, time.Now())
		return err
	}}, "older-than", "delete what was last written longer ago, or before a date: 30d, 12h or 2026-12-01")
	cmd.Flags().Var(&flagValue{kind: "SIZE", set: func(s string) (err error) {
		limits.MaxSize, err = parseSize(s)
		return err
	}}, "max-size", "delete the oldest until the rest take no more than this")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be deleted")
	return cmd
}

func deleteRecordings(dir string, limits pruneLimits, dryRun bool) error {
	picked, left := pickPrunable(dir, limits)
	verb, answers := map[bool]string{false: "deleted", true: "would delete"}[dryRun], bufio.NewReader(os.Stdin)
	var errs []error
	var count, freed int64
	for _, r := range picked {
		keep := recording.Live(r.Path)
		for _, collector := range r.Unshipped() {
			note("warning: %s has not been shipped whole; `mcpotel send --collector %s` delivers the rest", r.Path, collector)
		}
		if len(r.Unshipped()) > 0 && !dryRun && term.IsTerminal(int(os.Stdin.Fd())) {
			fmt.Fprint(os.Stderr, "Delete it all the same? [y/N] ")
			answer, _ := answers.ReadString('\n')
			keep = keep || !strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
		}
		if !keep && !dryRun {
			err := os.Remove(r.Path)
			errs, keep = append(errs, err), err != nil
		}
		if keep {
			left += r.Info.Size()
			continue
		}
		for _, cursor := range r.Cursors {
			if !dryRun {
				cursor.Remove()
			}
		}
		count, freed = count+1, freed+r.Info.Size()
		fmt.Printf("%s %s (%s)\n", verb, text.Inert(r.Path), text.Size(r.Info.Size()))
	}
	fmt.Printf("%s %s, %s; %s stay\n", verb, text.Count(count, "recording"), text.Size(freed), text.Size(left))
	if limits.MaxSize > 0 && left > limits.MaxSize {
		note("what stays is over --max-size, because it is being written or was kept")
	}
	return errors.Join(errs...)
}
