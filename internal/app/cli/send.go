package cli

import (
	"context"
	"errors"
	"net/url"
	"os"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/export"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/capture/shipper"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

func newSendCommand() *cobra.Command {
	var (
		a                  analysis
		collector, backend string
		patience           time.Duration
		access             shipper.Access
	)
	cmd := &cobra.Command{
		Use:   "send (--collector URL | --otlp URL [--follow]) [INPUT...]",
		Short: "Send frames to a collector, or finished spans to a backend",
		Long: `With --collector, send ships frames to an mcp receiver. With no INPUT it ships
what the collector has not acknowledged: of the latest run, and of every session
that a shim did not finish shipping to it.

With --otlp, send analyses its input here and sends the spans, by default
without payloads, to any OTLP/HTTP backend. It follows the OTEL_* variables.

` + inputHelp,
		Example: `  mcpotel send --otlp http://127.0.0.1:4318
  mcpotel send --otlp http://127.0.0.1:4318 --follow
  mcpotel send --collector http://127.0.0.1:4319`,
		RunE: func(cmd *cobra.Command, args []string) error {
			ambient := os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != ""
			switch toCollector := cmd.Flags().Changed("collector") && collector != ""; {
			case toCollector && backend != "":
				return errors.New("give --collector or --otlp, not both")
			case toCollector && a.Live:
				return errors.New("--follow goes with --otlp; for a collector, use `proxy --collector`, or a receiver that follows the folder")
			case toCollector && a.expr != nil:
				return errors.New("--filter goes with --otlp; a collector gets every frame, and has mcp_filter")
			case toCollector && (a.scope.Transcripts || a.scope.WithTranscript):
				return errors.New("transcripts go with --otlp; a collector reads them with its agent_transcript receiver")
			case backend == "" && collector != "" && !a.Live && a.expr == nil && !a.scope.Transcripts && !a.scope.WithTranscript:
				return sendFrames(collector, access, args, &a, patience)
			case backend != "" || ambient:
				return sendSpans(backend, args, &a, patience)
			default:
				return errors.New("send needs --otlp URL for a tracing backend, or --collector URL for otelcol-mcp")
			}
		},
	}
	collectorFlag(cmd, &collector)
	collectorAccessFlags(cmd, &access.CA, &access.TokenFile)
	urlFlag(cmd, &backend, "otlp", "send finished spans to this OTLP/HTTP endpoint, such as http://127.0.0.1:4318")
	cmd.Flags().BoolVarP(&a.Live, "follow", "f", false, "keep sending as recordings grow and appear, until interrupted")
	cmd.Flags().DurationVar(&patience, "retry-for", 10*time.Second, "retry a batch for this long; 0 has no limit, nor has --follow")
	a.addIncludeFlag(cmd, includeOnSpansUsage, "payloads", "answers")
	a.addFlags(cmd)
	return cmd
}

func sendFrames(collector string, access shipper.Access, args []string, a *analysis, patience time.Duration) error {
	s, err := shipper.New(collector, access, warn)
	if err != nil {
		return err
	}
	selection, err := a.resolve(args)
	var waiting []shipper.Cursor
	if len(args) == 0 {
		waiting = s.Waiting()
	}
	if err != nil && (len(waiting) == 0 || !errors.Is(err, input.ErrNothingRecorded)) {
		return err
	}
	announceLatest(selection)
	for _, cursor := range waiting {
		selection.AddSession(cursor.File, cursor.Session)
	}

	backlog := shipper.Backlog{Shipper: s, Resume: len(args) == 0, Patience: patience}
	defer reportDamage(selection)()
	err = selection.Frames(func(batch []recording.Entry) error { return backlog.Ship(context.Background(), batch) })
	if err == nil {
		note("sent %s to %s", text.Count(backlog.Frames, "frame"), s.Collector)
	}
	return err
}

func sendSpans(backend string, args []string, a *analysis, patience time.Duration) error {
	selection, err := a.resolve(args)
	if err != nil && (!a.Live || !errors.Is(err, input.ErrNothingRecorded)) {
		return err
	}
	announceLatest(selection)
	var endpoint *url.URL
	if backend != "" {
		endpoint, _ = shipper.ParseURL(backend) // the flag checked it
	}
	defer reportDamage(selection)()
	in, sending, stop := a.input(selection, len(args) == 0)
	defer stop()
	if a.Live {
		patience = 0
	}
	sender, err := export.NewSender(endpoint, patience)
	if err != nil {
		return err
	}
	err = engine.Run(in, a.engineOptions(redact.Backend), func(td ptrace.Traces) error { return sender.Send(sending, td) })
	if err == nil {
		note("sent %s", text.Count(sender.Spans, "span"))
	}
	return err
}
