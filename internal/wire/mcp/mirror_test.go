package mcp

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestMirroredName(t *testing.T) {
	params := gjson.Parse(`{"name":"n","uri":"u","taskId":"t"}`)
	for method, want := range map[string]string{
		CallTool:     "n",
		GetPrompt:    "n",
		ReadResource: "u",
		TaskGet:      "t",
		TaskUpdate:   "t",
		TaskCancel:   "t",
		ListTools:    "",
	} {
		require.Equal(t, want, MirroredName(method, params).Str, method)
	}
}

func TestMirroredParams(t *testing.T) {
	params, fault := MirroredParams(gjson.Parse(`{"properties": {
		"a.b":   {"type": ["null", "integer"], "x-mcp-header": "Dotted"},
		"outer": {"properties": {"inner": {"type": ["string", "null"], "x-mcp-header": "Nested"}}},
		"plain": {"type": "string", "default": {"x-mcp-header": "Data"}}
	}}`).Value())
	require.Empty(t, fault)

	arguments := gjson.Parse(`{"a.b": 7, "outer": {"inner": "x"}, "plain": "y"}`)
	headers := map[string]string{}
	for _, param := range params {
		headers[param.Header] = param.In(arguments).String()
	}
	require.Equal(t, map[string]string{"Dotted": "7", "Nested": "x"}, headers)
}

func TestMirroredParamsNamesTheFault(t *testing.T) {
	const sound = `{"type":"string","x-mcp-header":"A"}`
	property := func(subschema string) string { return `{"properties":{"a":` + subschema + `}}` }
	tests := []struct{ schema, want string }{
		{schema: property(`{"type":"string","x-mcp-header":"A B"}`), want: "at properties.a is no HTTP token"},
		{schema: property(`{"type":"string","x-mcp-header":true}`), want: "at properties.a is no HTTP token"},
		{schema: sound, want: "at the root is not reached through properties alone"},
		{
			schema: property(`{"items":` + sound + `}`),
			want:   "at properties.a.items is not reached through properties alone",
		},
		{
			schema: property(`{"type":"number","x-mcp-header":"A"}`),
			want:   "at properties.a marks no string, integer or boolean",
		},
		{
			schema: property(`{"type":["string","integer"],"x-mcp-header":"A"}`),
			want:   "at properties.a marks no string, integer or boolean",
		},
		{
			schema: `{"properties":{"a":` + sound + `,"b":{"type":"boolean","x-mcp-header":"a"}}}`,
			want:   "at properties.b repeats another",
		},
	}
	for _, test := range tests {
		params, fault := MirroredParams(gjson.Parse(test.schema).Value())
		require.Equal(t, test.want, fault)
		require.Empty(t, params)
	}
}

func TestAnAnnotatedPropertyMayBeNamedProperties(t *testing.T) {
	root := gjson.Parse(`{"items":{"properties":{"properties":{"type":"string","x-mcp-header":"A"}}}}`).Value()
	_, fault := MirroredParams(root)
	require.Equal(t, "at items.properties.properties is not reached through properties alone", fault)
}
