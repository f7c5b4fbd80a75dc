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

	"github.com/mcpotel/mcpotel/internal/input"
	"github.com/mcpotel/mcpotel/internal/pipeline"
	"github.com/mcpotel/mcpotel/internal/recording"
	"github.com/mcpotel/mcpotel/internal/report"
	"github.com/mcpotel/mcpotel/internal/timeline"
)

type show struct {
	analysis             pipeline.Options
	timeline             timeline.Options
	frames, elicitations bool
	format, out          string
}

func showCommand() *cobra.Command {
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
  mcpotel show --follow`,
		RunE: func(_ *cobra.Command, args []string) error { return s.run(args) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&s.frames, "frames", false, "print a line for each frame")
	flags.BoolVar(&s.elicitations, "elicitations", false, "print what users were asked, and what they did")
	flags.BoolVarP(&s.timeline.Payloads, "verbose", "v", false, "print the messages too, without recognisable secrets")
	flags.BoolVarP(&s.analysis.Live, "follow", "f", false, "keep printing live traffic, until interrupted")
	includeFlag(cmd, &s.analysis.Include)
	formatFlags(cmd, &s.format)
	outFlag(cmd, &s.out)
	hungAfterFlag(cmd, &s.analysis.HungAfter)
	return cmd
}

func (s *show) run(args []string) error {
	live := s.analysis.Live
	switch {
	case s.frames && s.elicitations:
		return errors.New("give --frames or --elicitations, not both")
	case live && s.out != "":
		return errors.New("--follow prints as it goes; redirect its output instead of using --out")
	case s.frames:
		s.timeline.View = timeline.Frames
	case s.elicitations:
		s.timeline.View = timeline.Elicitations
	}
	selection := input.Nothing(warn)
	if !live || len(args) > 0 {
		var err error
		if selection, err = input.Resolve(args, warn); err != nil {
			return err
		}
	}
	s.analysis.Narrow = selection.Narrow
	s.timeline.Live, s.timeline.Narrowed, s.timeline.Answers = live, selection.Narrowed() && !live, len(s.analysis.Include) > 0
	if live {
		source, _, stop := following(selection, len(args) == 0)
		defer stop()
		note("following; press Ctrl-C to stop")
		return s.print(source, os.Stdout)
	}
	return writeOutput(s.out, selection, func(w io.Writer) error {
		if s.format == "json" {
			announce(selection)
		} else if selection.Latest != nil {
			fmt.Fprintf(w, "%s\n\n", report.Title(selection.Latest))
		}
		return s.print(selection.Each, w)
	})
}

// print writes the rows at the end or, when following, after each batch.
func (s *show) print(source pipeline.Source, w io.Writer) error {
	var (
		mu      sync.Mutex // a silent session expires on another goroutine
		t       = timeline.New(s.timeline)
		write   = s.rowWriter(w)
		printed int
	)
	flush := func() error {
		mu.Lock()
		defer mu.Unlock()
		rows := t.Take()
		printed += len(rows)
		return write(rows)
	}
	err := pipeline.Run(func(use func([]recording.Entry) error) error {
		return source(func(batch []recording.Entry) error {
			mu.Lock()
			t.AddFrames(batch)
			mu.Unlock()
			if err := use(batch); err != nil || !s.timeline.Live {
				return err
			}
			return flush()
		})
	}, s.analysis, func(td ptrace.Traces) error {
		mu.Lock()
		defer mu.Unlock()
		t.AddSpans(td)
		return nil
	})
	if err == nil {
		err = flush()
	}
	if err == nil && printed == 0 && s.elicitations {
		note("no server asked the user anything")
	}
	return err
}

func (s *show) rowWriter(w io.Writer) func([]*timeline.Row) error {
	if s.format != "json" {
		return (&timeline.Printer{Out: w, View: s.timeline.View, Colour: s.out == "" && colourful()}).Print
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return func(rows []*timeline.Row) error {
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
	info, err := os.Stdout.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" &&
		(runtime.GOOS != "windows" || os.Getenv("WT_SESSION")+os.Getenv("TERM_PROGRAM") != "")
}
