package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

const (
	everything = "node_modules/.bin/mcp-server-everything"
	filesystem = "node_modules/.bin/mcp-server-filesystem"
)

// tour is a client's use of all that a server declares. tour.js reads the same.
type tour struct {
	// Client is go, ts1 or ts2. Without a Revision it takes the latest that both sides speak.
	Client   string         `json:"client"`
	Revision string         `json:"revision"`
	Command  []string       `json:"command"`
	URL      string         `json:"url"`
	Calls    []call         `json:"calls"`
	Answer   map[string]any `json:"answer"`
	Root     string         `json:"root"`
}

func named(names ...string) (calls []call) {
	for _, name := range names {
		calls = append(calls, call{name, map[string]any{}})
	}
	return calls
}

func everythingCalls() []call {
	return append(named("get-tiny-image", "get-resource-links", "trigger-elicitation-request", "get-roots-list"),
		call{"echo", map[string]any{"message": "héllo"}},
		call{"get-structured-content", map[string]any{"location": "Chicago"}},
		call{"trigger-sampling-request", map[string]any{"prompt": "hi"}},
		call{"trigger-long-running-operation", map[string]any{"duration": 0.1, "steps": 3}})
}

func goServer(t *testing.T) string {
	server := filepath.Join(t.TempDir(), "server")
	output(t, "go", "build", "-o", server, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")
	return server
}

// serve starts a server that takes its port from PORT, or its address in place of ADDRESS, and returns its origin.
func serve(t *testing.T, command ...string) string {
	address := testkit.FreeAddress(t)
	cmd := exec.Command(command[0])
	for _, arg := range command[1:] {
		cmd.Args = append(cmd.Args, strings.Replace(arg, "ADDRESS", address, 1))
	}
	_, port, _ := net.SplitHostPort(address)
	cmd.Env = append(os.Environ(), "PORT="+port)
	p := testkit.Start(t, cmd)
	go func() { _, _ = p.Out.WriteTo(new(strings.Builder)) }() // or a full pipe would stop it
	awaitListener(t, "the server", address)
	return "http://" + address
}

// take returns each tool's result as a line of JSON.
func (tr tour) take(t *testing.T) (results string) {
	tr.Root = cmp.Or(tr.Root, "file:///srv/notes")
	if tr.Client != "go" {
		arg, err := json.Marshal(tr)
		require.NoError(t, err)
		return output(t, "node", "tour.js", string(arg))
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "go-agent", Version: "1.0.0"}, &mcp.ClientOptions{
		CreateMessageHandler: scriptedModel, //nolint:staticcheck // still on the wire
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			if tr.Answer == nil {
				return &mcp.ElicitResult{Action: "decline"}, nil
			}
			return &mcp.ElicitResult{Action: "accept", Content: tr.Answer}, nil
		},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {},
	})
	client.AddRoots(&mcp.Root{URI: tr.Root}) //nolint:staticcheck // as above

	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: tr.URL}
	if strings.HasSuffix(tr.URL, "/sse") {
		transport = &mcp.SSEClientTransport{Endpoint: tr.URL}
	} else if tr.URL == "" {
		transport = &mcp.CommandTransport{Command: exec.Command(tr.Command[0], tr.Command[1:]...)}
	}

	ctx := t.Context()
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: tr.Revision})
	require.NoError(t, err)
	defer session.Close()
	_, err = session.ListTools(ctx, nil)
	require.NoError(t, err)
	if has := session.InitializeResult().Capabilities; has.Prompts != nil && has.Resources != nil {
		_, err = session.ListPrompts(ctx, nil)
		require.NoError(t, err)
		list, err := session.ListResources(ctx, nil)
		require.NoError(t, err)
		_, err = session.ReadResource(ctx, &mcp.ReadResourceParams{URI: list.Resources[0].URI})
		require.NoError(t, err)
	}
	return callTools(t, session, tr.Calls)
}
