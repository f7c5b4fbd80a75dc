package schema

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func compile(t testing.TB, raw string) *Validator {
	t.Helper()
	var s any
	require.NoError(t, json.Unmarshal([]byte(raw), &s))
	return Compile(s)
}

// faultCase is a value, and what is wrong with it under a schema. An empty want means that it is accepted.
type faultCase struct {
	name, schema, value, want string
}

func runFaultCases(t *testing.T, tests []faultCase) {
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.want, compile(t, tt.schema).Fault(tt.value))
		})
	}
}

func TestFaultNamesThePlaceAndQuotesNoValue(t *testing.T) {
	runFaultCases(t, []faultCase{
		{name: "missing members", schema: `{"required":["a","b"]}`, value: `{}`, want: `it lacks "a", "b"`},
		{
			name:   "undeclared member",
			schema: `{"additionalProperties":false}`,
			value:  `{"secret":1}`,
			want:   "it has members that are not declared",
		},
		{
			name:   "within any member",
			schema: `{"properties":{"a":{"additionalProperties":{"minimum":1}}}}`,
			value:  `{"a":{"secret":0}}`,
			want:   `a.* breaks "minimum"`,
		},
		{
			name:   "a value that looks like the library's error",
			schema: `{"enum":["a"]}`,
			value:  `"validating /properties/secret: type: x"`,
			want:   `it breaks "enum"`,
		},
		{
			name:   "a cause with no wording",
			schema: `{"dependentRequired":{"a":["b"]}}`,
			value:  `{"a":1}`,
			want:   "it does not fit",
		},
		{name: "a cheap pattern", schema: `{"pattern":"^a{2}$"}`, value: `"a"`, want: `it breaks "pattern"`},
	})
}

func TestReferencesAndDialects(t *testing.T) {
	const draft7 = `"$schema":"http://json-schema.org/draft-07/schema#"`
	runFaultCases(t, []faultCase{
		{
			name:   "an escaped pointer",
			schema: `{"$defs":{"a/b":{"type":"string"}},"properties":{"x":{"$ref":"#/$defs/a~1b"}}}`,
			value:  `{"x":1}`,
			want:   `x breaks "type"`,
		},
		{
			name:   "a pointer into a list",
			schema: `{"prefixItems":[{"type":"string"}],"properties":{"x":{"$ref":"#/prefixItems/0"}}}`,
			value:  `{"x":1}`,
			want:   `x breaks "type"`,
		},
		{name: "a pointer to nothing", schema: `{"prefixItems":[false],"$ref":"#/prefixItems/1"}`, value: `1`},
		{name: "an inner $id", schema: `{"items":{"$id":"a","type":"string"}}`, value: `[1]`},
		{
			name:   "draft-07 tuples",
			schema: `{` + draft7 + `,"items":[{"type":"string"}]}`,
			value:  `[1]`,
			want:   `[] breaks "type"`,
		},
		{
			name:   "draft-07 ignores what is beside $ref",
			schema: `{` + draft7 + `,"definitions":{"a":{}},"$ref":"#/definitions/a","type":"string"}`,
			value:  `1`,
		},
		{
			name:   "another dialect",
			schema: `{"$schema":"http://json-schema.org/draft-04/schema#","type":"string"}`,
			value:  `1`,
		},
	})
}

func TestWhatIsDoubtfulIsAccepted(t *testing.T) {
	runFaultCases(t, []faultCase{
		{name: "multipleOf", schema: `{"multipleOf":0.01}`, value: `0.07`},
		{name: "uniqueItems", schema: `{"uniqueItems":true}`, value: `[1790000000000000001,1790000000000000002]`},
		{name: "nullable", schema: `{"type":"string","nullable":true}`, value: `null`},
		{name: "a lookahead", schema: `{"pattern":"^(?!a)"}`, value: `"a"`},
		{name: "a Unicode space", schema: `{"pattern":"^\\s$"}`, value: `"\u00a0"`},
		{
			name: "huge patterns",
			schema: `{"pattern":"^(a{1000}){1}b{1000}$",` +
				`"patternProperties":{"a{1000}b{1000}":{}},"additionalProperties":false}`,
			value: `{"a":"b"}`,
		},
		{name: "a malformed schema", schema: `{"type":"string","required":true}`, value: `1`},
		{name: "a schema that is no object", schema: `false`, value: `1`},
		{name: "a value that is no JSON", schema: `{"type":"string"}`, value: `{`},
		{
			name:   "a value that is too large",
			schema: `{"type":"integer"}`,
			value:  `"` + strings.Repeat("a", maxWork) + `"`,
		},
	})
}

