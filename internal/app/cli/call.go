package cli

import (
	"context"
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

const clientCapabilities = `{"elicitation":{"form":{},"url":{}},"extensions":{"io.modelcontextprotocol/tasks":{}}}`

type caller struct {
	live
	ctx    context.Context
	client *client.Client
	failed bool
}

func newCallCommand() *cobra.Command {
	var c caller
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
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if args, err = c.cutCommand(cmd, args); err != nil {
				return err
			}
			var words *client.Words
			if len(args) > 1 || len(args) == 1 && args[0] != input.Stdin {
				if words, err = client.ReadWords(args); err != nil {
					return err
				}
			}
			// Only a revision with a handshake takes a raw message without anything added.
			c.Capabilities, c.PreferLegacy = clientCapabilities, words == nil || words.Raw != ""
			var disconnect func()
			if c.ctx, c.client, disconnect, err = c.connect(); err != nil {
				return err
			}
			defer disconnect()
			if words == nil {
				err = c.sendLines()
			} else {
				err = c.sendWords(words)
			}
			if err == nil && c.failed {
				return exitFindings
			}
			return err
		},
	}
	c.addFlags(cmd)
	cmd.Flags().StringVarP(&c.shim.Out, "out", "o", "", "record in this `FILE` or folder instead of the home")
	return cmd
}

func (c *caller) sendWords(w *client.Words) error {
	if w.Raw != "" {
		return c.send(w.Raw)
	}
	if !mcp.IsHandshake(w.Method) {
		if err := c.client.Greet(c.ctx); err != nil {
			return c.unmet(err)
		}
	}
	params := w.Params(func() map[string]gjson.Result { return c.client.Tools(c.ctx) })
	if w.Method == mcp.Initialize && params == "" {
		params = c.client.Introduction()
	}
	return c.send(c.client.Request(w.Method, params))
}

// unmet is the error for a handshake that failed. A refusal is an answer, if not the one that was hoped for.
func (c *caller) unmet(err error) error {
	if refusal, ok := errors.AsType[*client.Refusal](err); ok && mcp.IsRefusal(refusal.Status) {
		warn(err)
		return exitFindings
	}
	return err
}

func (c *caller) sendLines() error {
	reader, message, sent := lines.Typed(os.Stdin, "stdin"), "", false
	next := untilDone(c.ctx, reader.Next)
	if c.user.ReadLine != nil {
		note("type JSON-RPC messages, one on each line; Ctrl-D ends")
		next = c.user.ReadLine
	}
	for c.client.Gone() == nil {
		line, err := next()
		message = strings.TrimSpace(message + line)
		if check := jsonscan.Check(message); err == nil && !check.Failed() && !check.Complete() { // it may go on in the next line
			continue
		}
		switch {
		case message != "":
		case errors.Is(err, io.EOF) && !sent:
			return errors.New("there is no request, as an argument or on standard input")
		case errors.Is(err, io.EOF) || c.ctx.Err() != nil:
			return nil //nolint:nilerr // an interrupt ends the input, as Ctrl-D does
		default:
			return err
		}
		if err := client.CheckRaw(message); err != nil && c.user.ReadLine == nil {
			return reader.Blame(err)
		} else if err != nil {
			warn(err)
		} else if err := c.send(message); err != nil {
			return err
		}
		message, sent = "", true
	}
	return nil
}

func (c *caller) send(raw string) error {
	outcome, err := c.client.Send(c.ctx, raw, true)
	if _, unmet := errors.AsType[*client.HandshakeError](err); unmet {
		return c.unmet(err)
	}
	c.failed = c.failed || outcome.Failed()
	for _, reply := range outcome.Replies {
		if printErr := printReply(reply.Raw); printErr != nil {
			return printErr
		}
	}
	if err != nil {
		c.failed = true
		warn(err)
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
