package shim

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyASmallBodyIsReadAhead(t *testing.T) {
	for name, test := range map[string]struct {
		length    int64
		expect    string
		wantAhead string
		wantWhole bool
	}{
		"small":            {length: 5, wantAhead: "hello", wantWhole: true},
		"broken off":       {length: 9, wantAhead: "hello"},
		"unknown length":   {length: -1},
		"large":            {length: maxSmallBody + 1},
		"awaiting its 100": {length: 5, expect: "100-continue"},
	} {
		t.Run(name, func(t *testing.T) {
			req := httptest.NewRequest(http.MethodPost, "/", strings.NewReader("hello"))
			req.ContentLength = test.length
			if test.expect != "" {
				req.Header.Set("Expect", test.expect)
			}

			ahead, whole := readSmallBody(req)
			require.Equal(t, test.wantAhead, string(ahead))
			require.Equal(t, test.wantWhole, whole)

			forwarded, err := io.ReadAll(req.Body)
			require.NoError(t, err)
			require.Equal(t, "hello", string(forwarded))
		})
	}
}
