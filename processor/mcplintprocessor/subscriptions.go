package mcplintprocessor

// In 2026-07-28 a server sends no notification unasked. Log messages go with a request that has a logLevel, and news
// of changes goes with a subscriptions/listen request, which stays open. mcp_call says on a notification's span
// which open request it is about.

import (
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// subscriptions is what is remembered of a client's subscriptions/listen requests.
type subscriptions struct {
	// started has the open ones that have had a notification, by their first frame.
	started boundedMap[int64, bool]
	// ended has the digests of the ids of those that are over. A message may cross the end.
	ended boundedMap[uint64, bool]
}

func (s *subscriptions) hasEnded(id jsonrpc.ID) bool { return s.ended[digest(id)] }

// noteSubscriptionEnd remembers a subscription that is over, which is when its span comes.
func noteSubscriptionEnd(p *pass) {
	if p.method == mcp.Listen && p.request.Raw != "" {
		p.client.subscriptions.ended.put(digest(p.request.ID), true)
		delete(p.client.subscriptions.started, p.span.FirstFrame())
	}
}

var ruleLogUnasked = finding.Define(finding.Rule{
	ID:       "spec.log_unasked",
	Severity: finding.Warn,
	Since:    mcp.Modern,
	Doc:      "The server sent a log message, and no request that it could belong to has a `logLevel`.",
})

// checkUnaskedLog catches a log message that no request asked for.
//
//	> {"id":1,"method":"tools/call"}    (no io.modelcontextprotocol/logLevel in its _meta)
//	< {"method":"notifications/message"}
func checkUnaskedLog(p *pass) {
	if p.method != mcp.Log {
		return
	}
	about := jsonrpc.Parse(p.span.AboutRequest())
	outsideRequest := p.span.AboutFrame() == 0 && !p.overHTTP
	withoutLevel := about.Raw != "" && !about.Params.Get("_meta."+mcp.MetaLogLevel).Exists()
	inSubscription := p.span.AboutMethod() == mcp.Listen

	isUnasked := outsideRequest || withoutLevel || inSubscription
	if isUnasked && p.sawAll(ruleLogUnasked) {
		p.reportf(ruleLogUnasked,
			"the server sent notifications/message, though no request asked for it with io.modelcontextprotocol/logLevel")
	}
}

var ruleSubscription = finding.Define(finding.Rule{
	ID:       "spec.subscription",
	Severity: finding.Warn,
	Since:    mcp.Modern,
	Doc: "A subscription does not start with its acknowledgement, or a notification lacks its " +
		"`subscriptionId` or was not asked for.",
})

// checkSubscription catches a notification that belongs in a subscription, and names none that is open.
//
//	< {"method":"notifications/tools/list_changed"}    (no io.modelcontextprotocol/subscriptionId in its _meta)
func checkSubscription(p *pass) {
	if mcp.FilterOf(p.method) == "" && p.method != mcp.Subscribed {
		return
	}
	named := p.meta.Get(mcp.MetaSubscriptionID)
	id := jsonrpc.IDOf(named)
	if id == "" {
		p.reportf(ruleSubscription, "the server sent %s without io.modelcontextprotocol/subscriptionId, "+
			"so the client cannot tell which subscription it is for", p.method)
		return
	}
	crossedTheEnd := p.span.AboutFrame() == 0 && p.client.subscriptions.hasEnded(id)
	if crossedTheEnd || !p.sawAll(ruleSubscription) {
		return
	}

	listen := jsonrpc.Parse(p.span.AboutRequest())
	isRecorded := listen.Raw != ""
	switch {
	case p.span.AboutMethod() != mcp.Listen || (isRecorded && listen.ID != id):
		p.reportf(ruleSubscription, "the server sent %s for the subscription %s, which the client has not opened there",
			p.method, describe(named))
	case isRecorded:
		checkAcknowledged(p)
		checkSubscribedTo(p, listen.Params)
	}
}

// checkAcknowledged catches a subscription whose first notification is not its acknowledgement.
//
//	> {"id":1,"method":"subscriptions/listen"}
//	< {"method":"notifications/tools/list_changed"}
func checkAcknowledged(p *pass) {
	started := &p.client.subscriptions.started
	// If the table started afresh, every open subscription would look new.
	if (*started)[p.span.AboutFrame()] || started.isFull() {
		return
	}
	started.put(p.span.AboutFrame(), true)
	if p.method != mcp.Subscribed {
		p.reportf(ruleSubscription, "the server sent %s ahead of notifications/subscriptions/acknowledged", p.method)
	}
}

// checkSubscribedTo catches a kind of notification that the subscription does not ask for.
//
//	> {"id":1,"method":"subscriptions/listen","params":{"notifications":{"promptsListChanged":true}}}
//	< {"method":"notifications/tools/list_changed"}
func checkSubscribedTo(p *pass, listenParams gjson.Result) {
	if filter := mcp.FilterOf(p.method); filter != "" && !mcp.Subscribes(listenParams, filter) {
		p.reportFault(fault{rule: ruleSubscription, key: filter},
			"the server sent %s, though the subscription does not ask for %s", p.method, filter)
	}
}
