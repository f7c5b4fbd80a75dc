package cli

// This file has the single flags that several commands share, so that each has one name and one description.

import (
	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/report"
)

// The values of --format that most commands have.
const (
	formatText = "text"
	formatJSON = "json"
)

// formatFlags adds --format and --json to a command that prints text by default, JSON, or one of the others.
func formatFlags(cmd *cobra.Command, format *string, others ...string) {
	*format = formatText
	formatChoiceFlags(cmd, format, append([]string{formatText, formatJSON}, others...)...)
}

// formatChoiceFlags adds --format with these choices, and --json.
func formatChoiceFlags(cmd *cobra.Command, format *string, choices ...string) {
	choiceFlag(cmd, format, "format", "the form of the output", choices...)
	cmd.Flags().BoolFunc("json", "the same as --format json", func(s string) error {
		if s == "true" {
			*format = formatJSON
		}
		return nil
	})
}

// outFlag is the --out of a command that prints its result.
func outFlag(cmd *cobra.Command, to *string) {
	cmd.Flags().StringVarP(to, "out", "o", "", "write to this `FILE` instead of standard output")
}

// recordingOutFlag is the --out of a command that records.
func recordingOutFlag(cmd *cobra.Command, to *string) {
	cmd.Flags().StringVarP(to, "out", "o", "", "record in this `FILE` or folder instead of the home")
}

func runFlag(cmd *cobra.Command, to *string) {
	cmd.Flags().StringVar(to, "run", "", "put the session in the run with this `ID`")
}

func serverFlag(cmd *cobra.Command, to *string) {
	cmd.Flags().StringVar(to, "server", "", "the `LABEL` of the recorded server, where the input has several")
}

func targetCAFlag(cmd *cobra.Command, to *string) {
	cmd.Flags().StringVar(to, "target-ca", "", "also trust the authorities in this PEM `FILE` for the target")
}

func allowHostFlag(cmd *cobra.Command, to *[]string) {
	cmd.Flags().StringSliceVar(to, "allow-host", nil, "accept this `NAME` in Host and Origin, besides loopback")
}

func ignoreRuleFlag(cmd *cobra.Command, gate *report.Gate) {
	listFlag(cmd, "ignore-rule", "RULE", "leave out the findings of these rules, such as 'spec.*'", gate.Ignore)
}

func collectorFlag(cmd *cobra.Command, to *string) {
	urlFlag(cmd, to, "collector",
		"ship frames, with their payloads, to the mcp receiver at this URL, such as http://127.0.0.1:4319")
}

// collectorAccessFlags are for a collector that is on another machine.
func collectorAccessFlags(cmd *cobra.Command, ca, tokenFile *string) {
	fileFlag(cmd, ca, "collector-ca", "also trust the authorities in this PEM file for the collector")
	fileFlag(cmd, tokenFile, "collector-token-file", "send the collector the bearer token in this file")
}

// redactFlags add to the built-in rules. They keep rules valid: one that does not compile is refused.
func redactFlags(cmd *cobra.Command, rules *redact.Rules) {
	ruleFlag := func(list *[]string, name, kind, usage string) {
		set := func(rule string) error {
			before := *list
			*list = append(*list, rule)
			_, err := redact.New(*rules)
			if err != nil {
				*list = before // proxy goes on after a bad setting, with the rules that are good
			}
			return err
		}
		cmd.Flags().Var(&flagValue{kind: kind, set: set}, name, usage)
	}
	ruleFlag(&rules.Keys, "redact-key", "NAME", "also scrub the value of every member with this name")
	ruleFlag(&rules.Paths, "redact-path", "JSONPATH", "also scrub this part of a message, such as $.params.arguments.ssn")
	ruleFlag(&rules.Patterns, "redact-pattern", "REGEXP", "also scrub the text that matches")
}
