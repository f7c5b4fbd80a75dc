package settings

import (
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
var fileKeys = []string{"collector", "hung_after", "max_frame_size", "loop_threshold", "loop_window", "loop_poll_gap", listKey}

// listKey may hold a list, which its flag takes with commas.
const listKey = "loop_exempt"

// envKeys may also come from MCPOTEL_*. A run's name in a file would merge every run for ever.
var envKeys = append([]string{"run"}, fileKeys...)

// Apply gives each flag that was not set its value from the environment, or else from config.yaml.
// It applies every setting that it can, and returns what was wrong with the rest.
func Apply(flags *pflag.FlagSet) error {
	file, err := readFile()
	errs := []error{err}
	for _, key := range envKeys {
		flag := flags.Lookup(strings.ReplaceAll(key, "_", "-"))
		if flag == nil || flag.Changed {
			continue
		}
		name := "MCPOTEL_" + strings.ToUpper(key)
		s := setting{os.Getenv(name), name}
		if s.value == "" {
			s = file[key]
		}
		if s.value == "" {
			continue
		}
		if err := flag.Value.Set(s.value); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", s.source, err))
		}
	}
	return errors.Join(errs...)
}

type setting struct{ value, source string }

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
		case key == listKey && value.Decode(&list) == nil:
			found[key] = setting{strings.Join(list, ","), source}
		case value.Kind != yaml.ScalarNode:
			errs = append(errs, fmt.Errorf("%s takes a single value", source))
		case value.Tag != "!!null":
			found[key] = setting{value.Value, source}
		}
	}
	return found, errors.Join(errs...)
}
