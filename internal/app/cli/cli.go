// Package cli holds mcpotel's commands. Each reads its flags and calls the packages that do the work.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/base/version"
)

// Exit statuses, besides 0 and a wrapped server's own.
const (
	exitFindings exitStatus = 1
	exitBadInput exitStatus = 2
)

// exitStatus ends a command without a message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

const inputHelp = `An INPUT is a recording, a Claude Code or Codex transcript, another recorder's
capture, a folder of them, - for standard input, or a run, session or trace id
or its unique prefix. With none, it is the latest run.`

// Main runs the command in os.Args and returns its exit status.
func Main() int {
	root := &cobra.Command{
		Use:     "mcpotel",
		Short:   "Record what agents and their MCP servers say to each other, and see what went wrong",
		Version: version.String(),
		Example: `  mcpotel demo        # see what it does
  mcpotel wrap --all  # record your own agent's servers
  mcpotel ui          # look at its runs`,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Name() == "help" || strings.Contains(cmd.CommandPath(), "complet") {
				return nil
			}
			err := home.ApplySettings(cmd.Flags())
			if err != nil && cmd.Name() == "proxy" {
				warn(err) // a bad setting must not take a server down
				return nil
			}
			return err
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		said := secret.Scrub(err.Error()) + "; see"
		return fmt.Errorf("%s `%s --help`", strings.Replace(said, "?; see", "? See", 1), cmd.CommandPath())
	})
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = ""
	root.AddCommand(newDemoCommand(), newWrapCommand(), newUnwrapCommand(), newDoctorCommand(), newProxyCommand(), newUICommand(), newRunsCommand(), newShowCommand(), newAnalyzeCommand(), newDiffCommand(), newBaselineCommand(),
		newExportCommand(), newSendCommand(), newMockCommand(), newCallCommand(), newResendCommand(), newPruneCommand(), newDemoServerCommand())

	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = `  source <(mcpotel completion bash)
  mcpotel completion zsh > "${fpath[1]}/_mcpotel"
  mcpotel completion fish > ~/.config/fish/completions/mcpotel.fish`
	}

	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	warn(err)
	if bad, ok := errors.AsType[*filter.Error](err); ok {
		fmt.Fprintln(os.Stderr, bad.Pointer())
	}
	return int(exitBadInput)
}

func warn(err error) { note("%v", err) }

// note prints what is no result. File names and wire text may be in it.
func note(format string, args ...any) {
	terminal.Lock()
	defer terminal.Unlock()
	terminal.clear()
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		if line = strings.TrimSpace(line); line != "" {
			fmt.Fprintln(os.Stderr, "mcpotel:", text.Inert(line))
		}
	}
}
