package schema

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func compile(t testing.TB, raw string) *Validator {
	var s any
	require.NoError(t, json.Unmarshal([]byte(raw), &s))
	return Compile(s)
}

func TestFaults(t *testing.T) {
	for _, c := range [][3]string{
		{`{"$defs":{"a/b":{"type":"string"}},"properties":{"x":{"$ref":"#/$defs/a~1b"}}}`, `{"x":1}`, `x breaks "type"`},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","items":[{"type":"string"}]}`, `[1]`, `[] breaks "type"`},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","definitions":{"a":{}},"$ref":"#/definitions/a","type":"string"}`, `1`, ""},
		{`{"$schema":"http://json-schema.org/draft-04/schema#","type":"string"}`, `1`, ""},
		{`{"additionalProperties":false}`, `{"secret":1}`, "it has members that are not declared"},
		{`{"enum":["a"]}`, `"validating /properties/secret: type: x"`, `it breaks "enum"`},
		{`{"multipleOf":0.01}`, `0.07`, ""},
		{`{"type":"string","nullable":true}`, `null`, ""},
		{`{"pattern":"^(?!a)"}`, `"a"`, ""},
		// What was left out must not turn into a fault where it is negated.
		{`{"oneOf":[{"multipleOf":2},{"multipleOf":3}]}`, `2`, ""},
		{`{"oneOf":[{"format":"date"},{"format":"date-time"}]}`, `"2026-01-01"`, ""},
		{`{"required":["v"],"properties":{"w":{"oneOf":[{"multipleOf":2},{"$ref":"#"}]}}}`, `{}`, `it lacks "v"`},
		{`{"allOf":[{"additionalProperties":true}],"unevaluatedProperties":false}`, `{"a":1}`, ""},
		{`{"uniqueItems":true}`, `[1790000000000000001,1790000000000000002]`, ""},
		{`{"pattern":"^(a{1000}){1}b{1000}$","patternProperties":{"a{1000}b{1000}":{}},"additionalProperties":false}`, `{"a":"b"}`, ""},
		{`{"not":{"$ref":"other.json"}}`, `2`, ""},
	} {
		assert.Equal(t, c[2], compile(t, c[0]).Fault(c[1]), c[0])
	}
}

// Without their bounds, these would overflow the stack or take 2^60 steps.
func TestCirclesAndDoublingsEnd(t *testing.T) {
	var levels []string
	for i := range 60 {
		levels = append(levels, fmt.Sprintf(`"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1))
	}
	for _, raw := range []string{
		`{"type":"object","$ref":"#"}`,
		`{"type":"object","$id":"a","anyOf":[{"$ref":"#"},{"$ref":"#"}]}`,
		`{"type":"object","$ref":"#/$defs/d0","$defs":{` + strings.Join(levels, ",") + `}}`,
	} {
		v := compile(t, raw)
		assert.Empty(t, v.Fault(`{}`))
		assert.Equal(t, `it breaks "type"`, strings.Replace(v.Fault(`[]`), `"anyOf"`, `"type"`, 1))
	}
}

func TestNothingIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference was fetched") }))
	defer server.Close()
	v := compile(t, `{"required":["b"],"properties":{"a":{"$ref":"`+server.URL+`"}}}`)
	require.Equal(t, `it lacks "b"`, v.Fault(`{"a":1}`))
}

func FuzzFault(f *testing.F) {
	f.Add(`{"properties":{"a":{"$ref":"#/$defs/b"}},"$defs":{"b":{"items":[{"$ref":"#"}],"oneOf":[true,{"const":1}]}},"dependencies":{"a":["b"]}}`, `{"a":[{}]}`)
	f.Fuzz(func(t *testing.T, raw, value string) {
		var s any
		if json.Unmarshal([]byte(raw), &s) == nil {
			Compile(s).Fault(value)
			require.Equal(t, Normal(s), Normal(Normal(s)))
		}
	})
}
