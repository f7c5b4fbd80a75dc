package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
)

type unwrapCommand struct {
	editor configEditor
}

func newUnwrapCommand() *cobra.Command {
	c := new(unwrapCommand)
	cmd := &cobra.Command{
		Use:   "unwrap [SERVER...]",
		Short: "Take the shim out of your hosts' configs",
		Long: `Unwrap restores the named servers, or all, to the bytes that they had. Edits made
since stay. It also knows the files that were wrapped with --host-config.`,
		Example: `  mcpotel unwrap
  mcpotel unwrap files --host cursor --dry-run`,
		RunE: c.run,
	}
	c.editor.hosts.withRemembered = true
	c.editor.addFlags(cmd)
	return cmd
}

func (c *unwrapCommand) run(_ *cobra.Command, names []string) error {
	err := c.editor.load(names)
	if errors.Is(err, errNoServers) && len(names) == 0 {
		warn(err) // there is nothing to undo, which is no failure
		return nil
	}
	if err != nil {
		return err
	}
	return c.editor.editAll(names, c)
}

func (*unwrapCommand) editServer(config *hosts.Config, i int) ([]string, error) {
	before := config.Servers[i]
	if err := config.Unwrap(i); err != nil {
		return nil, err
	}
	return describeChange(before, config.Servers[i]), nil
}

func (*unwrapCommand) warnTracked(path string) { note("warning: git tracks %s", path) }

func (*unwrapCommand) printNextStep(hostNames string) { fmt.Printf("Restart %s.\n", hostNames) }
