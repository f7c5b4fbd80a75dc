package shim

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func TestOnlyTheOpeningEndpointIsRewritten(t *testing.T) {
	const endpoint = "event: endpoint\ndata: /in\n\n"
	const rewritten = "event: endpoint\ndata: /IN\n\n"
	for name, test := range map[string]struct{ stream, want string }{
		"first":           {stream: endpoint + "data: a\n\n", want: rewritten + "data: a\n\n"},
		"after a comment": {stream: ": hi\n\n" + endpoint, want: ": hi\n\n" + rewritten},
		"after a BOM":     {stream: "\ufeff" + endpoint, want: "\ufeff" + rewritten},
		"without spaces":  {stream: "event:endpoint\rdata:/in\r\r", want: "event:endpoint\rdata:/IN\r\r"},
		"twice":           {stream: endpoint + endpoint, want: rewritten + endpoint},
		"after a message": {stream: "data: a\n\n" + endpoint, want: "data: a\n\n" + endpoint},
		"broken off":      {stream: "event: endpoint\ndata: /i", want: "event: endpoint\ndata: /i"},
	} {
		t.Run(name, func(t *testing.T) {
			body := io.NopCloser(iotest.OneByteReader(strings.NewReader(test.stream)))
			got, err := io.ReadAll(&endpointRewriter{ReadCloser: body, rewrite: strings.ToUpper})
			require.NoError(t, err)
			require.Equal(t, test.want, string(got))
		})
	}
}