func TestADroppedConstraintFailsNoGoodValue(t *testing.T) {
	runFaultCases(t, []faultCase{
		{name: "oneOf by multiples", schema: `{"oneOf":[{"multipleOf":2},{"multipleOf":3}]}`, value: `2`},
		{
			name:   "oneOf by formats",
			schema: `{"oneOf":[{"format":"date"},{"format":"date-time"}]}`,
			value:  `"2026-01-01"`,
		},
		{name: "not", schema: `{"not":{"$ref":"other.json"}}`, value: `2`},
		{name: "if", schema: `{"if":{"multipleOf":2},"then":{"minimum":10}}`, value: `3`},
		{name: "maxContains", schema: `{"contains":{"multipleOf":2},"maxContains":1}`, value: `[2,3]`},
		{
			name:   "unevaluated, after a drop",
			schema: `{"$ref":"other.json","unevaluatedProperties":false}`,
			value:  `{"a":1}`,
		},
		{
			name:   "unevaluated, without a drop",
			schema: `{"allOf":[{"additionalProperties":true}],"unevaluatedProperties":false}`,
			value:  `{"a":1}`,
		},
		{
			name:   "one branch must still match",
			schema: `{"oneOf":[{"type":"string","format":"date"},{"type":"null"}]}`,
			value:  `1`,
			want:   `it breaks "anyOf"`,
		},
		{
			name:   "the rest is still checked",
			schema: `{"required":["v"],"properties":{"w":{"oneOf":[{"multipleOf":2},{"$ref":"#"}]}}}`,
			value:  `{}`,
			want:   `it lacks "v"`,
		},
	})
}

// Without the unroller, these would overflow the stack or take 2^60 steps.
func TestCyclesAndFanOutEnd(t *testing.T) {
	var levels []string
	for i := range 60 {
		levels = append(levels, fmt.Sprintf(`"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1))
	}
	schemas := map[string]string{
		"a cycle":               `{"type":"object","$ref":"#"}`,
		"a cycle that fans out": `{"type":"object","$id":"a","anyOf":[{"$ref":"#"},{"$ref":"#"}]}`,
		"a chain that fans out": `{"type":"object","$ref":"#/$defs/d0","$defs":{` + strings.Join(levels, ",") + `}}`,
	}
	for name, raw := range schemas {
		t.Run(name, func(t *testing.T) {
			v := compile(t, raw)
			assert.Empty(t, v.Fault(`{}`))
			assert.Equal(t, `it breaks "type"`, v.Fault(`[]`))
		})
	}
}

func TestNothingIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a reference was fetched")
	}))
	defer server.Close()
	// If this file were read, it would refuse any value.
	path := filepath.Join(t.TempDir(), "schema.json")
	require.NoError(t, os.WriteFile(path, []byte(`false`), 0o600))

	for _, ref := range []string{server.URL, "file://" + filepath.ToSlash(path)} {
		v := compile(t, `{"required":["b"],"properties":{"a":{"$ref":"`+ref+`"}}}`)
		assert.Equal(t, `it lacks "b"`, v.Fault(`{"a":1}`))
		assert.Empty(t, v.Fault(`{"a":1,"b":1}`))
	}
}

func FuzzFault(f *testing.F) {
	f.Add(`{"properties":{"a":{"$ref":"#/$defs/b"}},"$defs":{"b":{"items":[{"$ref":"#"}],"oneOf":[true,{"const":1}]}},`+
		`"dependencies":{"a":["b"]}}`, `{"a":[{}]}`)
	f.Fuzz(func(t *testing.T, raw, value string) {
		var s any
		if json.Unmarshal([]byte(raw), &s) == nil {
			Compile(s).Fault(value)
			require.Equal(t, Normal(s), Normal(Normal(s)))
		}
	})
}
