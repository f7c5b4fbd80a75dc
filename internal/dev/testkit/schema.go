package testkit

import (
	"encoding/json"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"
)

// RequireSchema checks every line of a recording against the published schema.
func RequireSchema(t testing.TB, recording string) {
	t.Helper()
	require.NotEmpty(t, recording)
	schema := LoadSchema(t, Path("docs/recording.schema.json"))
	for line := range strings.Lines(recording) {
		require.NoError(t, schema.Validate(line))
	}
}

// Schema is a JSON Schema that is known to be harmless, so none of it is passed over.
type Schema struct{ resolved *jsonschema.Resolved }

// LoadSchema reads a schema, and the files beside it that it refers to.
func LoadSchema(t testing.TB, file string) Schema {
	t.Helper()
	root, err := readSchema(file)
	require.NoError(t, err)
	resolved, err := root.Resolve(&jsonschema.ResolveOptions{
		BaseURI: "file:///",
		Loader: func(uri *url.URL) (*jsonschema.Schema, error) {
			return readSchema(filepath.Join(filepath.Dir(file), path.Base(uri.Path)))
		},
	})
	require.NoError(t, err)
	return Schema{resolved: resolved}
}

// Validate checks a JSON text.
func (s Schema) Validate(document string) error {
	var value any
	if err := json.Unmarshal([]byte(document), &value); err != nil {
		return err
	}
	return s.resolved.Validate(value)
}

// formatPatterns stand in for the format keyword, which the library does not check.
var formatPatterns = map[string]string{
	"date-time": `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$`,
	"uri":       `^[a-z][a-z0-9+.-]*:[^\s"<>\\]+$`,
	"ipv4":      `^\d{1,3}(\.\d{1,3}){3}$`,
	"ipv6":      `^[0-9a-fA-F]*:[0-9a-fA-F:.]+$`,
}

var formatKeyword = regexp.MustCompile(`"format": "([\w-]+)"`)

func readSchema(file string) (*jsonschema.Schema, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	// The library knows no draft 6, to which draft 7 only adds.
	source := strings.ReplaceAll(string(data), "/draft-06/", "/draft-07/")
	source = formatKeyword.ReplaceAllStringFunc(source, func(keyword string) string {
		format := formatKeyword.FindStringSubmatch(keyword)[1]
		pattern, _ := json.Marshal(formatPatterns[format]) // a string always encodes
		return `"allOf": [{"pattern": ` + string(pattern) + `}]`
	})

	var schema jsonschema.Schema
	return &schema, json.Unmarshal([]byte(source), &schema)
}
