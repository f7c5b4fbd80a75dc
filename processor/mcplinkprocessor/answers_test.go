package mcplinkprocessor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"
)

func TestValidates(t *testing.T) {
	hugePattern := strings.Repeat("a{1000}", 300)
	tests := []struct {
		name, schema, value string
		want                bool
	}{
		{name: "right type", schema: `{"type":"integer"}`, value: `2`, want: true},
		{name: "wrong type", schema: `{"type":"integer"}`, value: `"2"`, want: false},
		{name: "out of range", schema: `{"maximum":3}`, value: `4`, want: false},
		{name: "not a choice", schema: `{"oneOf":[{"const":"a"},{"const":"b"}]}`, value: `"c"`, want: false},
		{name: "masked", schema: `{"type":"integer"}`, value: `"[redacted]"`, want: true},
		{name: "no schema", schema: ``, value: `1`, want: true},
		{name: "a price, which floats get wrong", schema: `{"multipleOf":0.01}`, value: `0.07`, want: true},
		{
			name:   "a pattern too costly to compile",
			schema: `{"pattern":"` + hugePattern + `"}`,
			value:  `"b"`,
			want:   true,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.want, validates(tt.schema, gjson.Parse(tt.value)))
		})
	}
}
