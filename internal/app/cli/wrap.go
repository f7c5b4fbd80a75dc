package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/base/glob"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// hostFlags pick the configs that a command looks at.
type hostFlags struct {
	among []*hosts.Host
	file  string
}

func (h *hostFlags) addFlags(cmd *cobra.Command) {
	var ids []string
	for _, host := range hosts.All {
		ids = append(ids, host.ID)
	}
	h.among = hosts.All
	cmd.Flags().Var(&flagValue{kind: "HOST", set: func(s string) error {
		if h.among = []*hosts.Host{hosts.Find(s)}; h.among[0] == nil {
			return fmt.Errorf("there are %s; did you mean %s?", strings.Join(ids, ", "), glob.Nearest(s, ids))
		}
		return nil
	}}, "host", "only this host: "+strings.Join(ids, ", "))
	_ = cmd.RegisterFlagCompletionFunc("host", cobra.FixedCompletions(ids, cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().StringVar(&h.file, "host-config", "", "only this config `FILE`")
}

func (h *hostFlags) findConfigs() ([]*hosts.Config, []error) {
	return hosts.FindConfigs(h.among, home.ExpandTilde(h.file))
}

type wrapper struct {
	hostFlags
	undo, all, dryRun bool
	collector, self   string
	failed            bool
}

func newWrapCommand() *cobra.Command {
	w := new(wrapper)
	cmd := w.command(&cobra.Command{
		Use:   "wrap [SERVER... | --all]",
		Short: "Route your hosts' MCP servers through the shim",
		Long: `Wrap finds the MCP configs of the hosts that it knows, yours and this project's,
and puts the shim in front of the named servers. With no argument it only lists
them. It keeps a backup and every other byte, and unwrap undoes it.`,
		Example: `  mcpotel wrap
  mcpotel wrap --all --dry-run
  mcpotel wrap files github --host cursor`,
	})
	collectorFlag(cmd, &w.collector)
	return cmd
}

func newUnwrapCommand() *cobra.Command {
	w := &wrapper{undo: true}
	return w.command(&cobra.Command{
		Use:   "unwrap [SERVER...]",
		Short: "Take the shim out of your hosts' configs",
		Long:  "Unwrap restores the named servers, or all, to the bytes that they had. Edits made since stay.",
		Example: `  mcpotel unwrap
  mcpotel unwrap files --host cursor --dry-run`,
	})
}

func (w *wrapper) command(cmd *cobra.Command) *cobra.Command {
	w.addFlags(cmd)
	cmd.Flags().BoolVar(&w.all, "all", false, "every server that is found")
	cmd.Flags().BoolVar(&w.dryRun, "dry-run", false, "show the change, and write nothing")
	cmd.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		configs, _ := w.findConfigs()
		return serverNames(configs), cobra.ShellCompDirectiveNoFileComp
	}
	cmd.RunE = func(_ *cobra.Command, names []string) error {
		if !cmd.Flags().Changed("collector") { // a shim reads its own settings, which may change
			w.collector = ""
		}
		return w.run(names)
	}
	return cmd
}

func serverNames(configs []*hosts.Config) (names []string) {
	for _, c := range configs {
		for _, s := range c.Servers {
			names = append(names, s.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (w *wrapper) run(names []string) (err error) {
	configs, faults := w.findConfigs()
	for _, fault := range faults {
		w.fail(fmt.Errorf("%w; the file was left alone", fault))
	}
	known := serverNames(configs)
	switch {
	case w.all && len(names) > 0:
		return errors.New("name servers or give --all, not both")
	case len(known) == 0 && w.failed:
	case len(known) == 0 && (len(names) > 0 || w.all && !w.undo):
		return errNoServers
	case len(known) == 0:
		warn(errNoServers)
	case len(names) == 0 && !w.all && !w.undo:
		listServers(os.Stdout, configs)
	default:
		for _, name := range names {
			if !slices.Contains(known, name) {
				return fmt.Errorf("no config has a server %q; did you mean %s?", name, glob.Nearest(name, known))
			}
		}
		if w.self, err = ownPath(); err != nil && !w.undo {
			return err
		}
		w.editAll(configs, names)
	}
	if w.failed {
		return exitBadInput
	}
	return nil
}

var errNoServers = errors.New("no MCP server was found in the configs of this user or this folder; --host-config FILE names a config")

func (w *wrapper) fail(err error) {
	warn(err)
	w.failed = true
}

// ownPath prefers the link that the program was started by, which outlives an upgrade.
func ownPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(self, string(filepath.Separator)+"go-build") {
		return "", errors.New("`go run` leaves no program for a host to start; install mcpotel first")
	}
	if link, err := exec.LookPath(os.Args[0]); err == nil {
		named, namedErr := os.Stat(link)
		if running, err := os.Stat(self); err == nil && namedErr == nil && os.SameFile(named, running) {
			return filepath.Abs(link)
		}
	}
	return self, nil
}

func listServers(out io.Writer, configs []*hosts.Config) {
	for _, c := range configs {
		if len(c.Servers) == 0 {
			continue
		}
		fmt.Fprintln(out, text.Inert(c.Host.Name+": "+c.Path))
		table := report.NewTable(out)
		for _, s := range c.Servers {
			shim, own := s.Shim()
			state, what := "not wrapped", text.Clip(commandLine(own), 100)
			if s.URL != "" {
				state, what = "remote", secret.Address(s.URL)
			} else if len(shim) > 0 {
				state = "wrapped"
			}
			if s.Disabled {
				state += ", disabled"
			}
			fmt.Fprintf(table, "  %s\t%s\t%s\n", text.Inert(entryName(s)), state, text.Inert(what))
		}
		_ = table.Flush() // it is a listing
	}
	note("nothing was changed; `mcpotel wrap NAME...` or `mcpotel wrap --all` records these servers")
}

func entryName(s *hosts.Server) string {
	if s.Project != "" {
		return s.Name + " (in " + s.Project + ")"
	}
	return s.Name
}

// commandLine is a command without its secrets, as a shell would take it.
func commandLine(command []string) string {
	words := secret.Command(command)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return strings.ContainsRune(" \t\n'\"$`&|;<>()*?[]{}!#~", r) }) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func (w *wrapper) editAll(configs []*hosts.Config, names []string) {
	var restart []string
	for _, c := range configs {
		var lines []string
		for i, s := range c.Servers {
			if len(names) == 0 || slices.Contains(names, s.Name) {
				lines = append(lines, w.edit(c, i)...)
			}
		}
		if c.Changed() && c.Tracked() && !w.undo {
			note("warning: git tracks %s, and the shim's path is this machine's; do not commit the change", c.Path)
		} else if c.Changed() && c.Tracked() {
			note("warning: git tracks %s", c.Path)
		}
		if c.Changed() && !w.dryRun {
			backup, err := c.Save()
			if err != nil {
				w.fail(err)
				continue
			}
			lines = append(lines, "  backup: "+backup)
		}
		if c.Changed() && !slices.Contains(restart, c.Host.Name) {
			restart = append(restart, c.Host.Name)
		}
		if len(lines) > 0 {
			lines = slices.Insert(lines, 0, c.Host.Name+": "+c.Path)
		}
		for _, line := range lines {
			fmt.Println(text.Inert(line))
		}
	}
	switch hostNames := strings.Join(restart, ", "); {
	case len(restart) == 0:
		fmt.Println("Nothing was changed.")
	case w.dryRun:
		fmt.Println("This was a dry run, and nothing was written.")
	case w.undo:
		fmt.Printf("Restart %s.\n", hostNames)
	default:
		fmt.Printf("Restart %s, use your agent, and run `mcpotel ui`.\n", hostNames)
		if os.Getenv("MCPOTEL_HOME") != "" {
			note("MCPOTEL_HOME is set here, but a host may not pass it on; `mcpotel doctor` checks that")
		}
	}
}

// edit returns the lines that tell of it.
func (w *wrapper) edit(c *hosts.Config, i int) []string {
	s := c.Servers[i]
	var err error
	switch name := entryName(s); {
	case s.URL != "" && !w.undo:
		return []string{
			"  " + name + " is remote. To record it, run this, and give the host the address that it prints:",
			"    " + commandLine([]string{"mcpotel", "proxy", "--label", s.Name, "--target", secret.Address(s.URL)}),
			"    If it needs a login, add --https-proxy instead of changing the address.",
		}
	case w.undo:
		err = c.Unwrap(i)
	default:
		err = c.Wrap(i, w.self, w.collector)
	}
	switch now := c.Servers[i]; {
	case err != nil:
		w.fail(fmt.Errorf("%s: %s was left alone: %w", c.Place(s), s.Name, err))
	case !slices.Equal(now.Command, s.Command):
		return []string{"  " + entryName(s), "  - " + commandLine(s.Command), "  + " + commandLine(now.Command)}
	case !w.undo:
		return []string{"  " + entryName(s) + " is wrapped already"}
	}
	return nil
}
