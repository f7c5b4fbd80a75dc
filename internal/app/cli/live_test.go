package cli

import (
	"context"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHTTPHeaders(t *testing.T) {
	t.Setenv("TOKEN", " Bearer abc\n")
	l := liveServer{headers: []string{"X-A: 1", " x-a :2:3 ", "Authorization: Basic x"}, bearerEnv: "TOKEN"}

	headers, err := l.httpHeaders()
	require.NoError(t, err)
	require.Equal(t, http.Header{"X-A": {"1", "2:3"}, "Authorization": {"Bearer abc"}}, headers)
}

func TestErrorsAboutHeadersQuoteNoValue(t *testing.T) {
	for want, l := range map[string]*liveServer{
		"number 2 is not": {headers: []string{"A: 1", "hunter2"}},
		"number 1 is not": {headers: []string{"A B: hunter2"}},
		"holds no token":  {bearerEnv: "hunter2"},
	} {
		_, err := l.httpHeaders()
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestReadMessage(t *testing.T) {
	for name, test := range map[string]struct {
		lines []string
		want  string
		err   error
	}{
		"one line":          {lines: []string{`{"a":1}`, `{}`}, want: `{"a":1}`},
		"several lines":     {lines: []string{``, `{"a":`, `1}`, `{}`}, want: `{"a":1}`},
		"no JSON":           {lines: []string{`hello`, `{}`}, want: `hello`},
		"cut short":         {lines: []string{`{"a":`}, want: `{"a":`, err: io.EOF},
		"nothing but blank": {lines: []string{` `}, err: io.EOF},
	} {
		t.Run(name, func(t *testing.T) {
			rest := test.lines
			message, err := readMessage(func() (string, error) {
				if len(rest) == 0 {
					return "", io.EOF
				}
				line := rest[0]
				rest = rest[1:]
				return line, nil
			})
			require.ErrorIs(t, err, test.err)
			require.Equal(t, test.want, message)
		})
	}
}

func TestAnInterruptEndsTheWaitForALine(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	read := interruptible(ctx, func() (string, error) {
		interrupt()
		<-t.Context().Done()
		return "too late", nil
	})

	for range 2 {
		_, err := read()
		require.ErrorIs(t, err, context.Canceled)
	}
}
