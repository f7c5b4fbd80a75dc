package schema

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
)

func TestWalkVisitsSubschemasButNotData(t *testing.T) {
	root := jsonvalue.Decode(`{
		"properties": {"b": {"items": true}, "a": {"$ref": "#"}},
		"anyOf": [{}, {}],
		"default": {"items": {}}
	}`)

	var paths []string
	Walk(root, func(_ any, path []string) {
		paths = append(paths, strings.Join(path, "/"))
	})

	assert.Equal(t, []string{"", "anyOf/0", "anyOf/1", "properties/a", "properties/b", "properties/b/items"}, paths)
}
