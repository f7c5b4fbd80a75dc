package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/app/timeline"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

type show struct {
	analysis                   analysis
	timeline                   timeline.Options
	frames, elicitations, auth bool
	format, out                string
	// write, if set, takes the rows instead.
	write func([]*timeline.Row) error
}

func newShowCommand() *cobra.Command {
	var s show
	cmd := &cobra.Command{
		Use:   "show [INPUT...]",
		Short: "Print a run as one timeline across its servers",
		Long: `Show prints a line for each operation, in order of time. C→S is a message from
the client to the server, and C←S one from the server. A session goes through
four phases: connect; initialize or discover, in which each side declares what
it can do; operate; and close.

` + inputHelp + `
With --follow and no INPUT, it is every shim that is running or starts later.`,
		Example: `  mcpotel show
  mcpotel show --frames -v
  mcpotel show --elicitations --include answers
  mcpotel show --filter 'status:error OR duration>2s'
  mcpotel show --auth
  mcpotel show --follow`,
		RunE: func(_ *cobra.Command, args []string) error { return s.run(args) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&s.frames, "frames", false, "print a line for each frame")
	flags.BoolVar(&s.elicitations, "elicitations", false, "print what users were asked, and what they did")
	flags.BoolVar(&s.auth, "auth", false, "print the ladder of challenges and tokens, with a verdict on each refusal")
	flags.BoolVarP(&s.timeline.Payloads, "verbose", "v", false, "print the messages too, without recognisable secrets")
	flags.BoolVarP(&s.analysis.Live, "follow", "f", false, "keep printing live traffic, until interrupted")
	s.analysis.addIncludeFlag(cmd, "also give the values that users typed into forms", "answers")
	flags.BoolVar(&s.analysis.noRedact, "no-redact", false, "with -v, print the messages as they are, secrets and all")
	formatFlags(cmd, &s.format)
	outFlag(cmd, &s.out)
	s.analysis.addFlags(cmd)
	return cmd
}

func (s *show) run(args []string) error {
	live := s.analysis.Live
	switch {
	case s.frames && s.elicitations, s.auth && (s.frames || s.elicitations):
		return errors.New("give only one of --frames, --elicitations and --auth")
	case live && s.out != "":
		return errors.New("--follow prints as it goes; redirect its output instead of using --out")
	case s.frames:
		s.timeline.View = timeline.Frames
	case s.elicitations:
		s.timeline.View = timeline.Elicitations
	}
	selection := input.Nothing(warn)
	if !live || len(args) > 0 || s.analysis.scope != (input.Scope{}) {
		var err error
		if selection, err = s.analysis.resolve(args); err != nil {
			return err
		}
	}
	s.timeline.Narrowed = selection.Narrowed() && !live
	in, _, stop := s.analysis.input(selection, len(args) == 0)
	defer stop()
	if live {
		note("following; press Ctrl-C to stop")
		return s.print(in, os.Stdout, func() {})
	}
	return writeOutput(s.out, s.analysis.inputFiles(selection), func(w io.Writer) error {
		if s.format == "json" {
			announceLatest(selection)
		} else if selection.Latest != nil {
			fmt.Fprintf(w, "%s\n\n", report.Title(selection.Latest))
		}
		return s.print(in, w, stop)
	})
}

// print writes the rows once all is read or, when following, after each batch.
func (s *show) print(in engine.Input, w io.Writer, allRead func()) error {
	a, opts := &s.analysis, s.analysis.engineOptions(redact.Report)
	if opts.Filter != nil {
		opts.Filter.ByFrame, s.timeline.Narrowed = s.frames, true
	}
	s.timeline.Live, s.timeline.Scrubber = a.Live, a.scrubber()
	s.timeline.Payloads, s.timeline.Answers = s.timeline.Payloads || a.withPayloads, a.rules.KeepAnswers || a.noRedact
	var (
		mu      sync.Mutex // transcripts are followed, and a silent session expires, on other goroutines
		t       = timeline.New(s.timeline)
		steps   timeline.AuthSteps
		climb   = writerOf(s, w, (&timeline.AuthPrinter{Out: w, Verdicts: true}).Print)
		printed int
	)
	write := s.write
	if write == nil {
		write = writerOf(s, w, (&timeline.Printer{Out: w, View: s.timeline.View, Colour: s.out == "" && colourful()}).Print)
	}
	flush := func() error {
		mu.Lock()
		defer mu.Unlock()
		rows, rungs := t.Take(), steps.Take()
		printed += len(rows) + len(rungs)
		return errors.Join(write(rows), climb(rungs))
	}
	afterBatch := func(err error) error {
		if err != nil || !s.timeline.Live {
			return err
		}
		return flush()
	}
	opts.InStep = s.frames
	frames, transcripts := in.Frames, in.Transcripts
	in.Frames = func(use func([]recording.Entry) error) error {
		return frames(func(batch []recording.Entry) error {
			mu.Lock()
			t.AddFrames(batch)
			mu.Unlock()
			return afterBatch(use(batch))
		})
	}
	in.Transcripts = func(use func(ptrace.Traces) error) error {
		return transcripts(func(td ptrace.Traces) error { return afterBatch(use(td)) })
	}
	err := engine.Run(in, opts, func(td ptrace.Traces) error {
		mu.Lock()
		defer mu.Unlock()
		if s.auth {
			steps.Add(td)
		} else {
			t.AddSpans(td)
		}
		return nil
	})
	if allRead(); err == nil {
		err = flush()
	}
	switch {
	case err != nil || printed > 0:
	case opts.Filter != nil:
		note(nothingMatches)
	case s.elicitations:
		note("no server asked the user anything")
	case s.auth:
		note("no request had a credential, and none was refused")
	}
	return err
}

func writerOf[Row any](s *show, w io.Writer, asText func([]Row) error) func([]Row) error {
	if s.format != "json" {
		return asText
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return func(rows []Row) error {
		for _, row := range rows {
			if err := enc.Encode(row); err != nil {
				return err
			}
		}
		return nil
	}
}

// colourful reports whether stdout is a terminal that wants colour. The old Windows console would print the codes.
func colourful() bool {
	return isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" &&
		(runtime.GOOS != "windows" || os.Getenv("WT_SESSION")+os.Getenv("TERM_PROGRAM") != "")
}
