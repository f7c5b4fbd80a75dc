package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/settings"
	"github.com/mcpotel/mcpotel/shim"
)

func proxyCommand() *cobra.Command {
	var opts shim.Options
	cmd := &cobra.Command{
		Use:   "proxy [flags] -- COMMAND...",
		Short: "Run an MCP server and record its traffic",
		Long: `Proxy runs COMMAND, relays its three streams byte for byte, and records every
frame. Put it in front of a server's command in the host's config. It ends as
the server does.`,
		Example: `  mcpotel proxy -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  mcpotel proxy --label search --collector http://127.0.0.1:4319 -- python server.py`,
		RunE: func(_ *cobra.Command, command []string) error {
			if len(command) == 0 {
				return errors.New("proxy needs the server's command: mcpotel proxy -- COMMAND [ARG...]")
			}
			opts.Out = settings.ExpandTilde(opts.Out)
			return exitStatus(shim.Stdio(command, opts))
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&opts.Out, "out", "o", "", "record in this `FILE` or folder instead of the home")
	cmd.Flags().StringVar(&opts.Label, "label", "", "the server's `NAME` in reports and traces (default: from the command)")
	cmd.Flags().StringVar(&opts.Run, "run", "", "put the session in the run with this `ID`")
	collectorFlag(cmd, &opts.Collector)
	maxFrameSizeFlag(cmd, &opts.MaxFrameSize)
	return cmd
}
