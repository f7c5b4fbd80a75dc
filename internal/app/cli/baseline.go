package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

func newBaselineCommand() *cobra.Command {
	var (
		a   analysis
		out string
	)
	cmd := &cobra.Command{
		Use:   "baseline [INPUT...]",
		Short: "Save the tool definitions that you trust",
		Long: `Baseline writes the tools that each server listed, for you to read and commit.
With --baseline, other commands then report each tool that has changed.

In a baseline that is already there, -o replaces the servers of the INPUT, keeps
the others, and says what changed.

` + inputHelp,
		Example: `  mcpotel baseline -o mcp-baseline.json
  mcpotel analyze --baseline mcp-baseline.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("baseline") {
				return errors.New("name the file to write with -o")
			}
			selection, err := a.resolve(args)
			if err != nil {
				return err
			}
			saved, mode, err := openBaseline(out)
			if err != nil {
				return err
			}
			announceLatest(selection)
			defer reportDamage(selection)()
			var catalog toolset.Catalog
			if err := a.run(selection, a.engineOptions(redact.Report), func(td ptrace.Traces) error { catalog.Add(td); return nil }); err != nil {
				return err
			}
			news, err := trust(saved, catalog.Servers(), a.scrubber())
			if err != nil {
				return err
			}
			if err := writeOutput(out, selection.Paths(), saved.Write); err != nil {
				return err
			}
			if note("%s", strings.Join(news, "\n")); mode != 0 {
				return os.Chmod(out, mode)
			}
			return nil
		},
	}
	outFlag(cmd, &out)
	a.addFlags(cmd)
	_ = cmd.Flags().MarkHidden("baseline") // it exists
	return cmd
}

// openBaseline returns what path holds, and the mode to give it. Others may read a new one, as a collector must.
func openBaseline(path string) (toolset.Baseline, fs.FileMode, error) {
	info, err := os.Stat(path)
	switch {
	case path == "" || path == "-" || err == nil && !info.Mode().IsRegular():
		return toolset.Baseline{}, 0, nil
	case err != nil:
		return toolset.Baseline{}, 0o644, nil //nolint:nilerr // writing reports it
	}
	saved, err := toolset.Load(path)
	if errors.Is(err, toolset.ErrEmpty) {
		return toolset.Baseline{}, info.Mode().Perm(), nil
	} else if err != nil {
		return nil, 0, fmt.Errorf("%w\n%s was left as it is", err, path)
	}
	return saved, info.Mode().Perm(), nil
}

// trust puts the listed tools into a baseline, and returns what there is to tell of that.
func trust(saved toolset.Baseline, servers map[string]*toolset.Listing, scrubber *redact.Scrubber) (news []string, err error) {
	if len(servers) == 0 {
		return nil, errors.New("the input has no answer to tools/list, so there is nothing to save; a transcript never has one")
	}
	for _, label := range toolset.Sorted(servers) {
		l := servers[label]
		if !l.Whole() {
			return nil, fmt.Errorf("the input lacks pages of the tools of %s; record a client that lists them all, or leave it out with --filter 'NOT server:%[1]s'", label)
		}
		if l.Mixed() {
			return nil, fmt.Errorf("different servers have the label %s; record each with a --label of its own", label)
		}
		tools := l.First()
		if before, known := saved[label]; known {
			for _, drift := range toolset.Drifts(label, before, tools) {
				news = append(news, drift.Line())
			}
		}
		for _, name := range toolset.Sorted(tools) {
			if tools[name] = tools[name].Scrubbed(scrubber.Text, scrubber.IsKey); l.Changed[name] != "" {
				news = append(news, fmt.Sprintf("%s: %s changed during the run; its first definition is the one saved", label, name))
			}
		}
		saved[label], news = tools, append(news, fmt.Sprintf("saved %s of %s", text.Count(len(tools), "tool"), label))
	}
	return news, nil
}
