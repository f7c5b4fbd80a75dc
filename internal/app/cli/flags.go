package cli

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/capture/shipper"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// flagValue is a flag that checks what it is given, whether by the command line or by a setting.
type flagValue struct {
	kind, shown string
	set         func(string) error
}

func (v *flagValue) String() string     { return v.shown }
func (v *flagValue) Type() string       { return v.kind }
func (v *flagValue) Set(s string) error { return v.set(strings.TrimSpace(s)) }

func urlFlag(cmd *cobra.Command, to *string, name, usage string) {
	v := &flagValue{kind: "URL"}
	v.set = func(s string) error {
		// An empty value overrides a setting.
		if _, err := shipper.ParseURL(s); err != nil && s != "" {
			return err
		}
		*to, v.shown = s, s
		return nil
	}
	cmd.Flags().Var(v, name, usage)
}

func collectorFlag(cmd *cobra.Command, to *string) {
	urlFlag(cmd, to, "collector", "ship frames, with their payloads, to the mcp receiver at this URL, such as http://127.0.0.1:4319")
}

// collectorAccessFlags are for a collector that is on another machine.
func collectorAccessFlags(cmd *cobra.Command, ca, tokenFile *string) {
	file := func(to *string) *flagValue {
		return &flagValue{kind: "FILE", set: func(s string) error {
			*to = home.ExpandTilde(s)
			return nil
		}}
	}
	cmd.Flags().Var(file(ca), "collector-ca", "also trust the authorities in this PEM file for the collector")
	cmd.Flags().Var(file(tokenFile), "collector-token-file", "send the collector the bearer token in this file")
}

func choiceFlag(cmd *cobra.Command, to *string, name, usage string, choices ...string) {
	cmd.Flags().Var(&flagValue{kind: strings.Join(choices, "|"), shown: *to, set: func(s string) error {
		if !slices.Contains(choices, s) {
			return fmt.Errorf("expected %s", strings.Join(choices, " or "))
		}
		*to = s
		return nil
	}}, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// formatFlags adds --format and --json to a command that prints text or JSON.
func formatFlags(cmd *cobra.Command, format *string) {
	*format = "text"
	choiceFlag(cmd, format, "format", "the form of the output", "text", "json")
	jsonFlag(cmd, format)
}

func jsonFlag(cmd *cobra.Command, format *string) {
	cmd.Flags().BoolFunc("json", "the same as --format json", func(s string) error {
		if s == "true" {
			*format = "json"
		}
		return nil
	})
}

// listFlag may be repeated, and takes several values with commas.
func listFlag(cmd *cobra.Command, name, kind, usage string, add func(string) error) {
	cmd.Flags().Var(&flagValue{kind: kind, set: func(s string) error {
		items := slices.DeleteFunc(strings.Split(s, ","), func(item string) bool { return strings.TrimSpace(item) == "" })
		if len(items) == 0 {
			return errors.New("the value is empty")
		}
		for _, item := range items {
			if err := add(strings.TrimSpace(item)); err != nil {
				return err
			}
		}
		return nil
	}}, name, usage)
}

func toolsFlag(cmd *cobra.Command, to *[]string, name, usage string) {
	listFlag(cmd, name, "TOOL", usage+": TOOL or SERVER/TOOL, with * and commas", func(tool string) error {
		*to = append(*to, tool)
		if _, err := path.Match(tool, ""); err != nil {
			return fmt.Errorf("%q: %w", tool, err)
		}
		return nil
	})
}

func outFlag(cmd *cobra.Command, to *string) {
	cmd.Flags().StringVarP(to, "out", "o", "", "write to this `FILE` instead of standard output")
}

func durationFlag(cmd *cobra.Command, to *time.Duration, name, usage string) {
	cmd.Flags().Var(&flagValue{kind: "DURATION", shown: strings.TrimPrefix(to.String(), "0s"), set: func(s string) error {
		d, err := time.ParseDuration(s)
		if err != nil || d <= 0 {
			return fmt.Errorf("%q is not a duration such as 30s or 2m", s)
		}
		*to = d
		return nil
	}}, name, usage)
}

func countFlag(cmd *cobra.Command, to *int, least int, name, usage string) {
	const most = 10_000
	cmd.Flags().Var(&flagValue{kind: "N", shown: strconv.Itoa(*to), set: func(s string) error {
		n, err := strconv.Atoi(s)
		if err != nil || n < least || n > most {
			return fmt.Errorf("%q is not a whole number from %d to %d", s, least, most)
		}
		*to = n
		return nil
	}}, name, usage)
}

func sinceFlag(cmd *cobra.Command, to *time.Time) {
	cmd.Flags().Var(&flagValue{kind: "WHEN", set: func(s string) (err error) {
		*to, err = parseSince(s, time.Now())
		return err
	}}, "since", "in folders, read only the files written since then: 7d, 12h or 2026-12-01")
}

func parseSince(s string, now time.Time) (time.Time, error) {
	if date, err := time.ParseInLocation(time.DateOnly, s, time.Local); err == nil {
		return date, nil
	}
	s = strings.ToLower(s)
	ago, err := time.ParseDuration(s)
	for unit, hours := range map[string]time.Duration{"d": 24, "w": 7 * 24} {
		if number, ok := strings.CutSuffix(s, unit); ok {
			if ago, err = time.ParseDuration(number + "h"); ago > math.MaxInt64/hours {
				return time.Unix(0, 0), nil
			}
			ago *= hours
		}
	}
	if err != nil || ago <= 0 {
		return time.Time{}, fmt.Errorf("%q is not a length of time such as 7d or 12h, or a date such as 2026-12-01", s)
	}
	return now.Add(-ago), nil
}

func parseSize(s string) (int64, error) {
	// Is 1,5 MB one and a half, or fifteen?
	n, err := humanize.ParseBytes(s)
	if err != nil || strings.Contains(s, ",") || n == 0 || n > math.MaxInt64 {
		return 0, fmt.Errorf("%q is not a size such as 64MiB", s)
	}
	return int64(n), nil
}

func maxFrameSizeFlag(cmd *cobra.Command, to *int) {
	cmd.Flags().Var(&flagValue{kind: "SIZE", shown: text.Size(frame.DefaultMaxSize), set: func(s string) error {
		n, err := parseSize(s)
		if err != nil {
			return err
		}
		if n < frame.TailSize/2 || n > frame.LargestMaxSize {
			return errors.New("the size must be from 512 B to " + text.Size(frame.LargestMaxSize))
		}
		*to = int(n)
		return nil
	}}, "max-frame-size", "record this much of one frame; a larger one is still forwarded whole")
}

// redactFlags add to the built-in rules.
func redactFlags(cmd *cobra.Command, rules *redact.Rules) {
	add := func(to *[]string, name, kind, usage string) {
		cmd.Flags().Var(&flagValue{kind: kind, set: func(s string) error {
			before := *to
			*to = append(*to, s)
			_, err := redact.New(*rules)
			if err != nil {
				*to = before
			}
			return err
		}}, name, usage)
	}
	add(&rules.Keys, "redact-key", "NAME", "also scrub the value of every member with this name")
	add(&rules.Paths, "redact-path", "JSONPATH", "also scrub this part of a message, such as $.params.arguments.ssn")
	add(&rules.Patterns, "redact-pattern", "REGEXP", "also scrub the text that matches")
}
