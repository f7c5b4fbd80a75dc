package schema

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
)

func TestNormal(t *testing.T) {
	tests := []struct{ name, schema, want string }{
		{name: "defaults", schema: `{"title":"","required":[],"minLength":0,"readOnly":false}`, want: `{}`},
		{name: "other values", schema: `{"minLength":1,"readOnly":true}`, want: `{"minLength":1,"readOnly":true}`},
		{name: "null for a default", schema: `{"description":null,"const":null}`, want: `{"const":null}`},
		{name: "the empty schema", schema: `{"items":{},"additionalProperties":{"title":""}}`, want: `{}`},
		{name: "one type", schema: `{"type":["string"]}`, want: `{"type":"string"}`},
		{
			name:   "sets",
			schema: `{"required":["b","a"],"enum":[2,"x",1]}`,
			want:   `{"required":["a","b"],"enum":["x",1,2]}`,
		},
		{name: "a scrubbed set", schema: `{"enum":["b","[redacted]"]}`, want: `{"enum":["b","[redacted]"]}`},
		{name: "subschemas", schema: `{"anyOf":[{"title":""}]}`, want: `{"anyOf":[{}]}`},
		{name: "data is no schema", schema: `{"default":{"title":""}}`, want: `{"default":{"title":""}}`},
		{name: "a boolean", schema: `false`, want: `false`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			given := jsonvalue.Decode(tt.schema)
			assert.Equal(t, jsonvalue.Decode(tt.want), Normal(given))
			assert.Equal(t, jsonvalue.Decode(tt.schema), given, "the argument must not change")
		})
	}
}
