package mcplintprocessor

import (
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var (
	ruleSubscription = finding.Define(finding.Rule{
		ID:       "spec.subscription",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "A subscription does not start with its acknowledgement, or a notification lacks its `subscriptionId` or was not asked for.",
	})
	ruleLogUnasked = finding.Define(finding.Rule{
		ID:       "spec.log_unasked",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "The server sent a log message, and no request that it could belong to has a `logLevel`.",
	})
)

type streams struct {
	// opened holds the frames of the subscriptions that have had a message, and ended the ids of those that are over.
	opened map[int64]bool
	ended  map[uint64]bool
}

// endsListen reports whether a server's cancellation may have crossed the end of a subscription.
func (s *streams) endsListen(id jsonrpc.ID) bool { return s.ended[digest(id)] }

// checkStreams judges what a server of 2026-07-28 sends unprompted.
func (c *call) checkStreams() {
	if c.revision != mcp.Modern || c.request.Raw == "" {
		return
	}
	if c.method == mcp.Listen {
		remember(&c.ended, digest(c.request.ID), true)
		delete(c.opened, c.int(attr.FirstFrame))
	}
	if c.isRequest || c.fromClient() {
		return
	}
	about := jsonrpc.Parse(c.str(attr.AboutRequest))
	switch {
	case c.method == mcp.Log:
		unasked := c.int(attr.AboutFrame) == 0 && !c.overHTTP || about.Raw != "" && !about.Params.Get("_meta."+mcp.MetaLogLevel).Exists() || c.str(attr.AboutMethod) == mcp.Listen
		if unasked && c.sawAll(ruleLogUnasked) {
			c.say(ruleLogUnasked, "the server sent notifications/message, though no request asked for it with io.modelcontextprotocol/logLevel")
		}
	case mcp.FilterOf(c.method) != "" || c.method == mcp.Subscribed:
		c.checkSubscription(&about)
	}
}

func (c *call) checkSubscription(about *jsonrpc.Message) {
	tag, frame := jsonrpc.IDOf(c.meta.Get(mcp.MetaSubscriptionID)), c.int(attr.AboutFrame)
	switch {
	case tag == "":
		c.say(ruleSubscription, "the server sent %s without io.modelcontextprotocol/subscriptionId, so the client cannot tell which subscription it is for", c.method)
		return
	case !c.sawAll(ruleSubscription), frame == 0 && c.endsListen(tag):
		return
	case c.str(attr.AboutMethod) != mcp.Listen || about.Raw != "" && about.ID != tag:
		c.say(ruleSubscription, "the server sent %s for the subscription %s, which the client has not opened there", c.method, shown(c.meta.Get(mcp.MetaSubscriptionID)))
		return
	case about.Raw == "":
		return
	}
	if !c.opened[frame] && len(c.opened) < remembered {
		if remember(&c.opened, frame, true); c.method != mcp.Subscribed {
			c.say(ruleSubscription, "the server sent %s ahead of notifications/subscriptions/acknowledged", c.method)
		}
	}
	if filter := mcp.FilterOf(c.method); filter != "" {
		if !mcp.Asks(about.Params, filter) {
			c.report(fault{rule: ruleSubscription, key: filter}, "the server sent %s, though the subscription does not ask for %s", c.method, filter)
		}
	}
}
