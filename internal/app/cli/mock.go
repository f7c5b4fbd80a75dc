package cli

import (
	"context"
	"errors"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/mock"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/loopback"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
	"github.com/mcpotel/mcpotel/shim"
)

// behindShim is set for the mock that `mock --out` starts as its server.
const behindShim = "MCPOTEL_MOCK_IS_RECORDED"

type mocker struct {
	mock.Options
	listen, onMiss string
	shim           shim.HTTPOptions
}

func newMockCommand() *cobra.Command {
	m := mocker{onMiss: "error"}
	cmd := &cobra.Command{
		Use:   "mock INPUT... [--listen ADDR]",
		Short: "Serve a recording back as a server",
		Long: `Mock answers as the recorded server did, on stdio or, with --listen, on Streamable
HTTP. A request is matched by its method and params. Equal requests get their
answers in the recorded order, and then the last one again.

A request that was not recorded gets an error, stderr shows the nearest one, and
the exit status is 1. Clients hide that, so record with --out, and analyze.`,
		Example: `  mcpotel mock files.jsonl
  mcpotel mock 3f2a --server shop --listen 127.0.0.1:3000
  mcpotel mock files.jsonl --ignore-arg timestamp --out replay.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			overHTTP := cmd.Flags().Changed("listen")
			switch {
			case len(args) == 0:
				return errors.New("mock needs the recording to serve; `mcpotel runs` lists the recorded runs")
			case !overHTTP && slices.Contains(args, input.Stdin):
				return errors.New("standard input carries the client's requests, so the recording must be a file; or add --listen")
			case !overHTTP && len(m.shim.AllowHosts) > 0:
				return errors.New("--allow-host goes with --listen")
			}
			selection, err := input.Resolve(args, input.Scope{}, warn)
			if err != nil {
				return err
			}
			if m.shim.Out = home.ExpandTilde(m.shim.Out); os.Getenv(behindShim) != "" {
				m.shim.Out = ""
			}
			if err := checkRecordingPlace(m.shim.Out, selection); err != nil {
				return err
			}
			if m.shim.Out != "" && !overHTTP {
				return m.recordStdio(selection)
			}
			return m.serve(selection, overHTTP)
		},
	}
	flags := cmd.Flags()
	serverFlag(cmd, &m.Server)
	flags.StringVar(&m.listen, "listen", "", "serve Streamable HTTP at this `ADDR`; port 0 takes a free one")
	flags.StringSliceVar(&m.shim.AllowHosts, "allow-host", nil, "accept this `NAME` in Host and Origin, besides loopback")
	listFlag(cmd, "ignore-arg", "PATH", "do not compare this argument, such as timestamp or items.*.id", func(path string) error {
		m.Ignored = append(m.Ignored, jsonvalue.ParsePath(path, "params", "arguments"))
		return nil
	})
	choiceFlag(cmd, &m.onMiss, "on-miss", "what a request that was not recorded gets", "error", "nearest")
	flags.BoolVar(&m.Realtime, "realtime", false, "take as long as the server did")
	flags.StringVarP(&m.shim.Out, "out", "o", "", "record the session in this `FILE` or folder")
	return cmd
}

// recordStdio makes this process the shim, and runs the same command again as its server.
func (m *mocker) recordStdio(selection *input.Selection) error {
	self, err := os.Executable()
	if err = errors.Join(err, os.Setenv(behindShim, "1"), applyRecordingSettings(&m.shim.Options)); err != nil {
		return err
	}
	m.shim.Label = m.Server
	for _, path := range selection.Paths() {
		if m.shim.Label != "" {
			break
		} else if session, err := recording.FirstSession(path); err == nil {
			m.shim.Label = session.Start.Header.Label
		}
	}
	return exitStatus(shim.Stdio(append([]string{self}, os.Args[1:]...), m.shim.Options))
}

func (m *mocker) serve(selection *input.Selection, overHTTP bool) (err error) {
	var listener net.Listener
	if overHTTP { // first, so that a taken port is told at once, and an early client waits
		if listener, err = loopback.Listen(m.listen, "127.0.0.1:0"); err != nil {
			return err
		}
		defer listener.Close()
	}
	m.Nearest, m.Note = m.onMiss == "nearest", note
	debug.SetGCPercent(25) // the index is most of the heap, and lasts
	summed, stopProgress := reportDamage(selection), showProgress(selection)
	served, err := mock.Open(engine.Input{Frames: selection.Frames, Narrow: selection.Input().Narrow}, m.Options)
	stopProgress()
	if summed(); err != nil {
		return err
	}
	defer served.Close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if !overHTTP {
		return exitStatus(served.Stdio(ctx, os.Stdin, os.Stdout))
	}
	front := listener.Addr()
	if m.shim.Out != "" {
		inner, err := loopback.Listen("", "127.0.0.1:0")
		if err != nil {
			return err
		}
		m.shim.Targets, m.shim.Label = []string{"http://" + inner.Addr().String() + "/mcp"}, served.Label
		stopShim, err := startShim(listener, m.shim)
		if listener = inner; err != nil {
			return err
		}
		defer stopShim()
	}
	if loopback.IsOpen(front) {
		note("anyone who can reach %s can read the recording's answers", front)
	}
	note("serving %s of %s; point the client at http://%s/mcp", text.Count(len(served.Takes), "recorded message"), served.Label, loopback.Dialable(front))
	return exitStatus(served.HTTP(ctx, listener, m.shim.AllowHosts))
}
