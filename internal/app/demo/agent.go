package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// patience is how long the agent waits for the call that hangs.
	patience = time.Second
	// userDelay is how long the user takes to fill in a form.
	userDelay = 400 * time.Millisecond
)

// NewRunName names a run of the demo.
func NewRunName() string { return "demo-" + strings.ToLower(rand.Text()[:6]) }

// Launcher gives the command lines of the shims.
type Launcher struct {
	// Stdio is a shim that runs the named server.
	Stdio func(server string) []string
	// HTTP is a shim in front of the server at the URL target. It must print its own address on stderr.
	HTTP func(server, target string) []string
}

// agent is an MCP client with a session for each server.
type agent struct {
	client *mcp.Client
	// log gets a line for each call.
	log      io.Writer
	sessions map[string]*mcp.ClientSession
	// closers end the sessions and what was started for them, in the order of starting.
	closers []func() error
}

// RunAgent starts each server behind its shim, plays the script, and narrates it to log.
// When it returns, every process that it started has ended.
func RunAgent(ctx context.Context, log io.Writer, launch Launcher) error {
	a := &agent{log: log, sessions: map[string]*mcp.ClientSession{}}
	a.client = mcp.NewClient(
		&mcp.Implementation{Name: "dinner-agent", Version: version},
		&mcp.ClientOptions{ElicitationHandler: a.askUser},
	)
	fmt.Fprintln(log, "An agent plans dinner with four MCP servers, each behind `mcpotel proxy`:")

	err := a.connectAll(ctx, launch)
	if err == nil {
		err = a.planDinner(ctx)
	}
	return errors.Join(err, a.closeAll())
}

func (a *agent) connectAll(ctx context.Context, launch Launcher) error {
	for _, name := range slices.Sorted(maps.Keys(stdioServers())) {
		if err := a.connectStdio(ctx, name, launch.Stdio(name)); err != nil {
			return err
		}
	}
	return a.connectCalendar(ctx, launch)
}

func (a *agent) connectStdio(ctx context.Context, name string, command []string) error {
	transport := newStdioTransport(command, a.log)
	session, err := a.client.Connect(ctx, transport, nil)
	if err != nil {
		return fmt.Errorf("the demo's %s server did not start: %w", name, err)
	}
	a.sessions[name] = session
	a.closers = append(a.closers, transport.conn.Close)

	_, err = session.ListTools(ctx, nil)
	return err
}

func (a *agent) connectCalendar(ctx context.Context, launch Launcher) error {
	transport, stop, err := startCalendar(launch)
	if err != nil {
		return fmt.Errorf("the demo's calendar did not start: %w", err)
	}
	session, err := a.client.Connect(ctx, transport, nil)
	if err != nil {
		stop()
		return err
	}

	a.sessions[calendar] = session
	a.closers = append(a.closers, func() error {
		_ = session.Close() // its last call was refused, as the script wants
		stop()
		return nil
	})
	return nil
}

func (a *agent) closeAll() error {
	var errs []error
	for _, closer := range slices.Backward(a.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}

// planDinner is the script.
func (a *agent) planDinner(ctx context.Context) error {
	// The agent guesses at a name, and then repeats a search that finds nothing.
	for _, guess := range []string{"risotto", "Mushroom Risotto"} {
		a.call(ctx, recipes, "ingredients", dish{Name: guess})
	}
	for range 4 {
		a.call(ctx, recipes, "search", query{Text: "truffle"})
	}
	found := a.call(ctx, recipes, "search", query{Text: "risotto"})
	if len(found) == 0 {
		return errors.New("the demo's search found no recipe")
	}
	dinner := dish{Name: found[0]}
	needed := items{Items: a.call(ctx, recipes, "ingredients", dinner)}

	// It invents a tool before it finds the real one.
	a.call(ctx, pantry, "check_stock", needed)
	missing := items{Items: a.call(ctx, pantry, "find_missing", needed)}

	// One call hangs, and the next asks the user a question.
	a.callAndAbandon(ctx, shop, "compare_prices", missing)
	confirmation := a.call(ctx, shop, "order", missing)
	if len(confirmation) == 0 {
		return errors.New("the demo's order was not placed")
	}

	// Its token lacks the scope for this.
	a.call(ctx, calendar, "add_event", dinner)
	return nil
}

// call returns the lines of a tool's answer, or nothing if it failed.
func (a *agent) call(ctx context.Context, server, tool string, arguments any) []string {
	result, err := a.sessions[server].CallTool(ctx, toolParams(tool, arguments))
	if err != nil || result.IsError {
		a.narrate(server, tool, "(failed)")
		return nil
	}
	lines := linesOf(result)
	a.narrate(server, tool, strings.Join(lines, ", "))
	return lines
}

// callAndAbandon calls a tool that hangs, and goes on after a moment without cancelling the call.
// A call that is open when its session ends is a finding at any --hung-after. A cancelled one
// would be a finding only after 30 seconds.
func (a *agent) callAndAbandon(ctx context.Context, server, tool string, arguments any) {
	session := a.sessions[server]
	go func() {
		// This returns when the connection closes. The SDK would cancel the call if its context ended.
		_, _ = session.CallTool(context.WithoutCancel(ctx), toolParams(tool, arguments))
	}()

	_ = pause(ctx, patience) // if ctx has ended, the next call fails
	a.narrate(server, tool, "(gave up waiting)")
}

// askUser stands for a person who reads the form and picks a time.
func (a *agent) askUser(ctx context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	fmt.Fprintf(a.log, "  %-24s %s\n", "(the user is asked)", req.Params.Message)
	if err := pause(ctx, userDelay); err != nil {
		return nil, err
	}
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"slot": "evening"}}, nil
}

func (a *agent) narrate(server, tool, outcome string) {
	fmt.Fprintf(a.log, "  %-8s %-15s %s\n", server, tool, outcome)
}

// toolParams are those of a call that asks for progress.
func toolParams(tool string, arguments any) *mcp.CallToolParams {
	params := &mcp.CallToolParams{Name: tool, Arguments: arguments}
	params.SetProgressToken(tool)
	return params
}

// linesOf splits the text of a result's first block.
func linesOf(result *mcp.CallToolResult) []string {
	if len(result.Content) == 0 {
		return nil
	}
	block, isText := result.Content[0].(*mcp.TextContent)
	if !isText {
		return nil
	}
	return strings.Split(block.Text, "\n")
}
