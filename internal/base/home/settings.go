package home

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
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

type setting struct {
	values []string
	source string
}

func readFile() (map[string]setting, error) {
	path, err := inHome("config.yaml")
	if err != nil {
		return nil, nil //nolint:nilerr // no home, no file
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var doc yaml.Node
	if err := yaml.Unmarshal(data, &doc); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(doc.Content) == 0 || doc.Content[0].Tag == "!!null" {
		return nil, nil
	}
	root := doc.Content[0]
	if root.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("%s:%d: expected lines such as `collector: http://127.0.0.1:4319`", path, root.Line)
	}

	found := map[string]setting{}
	var errs []error
	for pair := range slices.Chunk(root.Content, 2) {
		key, value := strings.ReplaceAll(pair[0].Value, "-", "_"), pair[1]
		source := fmt.Sprintf("%s:%d: %s", path, pair[0].Line, pair[0].Value)
		var list []string
		switch _, twice := found[key]; {
		case !slices.Contains(fileKeys, key):
			errs = append(errs, fmt.Errorf("%s is not a setting; there are %s", source, strings.Join(fileKeys, ", ")))
		case twice:
			errs = append(errs, fmt.Errorf("%s is set twice", source))
		case slices.Contains(listKeys, key) && value.Decode(&list) == nil:
			found[key] = setting{list, source}
		case value.Kind != yaml.ScalarNode:
			errs = append(errs, fmt.Errorf("%s takes a single value", source))
		case value.Tag != "!!null":
			found[key] = setting{[]string{value.Value}, source}
		}
	}
	return found, errors.Join(errs...)
}
