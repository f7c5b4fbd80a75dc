package home

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// fileKeys are the settings that config.yaml may hold. Each is a flag's name, with _ for -.
var fileKeys = append([]string{"collector", "collector_ca", "collector_token_file", "discard_shipped",
	"hung_after", "max_frame_size", "loop_threshold", "loop_window", "loop_poll_gap", "redact"}, listKeys...)

// listKeys may hold a list, as their flags may be repeated.
var listKeys = []string{"loop_exempt", "redact_key", "redact_path", "redact_pattern"}

// envKeys may also come from MCPOTEL_*. A run's name in a file would merge every run for ever.
var envKeys = append([]string{"run"}, fileKeys...)

// ApplySettings gives each flag that was not set its value from the environment, or else from config.yaml.
// It applies every setting that it can, and returns what was wrong with the rest.
func ApplySettings(flags *pflag.FlagSet) error {
	file, err := readFile()
	errs := []error{err}
	for _, key := range envKeys {
		flag := flags.Lookup(strings.ReplaceAll(key, "_", "-"))
		// A rule on the command line must not switch off those in the file.
		if flag == nil || flag.Changed && !strings.HasPrefix(key, "redact_") {
			continue
		}
		if key == "collector_token_file" && namesAnotherCollector(flags, file) {
			continue
		}
		name := "MCPOTEL_" + strings.ToUpper(key)
		given := []setting{{[]string{os.Getenv(name)}, name}, file[key]}
		if os.Getenv(name) != "" && !strings.HasPrefix(key, "redact_") {
			given = given[:1]
		}
		for _, s := range given {
			for _, value := range slices.DeleteFunc(s.values, func(value string) bool { return value == "" }) {
				if err := flag.Value.Set(value); err != nil {
					errs = append(errs, fmt.Errorf("%s: %w", s.source, err))
				}
			}
		}
	}
	return errors.Join(errs...)
}

// namesAnotherCollector reports whether --collector overrides the one that the settings' token is for.
func namesAnotherCollector(flags *pflag.FlagSet, file map[string]setting) bool {
	flag, usual := flags.Lookup("collector"), cmp.Or(os.Getenv("MCPOTEL_COLLECTOR"), strings.Join(file["collector"].values, ""))
	return flag != nil && flag.Changed && usual != "" && strings.TrimRight(flag.Value.String(), "/") != strings.TrimRight(usual, "/")
}
