package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/har"
	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/export"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/app/timeline"
	"github.com/mcpotel/mcpotel/internal/app/viewer"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

type exporter struct {
	analysis
	format, direction, out string
}

func newExportCommand() *cobra.Command {
	e := exporter{analysis: analysis{rules: redact.Rules{Machine: true}}}
	cmd := &cobra.Command{
		Use:   "export --format FORMAT [INPUT...]",
		Short: "Write a run, or a part of it, to keep or to share",
		Long: `Export writes its input in another form:

  html   the viewer with the run in it, as one file to attach to a bug report
  jsonl  a recording, which every command reads
  har    HAR 1.2, for a browser's network panel
  json   what show prints, with the messages, as one document
  text   the same, to read
  otlp   the spans that a collector would send to a backend, as OTLP/JSON
  wire   the exact bytes of one stream, secrets and all

All but wire are scrubbed of recognisable secrets, of answers to forms and of
this machine's details.

` + inputHelp,
		Example: `  mcpotel export --format jsonl --filter 'status:error' -o errors.jsonl
  mcpotel export --format html -o run.html
  mcpotel export --format har -o run.har
  mcpotel export --format wire --direction s2c session.jsonl`,
		RunE: func(_ *cobra.Command, args []string) error { return e.export(args) },
	}
	choiceFlag(cmd, &e.format, "format", "the form of the output", "html", "jsonl", "har", "json", "text", "otlp", "wire")
	jsonFlag(cmd, &e.format)
	choiceFlag(cmd, &e.direction, "direction", "the stream that --format wire prints", string(frame.ToServer), string(frame.ToClient), string(frame.Stderr))
	e.addIncludeFlag(cmd, includeOnSpansUsage, "payloads", "answers")
	cmd.Flags().BoolVar(&e.noRedact, "no-redact", false, "scrub nothing")
	outFlag(cmd, &e.out)
	e.addFlags(cmd)
	return cmd
}

func (e *exporter) export(args []string) error {
	switch {
	case e.format == "":
		return errors.New("export needs --format html, jsonl, har, json, text, otlp or wire")
	case e.format == "wire" && e.direction == "":
		return errors.New("--format wire needs --direction c2s, s2c or stderr")
	case e.format == "wire" && e.expr != nil:
		return errors.New("--format wire is a whole stream; to filter, use --format jsonl")
	case e.format != "wire" && e.direction != "":
		return errors.New("--direction goes with --format wire")
	}
	selection, err := e.resolve(args)
	if err != nil {
		return err
	}
	announceLatest(selection)
	defer reportDamage(selection)()
	err = writeOutput(e.out, e.inputFiles(selection), func(w io.Writer) error { return e.write(w, selection) })
	if err == nil && e.format != "wire" && !e.noRedact {
		note("%s Read it before you share it; --no-redact keeps everything.", e.comment())
	}
	return err
}

func (e *exporter) write(w io.Writer, selection *input.Selection) error {
	return map[string]func(io.Writer, *input.Selection) error{
		"html": e.page, "jsonl": e.recording, "har": e.archive, "json": e.timeline, "text": e.timeline, "otlp": e.spans,
		"wire": func(w io.Writer, selection *input.Selection) error { return exportWire(w, selection, e.direction) },
	}[e.format](w, selection)
}

func (e *exporter) page(w io.Writer, selection *input.Selection) error {
	err := viewer.WriteFile(w, e.library(func() (*input.Selection, error) { return selection, selection.Hold() }), e.comment())
	if errors.Is(err, viewer.ErrEmpty) && e.expr != nil {
		return errors.New(nothingMatches)
	}
	return err
}

func (e *exporter) comment() string {
	if e.noRedact {
		return "Nothing was scrubbed."
	}
	return "Recognisable secrets and this machine's details were scrubbed."
}

func (e *exporter) spans(w io.Writer, selection *input.Selection) error {
	doc := export.OTLPWriter{Out: w}
	if err := e.run(selection, e.engineOptions(redact.Backend), doc.Write); err != nil {
		return err
	}
	return doc.Close()
}

func (e *exporter) archive(w io.Writer, selection *input.Selection) error {
	log := har.Log{Comment: e.comment()}
	err := e.run(selection, e.engineOptions(redact.WithPayloads), func(td ptrace.Traces) error {
		for resource, span := range spans.All(td) {
			log.Add(resource, span)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if log.Empty() && e.expr != nil {
		note(nothingMatches)
	}
	return log.Write(w)
}

func (e *exporter) timeline(w io.Writer, selection *input.Selection) error {
	s := show{analysis: e.analysis, timeline: timeline.Options{Payloads: true}, write: func(rows []*timeline.Row) error {
		if e.format == "text" {
			fmt.Fprintf(w, "%s\n\n", e.comment())
			return (&timeline.Printer{Out: w, Whole: true}).Print(rows)
		}
		return writeJSON(w, struct {
			Version  int             `json:"version"`
			Scrubbed bool            `json:"scrubbed"`
			Entries  []*timeline.Row `json:"entries"`
		}{report.Version, !e.noRedact, append([]*timeline.Row{}, rows...)})
	}}
	in, _, stop := e.input(selection, false)
	defer stop()
	return s.print(in, w, stop)
}

// recording reads the input twice if only a part is wanted: to analyse it, and then to copy frames.
func (e *exporter) recording(w io.Writer, selection *input.Selection) error {
	out := export.ExcerptWriter{Out: bufio.NewWriter(w), Scrubber: e.scrubber()}
	if e.expr != nil || selection.Narrowed() {
		out.Plan = new(export.ExcerptPlan)
		opts := e.engineOptions(redact.Report)
		opts.Unfiltered, opts.Redact = out.Plan.Observe, nil
		err := selection.Rehearse(func(in engine.Input) error {
			in.Narrow = out.Plan.Narrowing(in.Narrow)
			return engine.Run(in, opts, out.Plan.Pick)
		})
		if err != nil {
			return err
		}
		if out.Plan.Whole = e.expr == nil; out.Plan.Empty() && e.expr != nil {
			note(nothingMatches)
		}
	}
	if err := selection.Frames(out.Write); err != nil {
		return err
	}
	return errors.Join(out.Close(), out.Out.Flush())
}
