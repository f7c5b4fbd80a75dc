package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// maxListedCommand is how much of a server's command the list of servers shows.
const maxListedCommand = 100

type wrapCommand struct {
	editor    configEditor
	collector string
	// self is the path of this program, to write into the configs.
	self string
}

func newWrapCommand() *cobra.Command {
	c := new(wrapCommand)
	cmd := &cobra.Command{
		Use:   "wrap [SERVER... | --all]",
		Short: "Route your hosts' MCP servers through the shim",
		Long: `Wrap finds the MCP configs of the hosts that it knows, yours and this project's,
and puts the shim in front of the named servers. With no argument it only lists
them. It keeps a backup and every other byte, and unwrap undoes it.`,
		Example: `  mcpotel wrap
  mcpotel wrap --all --dry-run
  mcpotel wrap files github --host cursor`,
		RunE: c.run,
	}
	c.editor.addFlags(cmd)
	collectorFlag(cmd, &c.collector)
	return cmd
}

func (c *wrapCommand) run(cmd *cobra.Command, names []string) error {
	onlyList := len(names) == 0 && !c.editor.all
	err := c.editor.load(names)
	if errors.Is(err, errNoServers) && onlyList {
		warn(err)
		return nil
	}
	if err != nil {
		return err
	}
	if onlyList {
		listServers(os.Stdout, c.editor.configs)
		return c.editor.outcome()
	}

	// A collector from the settings is not written into a config. The shim reads them itself, and they may change.
	if !cmd.Flags().Changed("collector") {
		c.collector = ""
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	c.self, err = lastingPath(self)
	if err != nil {
		return err
	}
	return c.editor.editAll(names, c)
}

func (c *wrapCommand) editServer(config *hosts.Config, i int) ([]string, error) {
	before := config.Servers[i]
	if before.URL != "" {
		proxy := []string{"mcpotel", "proxy", "--label", before.Name, "--target", secret.Address(before.URL)}
		return []string{
			"  " + entryName(before) + " is remote. To record it, run this, and give the host the address that it prints:",
			"    " + commandLine(proxy),
			"    If it needs a login, add --https-proxy instead of changing the address.",
		}, nil
	}

	if err := config.Wrap(i, c.self, c.collector); err != nil {
		return nil, err
	}
	if change := describeChange(before, config.Servers[i]); change != nil {
		return change, nil
	}
	return []string{"  " + entryName(before) + " is wrapped already"}, nil
}

func (*wrapCommand) warnTracked(path string) {
	note("warning: git tracks %s, and the shim's path is this machine's; do not commit the change", path)
}

func (*wrapCommand) printNextStep(hostNames string) {
	fmt.Printf("Restart %s, use your agent, and run `mcpotel ui`.\n", hostNames)
	if os.Getenv("MCPOTEL_HOME") != "" {
		note("MCPOTEL_HOME is set here, but a host may not pass it on; `mcpotel doctor` checks that")
	}
}

func listServers(out io.Writer, configs []*hosts.Config) {
	for _, config := range configs {
		if len(config.Servers) == 0 {
			continue
		}
		fmt.Fprintln(out, configHeading(config))
		table := report.NewTable(out)
		for _, s := range config.Servers {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", text.Inert(entryName(s)), serverState(s), text.Inert(commandOrURL(s)))
		}
		_ = table.Flush() // nothing depends on the list
	}
	note("nothing was changed; `mcpotel wrap NAME...` or `mcpotel wrap --all` records these servers")
}

func serverState(s *hosts.Server) string {
	state := "not wrapped"
	switch {
	case s.URL != "":
		state = "remote"
	case s.Wrapped():
		state = "wrapped"
	}
	if s.Disabled {
		state += ", disabled"
	}
	return state
}

// commandOrURL says what a server is, without the shim and without secrets.
func commandOrURL(s *hosts.Server) string {
	if s.URL != "" {
		return secret.Address(s.URL)
	}
	_, own := s.Shim()
	return text.Clip(commandLine(own), maxListedCommand)
}
