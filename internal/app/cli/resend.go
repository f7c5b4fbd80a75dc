package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/mock"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/app/resend"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

type resender struct {
	live
	analysis       analysis
	sender         resend.Sender
	server, format string
	sessions       []*resend.Session
	yes            bool
}

func newResendCommand() *cobra.Command {
	r := resender{sender: resend.Sender{Plan: new(resend.Plan)}}
	cmd := &cobra.Command{
		Use:   "resend [INPUT...] (-- COMMAND... | --target URL)",
		Short: "Send recorded calls to a live server, and compare the answers",
		Long: `Resend sends a server's recorded calls again, one after another, and shows how the
answers differ. It exits 1 if any does. Cursors, requestState and task ids are
carried forward, and questions get their recorded answers.

A tool that the server does not mark read-only is called only after you confirm
it, or with --yes.`,
		Example: `  mcpotel resend session.jsonl -- ./server
  mcpotel resend 3f2a --server shop --filter status:error --yes --target http://127.0.0.1:3000/mcp`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if args, err = r.cutCommand(cmd, args); err != nil {
				return err
			}
			selection, err := r.analysis.resolve(args)
			if err != nil {
				return err
			}
			if err := errors.Join(checkRecordingPlace(r.shim.Out, selection), r.plan(selection)); err != nil {
				return err
			}
			return r.run()
		},
	}
	r.addFlags(cmd)
	r.analysis.addFilterFlags(cmd)
	serverFlag(cmd, &r.server)
	cmd.Flags().BoolVarP(&r.yes, "yes", "y", false, "also call the tools that are not marked read-only")
	cmd.Flags().BoolVar(&r.analysis.noRedact, "no-redact", false, "show differences without scrubbing them")
	cmd.Flags().StringVarP(&r.shim.Out, "out", "o", "", "record in this `FILE` or folder instead of the home")
	listFlag(cmd, "ignore-result", "PATH", "do not compare this part of a result, such as structuredContent.time", func(path string) error {
		r.sender.Ignored = append(r.sender.Ignored, jsonvalue.ParsePath(path, "result"))
		return nil
	})
	formatFlags(cmd, &r.format)
	return cmd
}

func (r *resender) plan(selection *input.Selection) error {
	announceLatest(selection)
	defer reportDamage(selection)()
	picker, opts := &mock.Picker{Label: r.server}, r.analysis.engineOptions(redact.Report)
	opts.Unfiltered, opts.Redact = r.sender.Observe, nil
	in := engine.Input{Narrow: selection.Input().Narrow, Frames: func(use func([]recording.Entry) error) error {
		return selection.Frames(func(batch []recording.Entry) error { return use(picker.Keep(batch)) })
	}}
	if err := engine.Run(in, opts, r.sender.Add); err != nil {
		return err
	}
	r.sessions = r.sender.Settle()
	switch err := picker.Check(); {
	case err != nil:
		return err
	case len(r.sessions) > 0:
		r.shim.Label = cmp.Or(r.shim.Label, picker.Label)
		return nil
	case r.analysis.expr != nil:
		return errors.New("no call matches the filter")
	default:
		return errors.New("the input has no call but the handshake")
	}
}

// replay sends one recorded session in a live one. The first also settles which tools may be called.
func (r *resender) replay(session *resend.Session, tell func(*resend.Result)) error {
	r.Capabilities, r.PreferLegacy, r.Legacy = cmp.Or(session.Capabilities, clientCapabilities), session.Revision < mcp.Modern, ""
	if r.PreferLegacy {
		r.Legacy = session.Revision
	}
	ctx, c, disconnect, err := r.connect()
	if err != nil {
		return err
	}
	defer disconnect()
	if err := c.Greet(ctx); err != nil {
		return err
	}
	if !r.yes && session == r.sessions[0] {
		if r.sender.Withheld, err = r.confirm(r.sender.Unsafe(func() map[string]gjson.Result { return c.Tools(ctx) })); err != nil {
			return err
		}
	}
	if r.sender.Run(ctx, c, session, tell); ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return nil
}

func (r *resender) run() (err error) {
	r.sender.Scrubber, r.sender.Otherwise, r.Answer = r.analysis.scrubber(), r.user.Answer, r.sender.Answer
	results, counts := []*resend.Result{}, map[string]int{}
	for _, session := range r.sessions {
		err := r.replay(session, func(result *resend.Result) {
			if counts[result.Verdict]++; r.format == "json" {
				results = append(results, result)
			} else {
				printResult(os.Stdout, result)
			}
		})
		if err != nil {
			return err
		}
	}
	if r.format == "json" {
		err = writeJSON(os.Stdout, map[string]any{"version": report.Version, "calls": results, "same": counts[resend.Same], "differ": counts[resend.Differs], "skipped": counts[resend.Skipped]})
	} else {
		_, err = fmt.Printf("\n%d the same, %d different, %d skipped\n", counts[resend.Same], counts[resend.Differs], counts[resend.Skipped])
	}
	switch {
	case err != nil:
		return err
	case counts[resend.Differs] > 0:
		return exitFindings
	case counts[resend.Same] == 0:
		return errors.New("no call was sent")
	}
	return nil
}

// confirm returns the calls that must not be sent.
func (r *resender) confirm(unsafe []string) (withheld []string, err error) {
	if len(unsafe) > 0 && r.user.ReadLine == nil {
		return nil, fmt.Errorf("nothing was sent, because these are not marked read-only: %s; add --yes to send them, or leave them out with --filter", text.Clip(strings.Join(unsafe, ", "), 400))
	}
	for _, name := range unsafe {
		fmt.Fprintf(os.Stderr, "%s is not marked read-only. Send it? [y/N] ", text.Inert(name))
		if answer, _ := r.user.ReadLine(); !strings.HasPrefix(strings.ToLower(answer), "y") {
			withheld = append(withheld, name)
		}
	}
	return withheld, nil
}

func printResult(w io.Writer, r *resend.Result) {
	fmt.Fprintln(w, text.Inert(strings.TrimSuffix(fmt.Sprintf("%-8s %s (%s): %s", r.Verdict, r.Name, report.Place(r.File, r.Lines), r.Reason), ": ")))
	for _, d := range r.Differences {
		for _, line := range []string{d.Path, "  was: " + d.Before, "  now: " + d.After} {
			fmt.Fprintln(w, "         "+text.Inert(line))
		}
	}
	if more := r.Count - len(r.Differences); more > 0 {
		fmt.Fprintf(w, "         and %d more\n", more)
	}
}
