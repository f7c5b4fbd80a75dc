package timeline

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDeclarations(t *testing.T) {
	tests := []struct {
		name, method string
		// In a message, ~/ stands for MCP's prefix.
		message, want string
	}{
		{
			name:    "initialize",
			method:  "initialize",
			message: `{"params":{"protocolVersion":"2025-11-25","clientInfo":{"name":"ed","version":"2"},"capabilities":{}}}`,
			want:    "the client ed 2 speaks 2025-11-25 and declares no capabilities",
		},
		{
			name:    "its result",
			method:  "initialize",
			message: `{"result":{"protocolVersion":"v","capabilities":{"tools":{"a":true,"b":false,"c":{}},"logging":{}}}}`,
			want:    "the server speaks v and declares tools(a c), logging",
		},
		{
			name:    "a request's _meta",
			method:  "tools/call",
			message: `{"params":{"_meta":{"~/protocolVersion":"v","~/clientCapabilities":{"roots":{}}}}}`,
			want:    "the client speaks v and declares roots",
		},
		{
			name:    "the result of server/discover",
			method:  "server/discover",
			message: `{"result":{"supportedVersions":["v1","v2"],"_meta":{"~/serverInfo":{"name":"files"}}}}`,
			want:    "the server files speaks v1, v2",
		},
		{
			name:    "another result only names the server",
			method:  "tools/call",
			message: `{"result":{"capabilities":{"x":{}},"_meta":{"~/serverInfo":{"name":"files"}}}}`,
			want:    "the server files names itself",
		},
		{name: "an error", method: "initialize", message: `{"error":{}}`},
		{name: "a plain request", method: "ping", message: `{"params":{"clientInfo":{"name":"ed"}}}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := ""
			for _, d := range declaredIn(strings.ReplaceAll(test.message, "~/", "io.modelcontextprotocol/"), test.method) {
				got += d.String()
			}
			require.Equal(t, test.want, got)
		})
	}
}

func TestOnlyNewDeclarationsStay(t *testing.T) {
	inOrder := []struct {
		declared Declaration
		isNews   bool
	}{
		{declared: Declaration{Side: clientSide, Name: "ed"}, isNews: true},
		{declared: Declaration{Side: clientSide, Name: "ed"}},
		{declared: Declaration{Side: clientSide, Name: "ed", Version: "2"}, isNews: true},
		{declared: Declaration{Side: serverSide, Name: "files"}, isNews: true},
		{declared: Declaration{Side: serverSide, Name: "files", Capabilities: []string{"tools"}}, isNews: true},
		{declared: Declaration{Side: serverSide, Name: "files"}},
	}
	client := New(Options{}).session("a1").client(0)
	for i, step := range inOrder {
		row := &Row{Declared: []Declaration{step.declared}}
		client.advance(row)
		require.Equal(t, step.isNews, len(row.Declared) == 1, "declaration %d", i)
	}
}
