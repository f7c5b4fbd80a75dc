package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

type callCommand struct {
	server liveServer

	conn *connection
	// failed says that some request got an error, or no reply.
	failed bool
}

func newCallCommand() *cobra.Command {
	c := new(callCommand)
	cmd := &cobra.Command{
		Use:   "call [METHOD [NAME] [NAME=VALUE...] | JSON] (-- COMMAND... | --target URL)",
		Short: "Send a request to a live server by hand",
		Long: `Call does the handshake, sends a request, prints the reply, and records the
exchange. It exits 1 if the reply is an error, or there is none.

A request is a method with its params, or with a tool's name and its arguments.
NAME=VALUE takes its type from the tool's schema, and NAME:=JSON is always JSON.
It may also be raw JSON-RPC, which keeps its id. With no request, each line of
standard input is a raw one, and all go in one session.`,
		Example: `  mcpotel call tools/list -- npx -y @modelcontextprotocol/server-filesystem /demo
  mcpotel call tools/call list_directory path=/demo -- ./server
  mcpotel call '{"jsonrpc":"2.0","id":"a","method":"ping"}' -- ./server
  mcpotel call tools/call order --answer slot=noon --target https://shop.example/mcp --bearer-env SHOP_TOKEN`,
		RunE: c.run,
	}
	c.server.addFlags(cmd)
	recordingOutFlag(cmd, &c.server.shimOptions.Out)
	return cmd
}

func (c *callCommand) run(cmd *cobra.Command, args []string) error {
	args, err := c.server.cutCommand(cmd, args)
	if err != nil {
		return err
	}
	request, err := readRequest(args)
	if err != nil {
		return err
	}

	// Only a revision with a handshake takes a raw message without anything added to it.
	c.server.clientOptions.PreferLegacy = request == nil || request.Raw != ""
	c.server.clientOptions.Capabilities = clientCapabilities
	c.conn, err = c.server.connect()
	if err != nil {
		return err
	}
	defer c.conn.close()

	if request == nil {
		err = c.sendStdin()
	} else {
		err = c.sendRequest(request)
	}
	if err == nil && c.failed {
		return exitFindings
	}
	return err
}

// readRequest reads the request in the arguments. It returns nil if the requests are to come from stdin.
func readRequest(args []string) (*client.Words, error) {
	if len(args) == 0 || len(args) == 1 && args[0] == input.Stdin {
		return nil, nil
	}
	return client.ReadWords(args)
}

func (c *callCommand) sendRequest(request *client.Words) error {
	if request.Raw != "" {
		return c.send(request.Raw)
	}
	if !mcp.IsHandshake(request.Method) {
		if err := c.conn.client.Handshake(c.conn.ctx); err != nil {
			return handshakeFailure(err)
		}
	}

	params := request.Params(c.conn.tools)
	if request.Method == mcp.Initialize && params == "" {
		params = c.conn.client.InitializeParams()
	}
	return c.send(c.conn.client.Request(request.Method, params))
}

// handshakeFailure is what to return for a handshake that failed. A 401 or 403 is
// the server's answer, so it gives the status of an error reply, and not that of bad usage.
func handshakeFailure(err error) error {
	if refusal, ok := errors.AsType[*client.HTTPError](err); ok && mcp.IsRefusal(refusal.Status) {
		warn(err)
		return exitFindings
	}
	return err
}

// sendStdin sends each message of stdin. At a terminal a bad one can be typed again. In a file it ends the command.
func (c *callCommand) sendStdin() error {
	stdin := lines.Typed(os.Stdin, "stdin")
	nextLine := interruptible(c.conn.ctx, stdin.Next)
	interactive := c.server.user.ReadLine != nil
	if interactive {
		note("type JSON-RPC messages, one on each line; Ctrl-D ends")
		nextLine = c.server.user.ReadLine
	}

	for read := 0; c.conn.client.Gone() == nil; read++ {
		message, err := readMessage(nextLine)
		if message == "" {
			return c.endOfStdin(err, read)
		}

		if err := client.CheckRaw(message); err != nil {
			if !interactive {
				return stdin.Blame(err)
			}
			warn(err)
			continue
		}
		if err := c.send(message); err != nil {
			return err
		}
	}
	return nil
}

// readMessage joins lines until they are whole JSON, or can no longer become that, or the input ends.
func readMessage(nextLine lineReader) (string, error) {
	var message string
	for {
		line, err := nextLine()
		message = strings.TrimSpace(message + line)
		check := jsonscan.Check(message)
		if err != nil || check.Complete() || check.Failed() {
			return message, err
		}
	}
}

// endOfStdin is what to return when err has ended the input, after this many messages.
func (c *callCommand) endOfStdin(err error, messages int) error {
	interrupted := c.conn.ctx.Err() != nil
	switch {
	case errors.Is(err, io.EOF) && messages == 0:
		return errors.New("there is no request, as an argument or on standard input")
	case errors.Is(err, io.EOF) || interrupted:
		return nil //nolint:nilerr // an interrupt ends the input, as Ctrl-D does
	}
	return err
}

// send sends one message and prints its replies. It returns only the errors after which nothing more can be sent.
func (c *callCommand) send(message string) error {
	outcome, sendErr := c.conn.client.Send(c.conn.ctx, message, client.FollowTask)
	if _, inHandshake := errors.AsType[*client.HandshakeError](sendErr); inHandshake {
		return handshakeFailure(sendErr)
	}
	if sendErr != nil || outcome.Failed() {
		c.failed = true
	}

	for _, reply := range outcome.Replies {
		if err := printReply(reply.Raw); err != nil {
			return err
		}
	}
	if sendErr != nil {
		warn(sendErr)
	}
	return nil
}

// printReply writes the exact bytes on one line or, for a terminal, indents them.
func printReply(raw string) error {
	if !isTerminal(os.Stdout) {
		_, err := fmt.Println(jsonrpc.OneLine(raw))
		return err
	}
	for line := range strings.Lines(gjson.Get(raw, "@pretty").Raw) {
		fmt.Println(text.Inert(strings.TrimSuffix(line, "\n")))
	}
	return nil
}
