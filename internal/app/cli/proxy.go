package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/shim"
)

func newProxyCommand() *cobra.Command {
	opts := shim.HTTPOptions{Watch: printVerdicts}
	var exec bool
	var settle func()
	cmd := &cobra.Command{
		Use:   "proxy [flags] (-- COMMAND... | --target URL)",
		Short: "Stand in front of an MCP server and record its traffic",
		Long: `With a COMMAND, proxy runs it, relays its three streams byte for byte, and records
every frame. Put it in front of a server's command in the host's config. It ends
as the server does.

With --target, it is a reverse proxy for an HTTP server: point the client at the
address that it prints. It explains each 401 and 403 as it happens.

An OAuth login needs the client to keep the server's own URL. For that, add
--https-proxy (experimental), and give the client the settings that it prints.`,
		Example: `  mcpotel proxy -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  mcpotel proxy --label search --collector http://127.0.0.1:4319 -- python server.py
  mcpotel proxy --target http://127.0.0.1:3000/mcp
  mcpotel proxy --target https://mcp.example.com/mcp --https-proxy --exec -- claude`,
		RunE: func(cmd *cobra.Command, command []string) error {
			opts.Out, opts.TargetCA = home.ExpandTilde(opts.Out), home.ExpandTilde(opts.TargetCA)
			if settle(); opts.Collector == "" && cmd.Flags().Changed("discard-shipped") && opts.DiscardShipped {
				note("without a collector nothing is shipped, so nothing is discarded")
			}
			if len(opts.Targets) == 0 {
				return proxyStdio(cmd, command, opts.Options)
			}
			switch {
			case exec && len(command) == 0:
				return errors.New("--exec needs the client's command: --exec -- COMMAND [ARG...]")
			case !exec && len(command) > 0:
				return errors.New("give --target or a server's command, not both; to start a client, add --https-proxy --exec")
			}
			opts.Exec = command
			status, err := shim.HTTP(opts)
			if err != nil {
				return err
			}
			return exitStatus(status)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVarP(&opts.Out, "out", "o", "", "record in this `FILE` or folder instead of the home")
	flags.StringVar(&opts.Label, "label", "", "the server's `NAME` in reports and traces (default: from the command or URL)")
	flags.StringVar(&opts.Run, "run", "", "put the session in the run with this `ID`")
	collectorFlag(cmd, &opts.Collector)
	settle = recordingFlags(cmd, &opts.Options)
	flags.StringArrayVar(&opts.Targets, "target", nil, "the `URL` of an HTTP server's MCP endpoint; --https-proxy takes several")
	flags.StringVar(&opts.TargetCA, "target-ca", "", "also trust the authorities in this PEM `FILE` for the target")
	flags.StringVar(&opts.Listen, "listen", "", "the `ADDR` to listen on (default 127.0.0.1:4321, or a free port)")
	flags.StringSliceVar(&opts.AllowHosts, "allow-host", nil, "accept this `NAME` in Host and Origin, besides loopback")
	flags.BoolVar(&opts.HTTPSProxy, "https-proxy", false, "be the client's HTTPS_PROXY, so that it keeps the real URL (experimental)")
	flags.BoolVar(&exec, "exec", false, "with --https-proxy, start COMMAND as the client, and end when it does")
	return cmd
}

// recordingFlags say how much of a frame reaches the disk, and how it leaves. settle puts them into opts, once they are read.
func recordingFlags(cmd *cobra.Command, opts *shim.Options) (settle func()) {
	var rules redact.Rules
	collectorAccessFlags(cmd, &opts.CollectorCA, &opts.CollectorTokenFile)
	cmd.Flags().BoolVar(&opts.DiscardShipped, "discard-shipped", false, "remove from the recording what the collector has acknowledged")
	maxFrameSizeFlag(cmd, &opts.MaxFrameSize)
	cmd.Flags().BoolVar(&opts.Redact, "redact", false, "scrub secrets and answers to forms before anything reaches the disk")
	redactFlags(cmd, &rules)
	return func() {
		opts.RedactKeys, opts.RedactPaths, opts.RedactPatterns = rules.Keys, rules.Paths, rules.Patterns
		opts.Redact = opts.Redact || slices.ContainsFunc([]string{"redact-key", "redact-path", "redact-pattern"}, cmd.Flags().Changed)
	}
}

// applyRecordingSettings has a shim within another command record as `proxy` would.
func applyRecordingSettings(opts *shim.Options) error {
	cmd := new(cobra.Command)
	defer recordingFlags(cmd, opts)()
	return home.ApplySettings(cmd.Flags())
}

func proxyStdio(cmd *cobra.Command, command []string, opts shim.Options) error {
	for _, name := range []string{"listen", "allow-host", "https-proxy", "exec", "target-ca"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s goes with --target", name)
		}
	}
	if len(command) == 0 {
		return errors.New("proxy needs the server's command or URL: mcpotel proxy -- COMMAND [ARG...], or mcpotel proxy --target URL")
	}
	return exitStatus(shim.Stdio(command, opts))
}
