package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
	"github.com/mcpotel/mcpotel/internal/base/glob"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

var errNoServers = errors.New("no MCP server was found")

// configEditor is what wrap and unwrap share: it finds the configs, has their servers edited, saves them,
// and prints what changed. A config or a server that cannot be edited does not stop the others.
type configEditor struct {
	hosts       hostFlags
	all, dryRun bool

	configs []*hosts.Config
	// failed says that something was left alone because of an error.
	failed bool
}

// serverEdit is what differs between wrap and unwrap.
type serverEdit interface {
	// editServer edits server i of a config, and returns the lines that tell of it.
	editServer(config *hosts.Config, i int) (told []string, err error)
	// warnTracked is called for a changed config that git tracks.
	warnTracked(path string)
	// printNextStep is called once the configs of these hosts have been saved.
	printNextStep(hostNames string)
}

func (e *configEditor) addFlags(cmd *cobra.Command) {
	e.hosts.addFlags(cmd)
	cmd.Flags().BoolVar(&e.all, "all", false, "every server that is found")
	cmd.Flags().BoolVar(&e.dryRun, "dry-run", false, "show the change, and write nothing")
	cmd.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		configs, _ := e.hosts.findConfigs()
		return serverNames(configs), cobra.ShellCompDirectiveNoFileComp
	}
}

// load reads the configs, and checks that they have the named servers.
func (e *configEditor) load(names []string) error {
	configs, errs := e.hosts.findConfigs()
	e.configs = configs
	for _, err := range errs {
		e.fail(fmt.Errorf("%w; the file was left alone", err))
	}
	if e.all && len(names) > 0 {
		return errors.New("name servers or give --all, not both")
	}

	known := serverNames(configs)
	if len(known) == 0 && e.failed {
		return exitBadInput // they may be in the file that could not be read
	}
	if len(known) == 0 && e.hosts.file != "" {
		return fmt.Errorf("%w in %s", errNoServers, e.hosts.file)
	}
	if len(known) == 0 {
		return fmt.Errorf("%w in the configs of this user or this folder; --host-config FILE names a config", errNoServers)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("no config has a server %q; did you mean %s?", name, glob.Nearest(name, known))
		}
	}
	return nil
}

func (e *configEditor) fail(err error) {
	warn(err)
	e.failed = true
}

// outcome is what the command returns in the end.
func (e *configEditor) outcome() error {
	if e.failed {
		return exitBadInput
	}
	return nil
}

// editAll edits the named servers in every config, or all servers if none is named.
func (e *configEditor) editAll(names []string, edit serverEdit) error {
	var changedHosts []string
	for _, config := range e.configs {
		changed := e.editConfig(config, names, edit)
		if changed && !slices.Contains(changedHosts, config.Host.Name) {
			changedHosts = append(changedHosts, config.Host.Name)
		}
	}

	switch {
	case len(changedHosts) == 0:
		fmt.Println("Nothing was changed.")
	case e.dryRun:
		fmt.Println("This was a dry run, and nothing was written.")
	default:
		edit.printNextStep(strings.Join(changedHosts, ", "))
	}
	return e.outcome()
}

// editConfig edits and saves one config. It reports whether the file changed or, in a dry run, would have.
func (e *configEditor) editConfig(config *hosts.Config, names []string, edit serverEdit) (changed bool) {
	var told []string
	for i, s := range config.Servers {
		if len(names) > 0 && !slices.Contains(names, s.Name) {
			continue
		}
		toldOfServer, err := edit.editServer(config, i)
		if err != nil {
			e.fail(fmt.Errorf("%s: %s was left alone: %w", config.Place(s), s.Name, err))
		}
		told = append(told, toldOfServer...)
	}

	if config.Changed() && config.Tracked() {
		edit.warnTracked(config.Path)
	}
	if config.Changed() && !e.dryRun {
		backup, err := config.Save()
		if err != nil {
			e.fail(err)
			return false
		}
		told = append(told, "  backup: "+backup)
	}
	if !e.dryRun {
		if err := config.Remember(); err != nil {
			note("warning: unwrap and doctor will need --host-config for %s: %v", config.Path, err)
		}
	}

	if len(told) > 0 {
		fmt.Println(configHeading(config))
	}
	for _, line := range told {
		fmt.Println(text.Inert(line))
	}
	return config.Changed()
}

// serverNames are those of all servers, sorted, and each once.
func serverNames(configs []*hosts.Config) []string {
	var names []string
	for _, config := range configs {
		for _, s := range config.Servers {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func configHeading(config *hosts.Config) string {
	return text.Inert(config.Host.Name + ": " + config.Path)
}

// entryName tells apart the servers of one name that a config has for different projects.
func entryName(s *hosts.Server) string {
	if s.Project != "" {
		return s.Name + " (in " + s.Project + ")"
	}
	return s.Name
}

// describeChange returns the lines that show how a server's command changed, or nil if it did not.
func describeChange(before, after *hosts.Server) []string {
	if slices.Equal(before.Command, after.Command) {
		return nil
	}
	return []string{
		"  " + entryName(before),
		"  - " + commandLine(before.Command),
		"  + " + commandLine(after.Command),
	}
}
