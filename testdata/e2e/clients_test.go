package e2e

import (
	"context"
	"encoding/json"
	"os/exec"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// plan is what an agent does with one server. client.js reads the same.
type plan struct {
	Command []string `json:"command"`
	Calls   []call   `json:"calls"`
	// Probe has the client try the modern revision first. Without it, Go asks for Revision.
	Probe    bool   `json:"probe"`
	Revision string `json:"-"`
	// The user takes ThinkMs to fill a form with Answer.
	Answer  map[string]any `json:"answer"`
	ThinkMs int            `json:"thinkMs"`
	// AsTasks is for TypeScript: the Go SDK has no tasks.
	AsTasks bool `json:"asTasks"`
}

type call struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments"`
}

// agents play a plan and return the results as JSON lines, by the name that each gives itself.
var agents = map[string]func(*testing.T, plan) string{"ts-agent": playTypeScript, "go-agent": playGo}

func playTypeScript(t *testing.T, p plan) string {
	arg, err := json.Marshal(p)
	require.NoError(t, err)
	return output(t, "node", "client.js", string(arg))
}

func playGo(t *testing.T, p plan) string {
	client := mcp.NewClient(&mcp.Implementation{Name: "go-agent", Version: "1.0.0"}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{
			Form: &mcp.FormElicitationCapabilities{},
			URL:  &mcp.URLElicitationCapabilities{},
		}},
		CreateMessageHandler: scriptedModel, //nolint:staticcheck // still on the wire
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			time.Sleep(time.Duration(p.ThinkMs) * time.Millisecond)
			if req.Params.Mode == "url" {
				return &mcp.ElicitResult{Action: "accept"}, nil
			}
			return &mcp.ElicitResult{Action: "accept", Content: p.Answer}, nil
		},
	})
	options := &mcp.ClientSessionOptions{ProtocolVersion: p.Revision}
	if !p.Probe && p.Revision == "" {
		options.ProtocolVersion = "2025-11-25"
	}

	transport := &mcp.CommandTransport{Command: exec.Command(p.Command[0], p.Command[1:]...)}
	session, err := client.Connect(t.Context(), transport, options)
	require.NoError(t, err)
	_, err = session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	defer session.Close() // it reports the signal with which it ends a server that lingers
	return callTools(t, session, p.Calls)
}

func callTools(t *testing.T, session *mcp.ClientSession, calls []call) (results string) {
	for _, c := range calls {
		params := &mcp.CallToolParams{Name: c.Name, Arguments: c.Arguments}
		params.SetProgressToken(c.Name)
		result, err := session.CallTool(t.Context(), params)
		require.NoError(t, err)
		line, err := json.Marshal(result)
		require.NoError(t, err)
		results += string(line) + "\n"
	}
	return results
}

//nolint:staticcheck // sampling is still on the wire
func scriptedModel(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
	return &mcp.CreateMessageResult{Role: "assistant", Model: "scripted", Content: &mcp.TextContent{Text: "a reply"}}, nil
}
