package mcplinkprocessor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

func TestFingerprint(t *testing.T) {
	tests := []struct {
		name, first, second string
		same                bool
	}{
		{
			name:   "order and spelling",
			first:  `{"name":"a","arguments":{"x":1,"y":"é"}}`,
			second: `{"arguments":{"y":"\u00e9","x":1.0},"name":"a"}`,
			same:   true,
		},
		{
			name:   "what a retry adds",
			first:  `{"name":"a"}`,
			second: `{"name":"a","_meta":{"progressToken":2},"requestState":"s","inputResponses":{}}`,
			same:   true,
		},
		{name: "empty arguments", first: `{"name":"a"}`, second: `{"name":"a","arguments":{}}`, same: true},
		{name: "null members", first: `{"name":"a"}`, second: `{"name":"a","arguments":null,"task":null}`, same: true},
		{name: "other arguments", first: `{"arguments":{"x":1}}`, second: `{"arguments":{"x":2}}`},
		{name: "another resource", first: `{"uri":"file:///a"}`, second: `{"uri":"file:///b"}`},
		{name: "values swapped", first: `{"name":"a","uri":"b"}`, second: `{"name":"b","uri":"a"}`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			first := fingerprintOf(mcp.CallTool, gjson.Parse(tt.first))
			second := fingerprintOf(mcp.CallTool, gjson.Parse(tt.second))
			assert.Equal(t, tt.same, first == second)
		})
	}
}
