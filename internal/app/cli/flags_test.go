package cli

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/shim"
)

// typedFlags has a flag of each type.
type typedFlags struct {
	url, file, format string
	tools             []string
	wait              time.Duration
	count             int
}

func parseTypedFlags(args string) (typedFlags, error) {
	var f typedFlags
	cmd := new(cobra.Command)
	urlFlag(cmd, &f.url, "url", "")
	fileFlag(cmd, &f.file, "file", "")
	formatChoiceFlags(cmd, &f.format, formatText, formatJSON)
	toolsFlag(cmd, &f.tools, "tools", "")
	durationFlag(cmd, &f.wait, "wait", "")
	countFlag(cmd, &f.count, 2, "count", "")

	err := cmd.Flags().Parse(strings.Fields(args))
	return f, err
}

func TestFlagTypes(t *testing.T) {
	t.Setenv("HOME", "/home/a")
	t.Setenv("USERPROFILE", "/home/a")

	for args, want := range map[string]typedFlags{
		"--url http://127.0.0.1:1":        {url: "http://127.0.0.1:1"},
		"--url http://127.0.0.1:1 --url=": {},
		"--file ~/ca.pem":                 {file: "/home/a/ca.pem"},
		"--json":                          {format: formatJSON},
		"--json=false":                    {},
		"--json --format text":            {format: formatText},
		"--tools a,b* --tools shop/c":     {tools: []string{"a", "b*", "shop/c"}},
		"--wait 90s":                      {wait: 90 * time.Second},
		"--count 2":                       {count: 2},
		"--count 10000":                   {count: 10_000},
	} {
		got, err := parseTypedFlags(args)
		require.NoError(t, err, args)
		require.Equal(t, want, got, args)
	}
}

func TestFlagTypesRefuseBadValues(t *testing.T) {
	for args, want := range map[string]string{
		"--url ftp://a": `for "--url" flag`,
		"--format xml":  "expected text or json",
		"--tools ,":     "the value is empty",
		"--tools a[":    `"a[": syntax error in pattern`,
		"--wait 0s":     `"0s" is not a duration`,
		"--wait 30":     `"30" is not a duration`,
		"--count 1":     `"1" is not a whole number from 2 to 10000`,
		"--count 10001": `"10001" is not a whole number from 2 to 10000`,
	} {
		_, err := parseTypedFlags(args)
		require.ErrorContains(t, err, want, args)
	}
}

func TestABadRuleForRedactionIsDropped(t *testing.T) {
	var rules redact.Rules
	cmd := new(cobra.Command)
	redactFlags(cmd, &rules)

	require.NoError(t, cmd.Flags().Set("redact-pattern", "a+"))
	require.Error(t, cmd.Flags().Set("redact-pattern", "("))
	require.NoError(t, cmd.Flags().Set("redact-key", "ssn"))
	require.Equal(t, redact.Rules{Keys: []string{"ssn"}, Patterns: []string{"a+"}}, rules)
}

func TestOnlyARuleOnTheCommandLineImpliesRedact(t *testing.T) {
	var (
		flags    recordingFlags
		fromArgs shim.Options
	)
	cmd := new(cobra.Command)
	flags.addFlags(cmd, &fromArgs)
	require.NoError(t, cmd.Flags().Parse([]string{"--redact-key", "ssn"}))
	flags.finish(cmd, &fromArgs)
	require.Equal(t, shim.Options{Redact: true, RedactKeys: []string{"ssn"}}, fromArgs)

	var fromSettings shim.Options
	testkit.Write(t, filepath.Join(testkit.Home(t), "..", "config.yaml"), "redact_key: ssn\nmax_frame_size: 1KiB\n")
	require.NoError(t, applyRecordingSettings(&fromSettings))
	require.Equal(t, shim.Options{RedactKeys: []string{"ssn"}, MaxFrameSize: 1024}, fromSettings)
}
