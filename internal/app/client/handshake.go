package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const (
	// probeWait is how long a server of an earlier revision may ignore server/discover.
	probeWait = 3 * time.Second
	maxPages  = 1000
)

// Greet does the handshake of whichever era the server speaks, unless there has been one.
func (c *Client) Greet(ctx context.Context) error {
	switch pinned := c.opts.Revision; {
	case c.revision != "":
		return nil
	case pinned >= mcp.Modern:
		c.revision = pinned
		return nil
	case pinned != "":
		return c.initialize(ctx)
	case c.opts.PreferLegacy:
		err := c.initialize(ctx)
		if err == nil || errors.Is(err, ErrTimeout) || c.gone != nil || isFinal(err) {
			return err
		}
		if _ = c.probe(ctx); c.isModern() {
			return nil
		}
		return err
	}
	if err := c.probe(ctx); c.isModern() || isFinal(err) || ctx.Err() != nil {
		return err
	}
	if c.gone != nil { // some servers die of a request that comes ahead of initialize
		c.Close()
		if err := c.dial(); err != nil {
			return err
		}
	}
	err := c.initialize(ctx)
	if err != nil && c.late != nil && speaksModern(c.late) { // it was only slow to start
		c.revision = mcp.Modern
		return nil
	}
	return err
}

// isFinal reports whether no other kind of handshake would do better.
func isFinal(err error) bool {
	refusal, isRefusal := errors.AsType[*Refusal](err)
	return isRefusal && (mcp.IsRefusal(refusal.Status) || refusal.Status == 502) || errors.Is(err, errNotStarted)
}

func speaksModern(reply *jsonrpc.Message) bool {
	return reply.Result.Get(`supportedVersions.#(=="` + mcp.Modern + `")`).Exists()
}

func (c *Client) probe(ctx context.Context) error {
	raw := c.describe(c.Request(mcp.Discover, ""), mcp.Modern)
	c.probeID = jsonrpc.Parse(raw).ID
	replies, err := c.exchange(ctx, raw, min(probeWait, c.opts.Timeout))
	if len(replies) > 0 && speaksModern(replies[0]) {
		c.revision = mcp.Modern
	}
	return err
}

// Introduction is the params of initialize.
func (c *Client) Introduction() string {
	return fmt.Sprintf(`{"protocolVersion":%s,"capabilities":%s,"clientInfo":%s}`, jsonvalue.Spell(cmp.Or(c.opts.Revision, c.opts.Legacy, mcp.Rev2511)), c.opts.Capabilities, clientInfo)
}

func (c *Client) initialize(ctx context.Context) error {
	reply, err := c.call(ctx, c.Request(mcp.Initialize, c.Introduction()))
	switch {
	case err != nil:
		return fmt.Errorf("initialize: %w", err)
	case reply.Error.Exists():
		return fmt.Errorf("the server refused initialize: %s", text.Excerpt(reply.Error.Raw))
	}
	c.revision = cmp.Or(reply.Result.Get("protocolVersion").Str, mcp.Rev2511)
	_, err = c.exchange(ctx, c.Request(mcp.Initialized, ""), c.opts.Timeout)
	return err
}

// Tools returns the server's definitions by name. It lists them once, and has none if that fails.
func (c *Client) Tools(ctx context.Context) map[string]gjson.Result {
	if c.tools != nil {
		return c.tools
	}
	c.tools = map[string]gjson.Result{}
	for page, params := 0, ""; page < maxPages; page++ {
		reply, err := c.call(ctx, c.Request(mcp.ListTools, params))
		if err != nil {
			break
		}
		for tool := range reply.Result.Get("tools").Values() {
			c.tools[tool.Get("name").Str] = tool
		}
		next := reply.Result.Get("nextCursor")
		if next.Str == "" {
			break
		}
		params = `{"cursor":` + jsonvalue.Spell(next.Str) + "}"
	}
	return c.tools
}
