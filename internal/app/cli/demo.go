package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/app/demo"
)

const demoServer = "demo-server"

func newDemoCommand() *cobra.Command {
	var collector string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Record a scripted agent and analyse its run",
		Long: `Demo has a scripted agent drive real MCP servers through real shims, and then
analyses what they recorded. It needs no network, model or collector.`,
		Example: `  mcpotel demo
  mcpotel demo --collector http://127.0.0.1:4319`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			run := demo.NewRunName()
			shim := func(server string, rest ...string) []string {
				return append([]string{self, "proxy", "--run", run, "--label", server, "--collector", collector}, rest...)
			}
			err = demo.RunAgent(cmd.Context(), os.Stderr, demo.Launcher{
				Stdio: func(server string) []string { return shim(server, "--", self, demoServer, server) },
				HTTP: func(server, target string) []string {
					return shim(server, "--target", target, "--listen", "127.0.0.1:0")
				},
			})
			if err != nil {
				return err
			}
			var a analysis
			selection, err := a.resolve([]string{run})
			if err != nil {
				return err
			}
			r, err := a.report(selection, "", nil)
			if err != nil {
				return err
			}
			fmt.Fprintln(os.Stderr)
			if err := r.WriteText(os.Stdout); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, `
Read it call by call:  %[1]s show %[2]s
Send it to Jaeger:     %[1]s send --otlp http://127.0.0.1:4318 %[2]s
Open it in a browser:  %[1]s ui %[2]s
`, invocation(self), run)
			return nil
		},
	}
	collectorFlag(cmd, &collector)
	return cmd
}

func newDemoServerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    demoServer + " NAME",
		Short:  "Serve one of the demo's MCP servers on stdio",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(cmd *cobra.Command, args []string) error { return demo.Serve(cmd.Context(), args[0]) },
	}
}
