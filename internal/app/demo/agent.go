package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// patience is how long the agent waits for the call that hangs.
const patience = time.Second

// NewRunName names a run of the demo.
func NewRunName() string { return "demo-" + strings.ToLower(rand.Text()[:6]) }

type agent struct {
	log      io.Writer
	sessions map[string]*mcp.ClientSession
}

// Launcher gives the command lines of the shims.
type Launcher struct {
	Stdio func(server string) []string
	HTTP  func(server, target string) []string
}

// RunAgent starts each server behind its shim, plays the script, and narrates it to log.
func RunAgent(ctx context.Context, log io.Writer, launch Launcher) (err error) {
	a := &agent{log, map[string]*mcp.ClientSession{}}
	client := mcp.NewClient(&mcp.Implementation{Name: "dinner-agent", Version: "1.0.0"}, &mcp.ClientOptions{ElicitationHandler: a.askUser})
	fmt.Fprintln(log, "An agent plans dinner with four MCP servers, each behind `mcpotel proxy`:")
	for _, name := range slices.Sorted(maps.Keys(servers())) {
		command := launch.Stdio(name)
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Stderr = &shimMessages{log}
		transport := &stdioTransport{command: cmd}
		session, connectErr := client.Connect(ctx, transport, nil)
		if connectErr != nil {
			return fmt.Errorf("the demo's %s server did not start: %w", name, connectErr)
		}
		defer func() { err = errors.Join(err, transport.conn.Close()) }()
		if _, err := session.ListTools(ctx, nil); err != nil {
			return err
		}
		a.sessions[name] = session
	}
	transport, stop, err := startCalendar(launch)
	if err != nil {
		return fmt.Errorf("the demo's calendar did not start: %w", err)
	}
	defer stop()
	if a.sessions[calendar], err = client.Connect(ctx, transport, nil); err != nil {
		return err
	}
	defer a.sessions[calendar].Close()
	return a.planDinner(ctx)
}

// planDinner makes the mistakes that agents make: it guesses a name, invents a tool, goes round in circles,
// waits for a call that hangs, and lacks a scope.
func (a *agent) planDinner(ctx context.Context) error {
	for _, guess := range []string{"risotto", "Mushroom Risotto"} {
		a.call(ctx, "recipes", "ingredients", dish{guess})
	}
	for range 4 {
		a.call(ctx, "recipes", "search", query{"truffle"})
	}
	found := a.call(ctx, "recipes", "search", query{"risotto"})
	if len(found) == 0 {
		return errors.New("the demo's search found no recipe")
	}
	needs := a.call(ctx, "recipes", "ingredients", dish{found[0]})
	a.call(ctx, "pantry", "check_stock", items{needs})
	missing := a.call(ctx, "pantry", "find_missing", items{needs})

	a.callAndAbandon(ctx, "shop", "compare_prices", items{missing})
	if len(a.call(ctx, "shop", "order", items{missing})) == 0 {
		return errors.New("the demo's order was not placed")
	}
	a.call(ctx, calendar, "add_event", dish{found[0]})
	return nil
}

// askUser stands for a person who reads the form and picks a time.
func (a *agent) askUser(ctx context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	fmt.Fprintf(a.log, "  %-24s %s\n", "(the user is asked)", req.Params.Message)
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"slot": "evening"}}, work(ctx, 400*time.Millisecond)
}

// call returns the lines of a tool's answer, or nothing if it failed.
func (a *agent) call(ctx context.Context, server, tool string, arguments any) []string {
	params := &mcp.CallToolParams{Name: tool, Arguments: arguments}
	params.SetProgressToken(tool)
	result, err := a.sessions[server].CallTool(ctx, params)
	var lines []string
	if err == nil && len(result.Content) > 0 {
		if content, ok := result.Content[0].(*mcp.TextContent); ok {
			lines = strings.Split(content.Text, "\n")
		}
	}
	outcome := strings.Join(lines, ", ")
	if err != nil || result.IsError {
		outcome, lines = "(failed)", nil
	}
	fmt.Fprintf(a.log, "  %-8s %-15s %s\n", server, tool, outcome)
	return lines
}

// callAndAbandon calls a tool that hangs, and goes on after a moment without cancelling the call.
// A call that is open when its session ends is a finding at any --hung-after. A cancelled one
// would be a finding only after 30 seconds.
func (a *agent) callAndAbandon(ctx context.Context, server, tool string, arguments any) {
	session := a.sessions[server]
	go func() {
		// This returns when the connection closes. The SDK would cancel the call if its context ended.
		_, _ = session.CallTool(context.WithoutCancel(ctx), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	}()
	_ = work(ctx, patience) // the next call fails if ctx has ended
	fmt.Fprintf(a.log, "  %-8s %-15s %s\n", server, tool, "(gave up waiting)")
}

// stdioTransport starts a command and keeps the connection to it. Closing the connection ends a session
// that has a call open, whereas closing the session would wait for the answer.
type stdioTransport struct {
	command *exec.Cmd
	conn    mcp.Connection
}

func (t *stdioTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := (&mcp.CommandTransport{Command: t.command}).Connect(ctx)
	t.conn = conn
	return conn, err
}

// shimMessages passes on a shim's warnings, and drops its server's log as a host would.
type shimMessages struct{ log io.Writer }

func (s *shimMessages) Write(p []byte) (int, error) {
	for line := range strings.Lines(string(p)) {
		if strings.HasPrefix(line, "mcpotel:") {
			fmt.Fprint(s.log, line)
		}
	}
	return len(p), nil
}
