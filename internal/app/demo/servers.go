package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The names of the servers.
const (
	recipes  = "recipes"
	pantry   = "pantry"
	shop     = "shop"
	calendar = "calendar"
)

// version is that of the agent and of every server.
const version = "1.0.0"

// The arguments of the tools.
type (
	query struct {
		Text string `json:"text"`
	}
	dish struct {
		Name string `json:"name"`
	}
	items struct {
		Items []string `json:"items"`
	}
)

// stdioServers returns, for each server's name, what gives a server its tools.
func stdioServers() map[string]func(*mcp.Server) {
	return map[string]func(*mcp.Server){recipes: addRecipeTools, pantry: addPantryTools, shop: addShopTools}
}

// Serve runs the named server on stdio.
func Serve(ctx context.Context, name string) error {
	addTools, known := stdioServers()[name]
	if !known {
		return fmt.Errorf("the demo has no server %q", name)
	}
	server := newServer(name)
	addTools(server)
	return server.Run(ctx, &mcp.StdioTransport{})
}

func newServer(name string) *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: name, Version: version}, nil)
}

// textResult is a result with these lines of text.
func textResult(lines ...string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Join(lines, "\n")}}}
}

// pause stands for the time that real work would take.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// cookbook holds the ingredients of each dish.
type cookbook map[string][]string

func addRecipeTools(server *mcp.Server) {
	book := cookbook{
		"leek soup":        {"leeks", "potatoes", "butter"},
		"mushroom risotto": {"rice", "mushrooms", "butter", "parmesan"},
		"mushroom pie":     {"flour", "mushrooms", "butter"},
	}
	mcp.AddTool(server, &mcp.Tool{Name: "search", Description: "Find recipes by name."}, book.search)
	mcp.AddTool(server, &mcp.Tool{Name: "ingredients", Description: "List what a recipe needs."}, book.ingredients)
}

func (b cookbook) search(ctx context.Context, _ *mcp.CallToolRequest, q query) (*mcp.CallToolResult, any, error) {
	if err := pause(ctx, 40*time.Millisecond); err != nil {
		return nil, nil, err
	}

	var found []string
	for _, name := range slices.Sorted(maps.Keys(b)) {
		if strings.Contains(name, q.Text) {
			found = append(found, name)
		}
	}
	if len(found) == 0 {
		return textResult("no recipes found"), nil, nil
	}
	return textResult(found...), nil, nil
}

func (b cookbook) ingredients(ctx context.Context, _ *mcp.CallToolRequest, d dish) (*mcp.CallToolResult, any, error) {
	needed, known := b[d.Name]
	if !known {
		return nil, nil, fmt.Errorf("no recipe is called %q", d.Name)
	}
	if err := pause(ctx, 15*time.Millisecond); err != nil {
		return nil, nil, err
	}
	return textResult(needed...), nil, nil
}

func addPantryTools(server *mcp.Server) {
	mcp.AddTool(server, &mcp.Tool{Name: "find_missing", Description: "Say which items are not in stock."}, findMissing)
}

// findMissing reports its progress after each item.
func findMissing(ctx context.Context, req *mcp.CallToolRequest, wanted items) (*mcp.CallToolResult, any, error) {
	stock := []string{"rice", "butter", "flour"}

	var missing []string
	for i, item := range wanted.Items {
		if err := pause(ctx, 30*time.Millisecond); err != nil {
			return nil, nil, err
		}
		if !slices.Contains(stock, item) {
			missing = append(missing, item)
		}
		if token := req.Params.GetProgressToken(); token != nil {
			_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token,
				Progress:      float64(i + 1),
				Total:         float64(len(wanted.Items)),
			})
		}
	}
	return textResult(missing...), nil, nil
}

func addShopTools(server *mcp.Server) {
	mcp.AddTool(server, &mcp.Tool{Name: "compare_prices", Description: "Ask other shops for their prices."}, comparePrices)
	mcp.AddTool(server, &mcp.Tool{Name: "order", Description: "Order items for delivery."}, order)
}

// comparePrices hangs for much longer than the demo takes.
func comparePrices(ctx context.Context, _ *mcp.CallToolRequest, _ items) (*mcp.CallToolResult, any, error) {
	fmt.Fprintln(os.Stderr, "price service is not answering, retrying")
	if err := pause(ctx, time.Minute); err != nil {
		return nil, nil, err
	}
	return textResult("no other shop answered"), nil, nil
}

// deliveryForm is the schema of what order asks the user.
const deliveryForm = `{
	"type": "object",
	"required": ["slot"],
	"properties": {"slot": {"type": "string", "enum": ["noon", "evening"]}, "note": {"type": "string"}}
}`

// order asks the user for a delivery time, and is then called again with the answer. The SDK makes that
// a second round trip or, for a client of an earlier revision, an elicitation request.
func order(ctx context.Context, req *mcp.CallToolRequest, wanted items) (*mcp.CallToolResult, any, error) {
	if err := pause(ctx, 30*time.Millisecond); err != nil {
		return nil, nil, err
	}

	answer, answered := req.Params.InputResponses["delivery"].(*mcp.ElicitResult)
	if !answered {
		question := &mcp.ElicitParams{Message: "When should we deliver?", RequestedSchema: json.RawMessage(deliveryForm)}
		return &mcp.CallToolResult{
			RequestState:  "basket-1",
			InputRequests: mcp.InputRequestMap{"delivery": question},
		}, nil, nil
	}
	if answer.Action != "accept" {
		return nil, nil, errors.New("the user did not confirm the order")
	}
	return textResult("ordered " + strings.Join(wanted.Items, " and ")), nil, nil
}
