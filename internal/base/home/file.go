package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v3"
)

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
