package cli

import (
	"context"
	"errors"
	"math"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/base/home"
)

// analysis is the flags that every command which reads an INPUT has, and what they do.
type analysis struct {
	engine.Options
	scope         input.Scope
	filterSources []string
	expr          *filter.Expr
	rules         redact.Rules
	gate          report.Gate
	// withPayloads puts them on spans, and exact turns scrubbing off.
	withPayloads, noRedact bool
}

// addIncludeFlag adds --include, which takes the given choices.
func (a *analysis) addIncludeFlag(cmd *cobra.Command, usage string, choices ...string) {
	cmd.Flags().Var(&flagValue{kind: strings.Join(choices, "|"), set: func(s string) error {
		for what := range strings.SplitSeq(s, ",") {
			if what = strings.TrimSpace(what); what != "answers" && what != "payloads" {
				return errors.New("expected " + strings.Join(choices, " or "))
			}
			a.withPayloads, a.rules.KeepAnswers = a.withPayloads || what == "payloads", a.rules.KeepAnswers || what == "answers"
		}
		return nil
	}}, "include", usage)
}

const includeOnSpansUsage = "put arguments and results on spans, or what users typed into forms"

// scrubber is nil with --no-redact.
func (a *analysis) scrubber() *redact.Scrubber {
	if a.noRedact {
		return nil
	}
	s, _ := redact.New(a.rules) // the flags checked them
	return s
}

// engineOptions are those of one pass over the input.
func (a *analysis) engineOptions(purpose redact.Purpose) engine.Options {
	opts := a.Options
	if purpose == redact.Backend && (a.withPayloads || a.noRedact) {
		purpose = redact.WithPayloads
	}
	opts.Redact = &redact.Stage{Scrubber: a.scrubber(), Purpose: purpose, Answers: a.rules.KeepAnswers || a.noRedact}
	if a.expr != nil {
		opts.Filter = filter.NewCalls(a.expr)
		if !a.Live {
			opts.Filter.MaxHeld = math.MaxInt
		}
	}
	return opts
}

func (a *analysis) addFlags(cmd *cobra.Command) {
	a.HungAfter, a.Loops = engine.DefaultHungAfter(), engine.DefaultLoops()
	flags := cmd.Flags()
	a.addFilterFlags(cmd)
	flags.BoolVar(&a.scope.Transcripts, "transcripts", false, "read the transcripts in Claude Code's and Codex's own folders")
	sinceFlag(cmd, &a.scope.Since)
	flags.BoolVar(&a.scope.WithTranscript, "with-transcript", false, "also read the host's transcript of a recorded run")
	durationFlag(cmd, &a.HungAfter, "hung-after", "call a request hung after this long without an answer or progress")
	countFlag(cmd, &a.Loops.Threshold, 2, "loop-threshold", "how many times make a loop")
	countFlag(cmd, &a.Loops.Window, 1, "loop-window", "how many calls back a repeat is looked for")
	durationFlag(cmd, &a.Loops.PollGap, "loop-poll-gap", "a repeat after this long a pause is polling")
	toolsFlag(cmd, &a.Loops.ExemptTools, "loop-exempt", "never call these tools a loop")
	flags.Var(&flagValue{kind: "FILE", set: func(s string) error {
		if a.Baseline = home.ExpandTilde(s); s == "" { // as from a variable that is not set
			return errors.New("the file's name is empty")
		}
		return nil
	}}, "baseline", "report the tools that differ from this file, which mcpotel baseline wrote")
}

// addFilterFlags are those that pick calls, and say what to scrub of them.
func (a *analysis) addFilterFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.filterSources, "filter", nil, "keep only what this `EXPRESSION` picks, such as 'tool:search status:error'")
	redactFlags(cmd, &a.rules)
	cmd.PreRunE = func(*cobra.Command, []string) error { return a.parseFilters() }
}

// parseFilters joins several with AND.
func (a *analysis) parseFilters() (err error) {
	var parts []string
	for _, source := range a.filterSources {
		if a.expr, err = filter.Parse(source); err != nil {
			return err
		} else if a.expr != nil {
			parts = append(parts, "("+source+")")
		}
	}
	if len(a.filterSources) > 1 {
		a.expr, err = filter.Parse(strings.Join(parts, " "))
	}
	return err
}

func (a *analysis) resolve(args []string) (*input.Selection, error) {
	switch {
	case a.Live && a.scope.WithTranscript:
		return nil, errors.New("--with-transcript needs the whole run, so it does not go with --follow")
	case len(args) == 0 && !a.scope.Transcripts && !a.scope.Since.IsZero():
		return nil, errors.New("--since goes with --transcripts or a folder")
	}
	selection, err := input.Resolve(args, a.scope, warn)
	if a.Live && errors.Is(err, input.ErrNoTranscripts) {
		return selection, nil
	}
	return selection, err
}

// inputFiles are the files that no output may replace.
func (a *analysis) inputFiles(selection *input.Selection) []string {
	return append(selection.Paths(), a.Baseline)
}

// input reads the selection once or, when live, until the user interrupts.
// The context ends a little later than that, so that the last spans can go out.
func (a *analysis) input(selection *input.Selection, noArgs bool) (in engine.Input, flushing context.Context, stop func()) {
	if !a.Live {
		return selection.Input(), context.Background(), showProgress(selection)
	}
	reading, stopReading := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	flushing, stopFlushing := context.WithCancel(context.Background())
	context.AfterFunc(reading, func() { time.AfterFunc(3*time.Second, stopFlushing) })
	return selection.Follow(reading, noArgs && !a.scope.Transcripts), flushing, stopReading
}

func (a *analysis) run(selection *input.Selection, opts engine.Options, sink func(ptrace.Traces) error) error {
	in, _, stop := a.input(selection, false)
	defer stop()
	return engine.Run(in, opts, sink)
}
