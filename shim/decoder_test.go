package shim

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDecoder(t *testing.T) {
	for name, test := range map[string]struct {
		codings          []string
		body             string
		want, wantFailed string
	}{
		"one coding":     {codings: []string{"X-GZip"}, body: gzipped("hello"), want: "hello"},
		"two members":    {codings: []string{"gzip"}, body: gzipped("hel") + gzipped("lo"), want: "hello"},
		"two codings":    {codings: []string{"gzip, identity", "gzip"}, body: gzipped(gzipped("hello")), want: "hello"},
		"broken off":     {codings: []string{"gzip"}, body: gzipped("hello")[:5]},
		"not as it says": {codings: []string{"gzip"}, body: "this is plain text", wantFailed: "gzip"},
		"unknown":        {codings: []string{"gzip,lzw"}, body: "x", wantFailed: "gzip, lzw"},
		"too many":       {codings: []string{"br,br,br,br"}, body: "x", wantFailed: "br, br, br, br"},
	} {
		t.Run(name, func(t *testing.T) {
			var got string
			d := newDecoder(test.codings, func(p []byte) bool {
				got += string(p)
				return true
			})
			for _, b := range []byte(test.body) {
				d.write([]byte{b})
			}
			require.Equal(t, test.want, got, "all is decoded by the last write")

			d.close()
			require.Equal(t, test.wantFailed, d.failed)
		})
	}
}

func TestNoCodingNeedsNoDecoder(t *testing.T) {
	require.Nil(t, newDecoder(nil, nil))
	require.Nil(t, newDecoder([]string{"", "identity"}, nil))
}
