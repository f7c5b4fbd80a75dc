// Package demo is a scripted agent that plans a dinner, and the MCP servers that it uses.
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

func servers() map[string]func(*mcp.Server) {
	return map[string]func(*mcp.Server){"recipes": addRecipeTools, "pantry": addPantryTools, "shop": addShopTools}
}

// Serve runs the named server on stdio.
func Serve(ctx context.Context, name string) error {
	addTools, ok := servers()[name]
	if !ok {
		return fmt.Errorf("the demo has no server %q", name)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: name, Version: "1.0.0"}, nil)
	addTools(server)
	return server.Run(ctx, &mcp.StdioTransport{})
}

func say(format string, args ...any) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf(format, args...)}}}
}

// work stands for the time that a real server would take.
func work(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

type query struct {
	Text string `json:"text"`
}

type dish struct {
	Name string `json:"name"`
}

type items struct {
	Items []string `json:"items"`
}

func addRecipeTools(server *mcp.Server) {
	recipes := map[string][]string{
		"leek soup":        {"leeks", "potatoes", "butter"},
		"mushroom risotto": {"rice", "mushrooms", "butter", "parmesan"},
		"mushroom pie":     {"flour", "mushrooms", "butter"},
	}
	mcp.AddTool(server, &mcp.Tool{Name: "search", Description: "Find recipes by name."},
		func(ctx context.Context, _ *mcp.CallToolRequest, q query) (*mcp.CallToolResult, any, error) {
			names := slices.DeleteFunc(slices.Sorted(maps.Keys(recipes)), func(name string) bool { return !strings.Contains(name, q.Text) })
			if len(names) == 0 {
				names = []string{"no recipes found"}
			}
			return say("%s", strings.Join(names, "\n")), nil, work(ctx, 40*time.Millisecond)
		})
	mcp.AddTool(server, &mcp.Tool{Name: "ingredients", Description: "List what a recipe needs."},
		func(ctx context.Context, _ *mcp.CallToolRequest, d dish) (*mcp.CallToolResult, any, error) {
			needs, ok := recipes[d.Name]
			if !ok {
				return nil, nil, fmt.Errorf("no recipe is called %q", d.Name)
			}
			return say("%s", strings.Join(needs, "\n")), nil, work(ctx, 15*time.Millisecond)
		})
}

func addPantryTools(server *mcp.Server) {
	stock := []string{"rice", "butter", "flour"}
	mcp.AddTool(server, &mcp.Tool{Name: "find_missing", Description: "Say which items are not in stock."},
		func(ctx context.Context, req *mcp.CallToolRequest, wanted items) (*mcp.CallToolResult, any, error) {
			var missing []string
			for i, item := range wanted.Items {
				if err := work(ctx, 30*time.Millisecond); err != nil {
					return nil, nil, err
				}
				if !slices.Contains(stock, item) {
					missing = append(missing, item)
				}
				if token := req.Params.GetProgressToken(); token != nil {
					_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
						ProgressToken: token, Progress: float64(i + 1), Total: float64(len(wanted.Items)),
					})
				}
			}
			return say("%s", strings.Join(missing, "\n")), nil, nil
		})
}

func addShopTools(server *mcp.Server) {
	mcp.AddTool(server, &mcp.Tool{Name: "compare_prices", Description: "Ask other shops for their prices."},
		func(ctx context.Context, _ *mcp.CallToolRequest, _ items) (*mcp.CallToolResult, any, error) {
			fmt.Fprintln(os.Stderr, "price service is not answering, retrying")
			return say("no other shop answered"), nil, work(ctx, time.Minute)
		})
	mcp.AddTool(server, &mcp.Tool{Name: "order", Description: "Order items for delivery."}, order)
}

// order asks the user for a delivery time. The SDK makes that a second round, or a request to an earlier client.
func order(ctx context.Context, req *mcp.CallToolRequest, wanted items) (*mcp.CallToolResult, any, error) {
	if err := work(ctx, 30*time.Millisecond); err != nil {
		return nil, nil, err
	}
	answer, answered := req.Params.InputResponses["delivery"].(*mcp.ElicitResult)
	if !answered {
		return &mcp.CallToolResult{RequestState: "basket-1", InputRequests: mcp.InputRequestMap{"delivery": &mcp.ElicitParams{
			Message: "When should we deliver?",
			RequestedSchema: json.RawMessage(`{"type":"object","required":["slot"],"properties":{
				"slot":{"type":"string","enum":["noon","evening"]},"note":{"type":"string"}}}`),
		}}}, nil, nil
	}
	if answer.Action != "accept" {
		return nil, nil, errors.New("the user did not confirm the order")
	}
	return say("ordered %s", strings.Join(wanted.Items, " and ")), nil, nil
}
