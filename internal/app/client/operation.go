package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const maxRounds = 32

// ErrUnanswered comes with the reply that asks a question to which Options.Answer had no answer.
var ErrUnanswered = errors.New("the server asked a question that got no answer")

// Outcome is how a request ended.
type Outcome struct {
	// Replies are the last of each request that was sent. There are several only for a batch.
	Replies []*jsonrpc.Message
	// Task is the id of the one that the request became.
	Task string
}

// Failed reports whether any reply is an error, of the protocol or of a tool.
func (o Outcome) Failed() bool {
	for _, reply := range o.Replies {
		if result, rpcError := Final(reply, o.Task != ""); rpcError.Exists() || mcp.IsToolError(result) {
			return true
		}
	}
	return false
}

// Send sends a message or a batch, after the handshake unless it is one or needs none. Its bytes stay as they are,
// but for the _meta that 2026-07-28 requires. A request is followed through its rounds, and its task if follow is set.
func (c *Client) Send(ctx context.Context, raw string, follow bool) (o Outcome, err error) {
	line := jsonrpc.ReadJSON(raw)
	if len(line.Messages) == 0 {
		return o, errors.New("that is no JSON-RPC message")
	}
	m := &line.Messages[0]
	if own := m.Params.Get("_meta." + mcp.MetaProtocolVersion).Str; own != "" && c.revision == "" && m.Method != mcp.Discover {
		c.revision = own
	}
	if m.Method == mcp.Discover {
		raw = c.describe(raw, max(c.opts.Revision, mcp.Modern))
	} else if m.Method != mcp.Initialize {
		if err := c.Greet(ctx); err != nil {
			return o, &HandshakeError{err}
		}
	}
	if line.Batch || m.Kind != jsonrpc.Request || mcp.IsHandshake(m.Method) {
		o.Replies, err = c.exchange(ctx, raw, c.opts.Timeout)
		if len(o.Replies) > 0 && m.Method == mcp.Initialize {
			c.revision = o.Replies[0].Result.Get("protocolVersion").Str
		} else if len(o.Replies) > 0 && m.Method == mcp.Discover && c.revision == "" && speaksModern(o.Replies[0]) {
			c.revision = mcp.Modern
		}
		return o, err
	}
	if _, overHTTP := c.wire.(*web); overHTTP && c.isModern() && m.Method == mcp.CallTool && len(m.Params.Get("arguments").Map()) > 0 {
		c.Tools(ctx) // its schema says which arguments go into headers
	}
	reply, err := c.rounds(ctx, raw)
	if err == nil && mcp.IsWork(m.Method) {
		if o.Task = mcp.TaskID(reply.Result); o.Task != "" && follow && (reply.Result.Get("resultType").Str == "task" || m.Params.Get("task").Exists()) {
			reply, err = c.await(ctx, reply)
		}
	}
	if reply != nil {
		o.Replies = []*jsonrpc.Message{reply}
	}
	return o, err
}

// HandshakeError says that a request was never sent.
type HandshakeError struct{ error }

func (e *HandshakeError) Unwrap() error { return e.error }

func (c *Client) rounds(ctx context.Context, first string) (*jsonrpc.Message, error) {
	raw := first
	for range maxRounds {
		reply, err := c.call(ctx, raw)
		if err != nil || reply.Result.Get("resultType").Str != attr.InputRequired {
			return reply, err
		}
		answers, ok := c.answers(reply.Result.Get("inputRequests"), map[string]bool{})
		if !ok {
			return reply, ErrUnanswered
		}
		raw = set(first, "id", c.newID())
		for member, value := range map[string]string{"params.inputResponses": answers, "params.requestState": reply.Result.Get("requestState").Raw} {
			if raw, _ = sjson.Delete(raw, member); value != "" {
				raw = set(raw, member, value)
			}
		}
	}
	return nil, fmt.Errorf("the server was still asking for input after %d rounds", maxRounds)
}

// answers returns an object with one for each question that is not done yet, or "" if there is none such.
func (c *Client) answers(questions gjson.Result, done map[string]bool) (string, bool) {
	all := ""
	for key, q := range questions.All() {
		if done[key.Str] || !questions.IsObject() {
			continue
		}
		answer := c.opts.Answer(Question{key.Str, q.Get("method").Str, q.Get("params")})
		if answer == "" {
			return "", false
		}
		done[key.Str], all = true, all+","+key.Raw+":"+answer
	}
	if all == "" {
		return "", true
	}
	return "{" + all[1:] + "}", true
}

// await follows a task to its end, for as long as the timeout allows after each change.
func (c *Client) await(ctx context.Context, reply *jsonrpc.Message) (_ *jsonrpc.Message, err error) {
	id := `"taskId":` + jsonvalue.Spell(mcp.TaskID(reply.Result))
	if !c.isModern() {
		return c.call(ctx, c.Request(mcp.TaskResult, "{"+id+"}"))
	}
	done, said, changed := map[string]bool{}, "", time.Now()
	for {
		task := reply.Result
		status := task.Get("status").Str
		if reply.Error.Exists() || status == "cancelled" || status == "completed" && task.Get("result").Exists() || status == "failed" && task.Get("error").Exists() {
			return reply, nil
		}
		switch answers, ok := c.answers(task.Get("inputRequests"), done); {
		case !ok:
			return reply, ErrUnanswered
		case answers != "":
			if update, err := c.call(ctx, c.Request(mcp.TaskUpdate, "{"+id+`,"inputResponses":`+answers+"}")); err != nil || update.Error.Exists() {
				return update, err
			}
			changed = time.Now()
		case said != status+task.Get("statusMessage").Str:
			said, changed = status+task.Get("statusMessage").Str, time.Now()
		case time.Since(changed) > c.opts.Timeout:
			return reply, fmt.Errorf("%w for %s: the task is still %s", ErrTimeout, c.opts.Timeout, status)
		}
		select {
		case <-ctx.Done():
			return reply, ctx.Err()
		case <-time.After(min(max(time.Duration(task.Get("pollIntervalMs").Int())*time.Millisecond, 50*time.Millisecond), 10*time.Second)):
		}
		if reply, err = c.call(ctx, c.Request(mcp.TaskGet, "{"+id+"}")); err != nil {
			return nil, err
		}
	}
}

// Final is the result or the error of a reply or, for a task of 2026-07-28, of the work that it did.
func Final(reply *jsonrpc.Message, isTask bool) (result, rpcError gjson.Result) {
	if task := reply.Result; isTask && task.Get("taskId").Exists() && (task.Get("result").Exists() || task.Get("error").Exists()) {
		return task.Get("result"), task.Get("error")
	}
	return reply.Result, reply.Error
}
