package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/app/demo"
)

// demoServerName is the hidden command that the demo starts its servers with.
const demoServerName = "demo-server"

// demoFollowUps takes how to start this program, and the name of the run.
const demoFollowUps = `
Read it call by call:  %[1]s show %[2]s
Send it to Jaeger:     %[1]s send --otlp http://127.0.0.1:4318 %[2]s
Open it in a browser:  %[1]s ui %[2]s
`

type demoCommand struct {
	collector string
}

func newDemoCommand() *cobra.Command {
	c := new(demoCommand)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Record a scripted agent and analyse its run",
		Long: `Demo has a scripted agent drive real MCP servers through real shims, and then
analyses what they recorded. It needs no network, model or collector.`,
		Example: `  mcpotel demo
  mcpotel demo --collector http://127.0.0.1:4319`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	collectorFlag(cmd, &c.collector)
	return cmd
}

func (c *demoCommand) run(cmd *cobra.Command, _ []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	runName := demo.NewRunName()
	if err := demo.RunAgent(cmd.Context(), os.Stderr, c.launcher(self, runName)); err != nil {
		return err
	}

	var defaults analysis
	selection, err := defaults.resolve([]string{runName})
	if err != nil {
		return err
	}
	r, err := defaults.report(selection, "", nil)
	if err != nil {
		return err
	}

	fmt.Fprintln(os.Stderr)
	if err := r.WriteText(os.Stdout); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, demoFollowUps, invocation(self), runName)
	return nil
}

// launcher has the executable self be every shim, and every server on stdio.
func (c *demoCommand) launcher(self, runName string) demo.Launcher {
	proxy := func(server string, rest ...string) []string {
		return append([]string{self, "proxy", "--run", runName, "--label", server, "--collector", c.collector}, rest...)
	}
	return demo.Launcher{
		Stdio: func(server string) []string {
			return proxy(server, "--", self, demoServerName, server)
		},
		HTTP: func(server, target string) []string {
			return proxy(server, "--target", target, "--listen", anyLoopbackPort)
		},
	}
}

func newDemoServerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    demoServerName + " NAME",
		Short:  "Serve one of the demo's MCP servers on stdio",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(cmd *cobra.Command, args []string) error { return demo.Serve(cmd.Context(), args[0]) },
	}
}
