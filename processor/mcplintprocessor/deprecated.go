package mcplintprocessor

import (
	"slices"

	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var ruleDeprecated = finding.Define(finding.Rule{
	ID:       "spec.deprecated",
	Severity: finding.Info,
	Doc: "The HTTP+SSE transport is used or, from 2026-07-28, roots, sampling, logging or a method that is " +
		"gone.",
})

// checkSSETransport catches a handshake over the old transport.
//
//	> GET /sse    < event: endpoint
//	> POST /messages {"method":"initialize"}
func checkSSETransport(p *pass) {
	if p.overSSE && p.method == mcp.Initialize && p.hasResult() {
		reportDeprecated(p, "the HTTP+SSE transport", "move to Streamable HTTP")
	}
}

// removedMethods are those that a client could send until 2026-07-28.
var removedMethods = []string{
	mcp.Ping, "logging/setLevel", "resources/subscribe", "resources/unsubscribe",
	"notifications/roots/list_changed", mcp.TaskResult, "tasks/list",
}

// checkRemovedMethod catches a method that 2026-07-28 no longer has.
//
//	> {"id":1,"method":"ping"}
func checkRemovedMethod(p *pass) {
	if p.fromClient() && slices.Contains(removedMethods, p.method) {
		p.reportFault(fault{rule: ruleDeprecated, key: p.method},
			"the client sent %s, which %s no longer has", p.method, p.revision)
	}
}

// checkProtocolLogging catches a request for log messages.
//
//	> {"method":"tools/call","params":{"_meta":{"io.modelcontextprotocol/logLevel":"info"}}}
func checkProtocolLogging(p *pass) {
	if p.meta.Get(mcp.MetaLogLevel).Exists() {
		reportDeprecated(p, "logging through the protocol", "log to stderr or with OpenTelemetry")
	}
}

// checkDeprecatedQuestion catches a server that asks for sampling or roots in 2026-07-28.
//
//	< {"result":{"resultType":"input_required","inputRequests":{"q":{"method":"roots/list"}}}}
func checkDeprecatedQuestion(p *pass, method string) {
	if p.revision != mcp.Modern {
		return
	}
	switch method {
	case mcp.Sample:
		reportDeprecated(p, "sampling", "call a model provider directly")
	case mcp.ListRoots:
		reportDeprecated(p, "roots", "take folders as arguments or settings")
	}
}

func reportDeprecated(p *pass, feature, advice string) {
	p.reportFault(fault{rule: ruleDeprecated, key: feature}, "%s is deprecated; %s", feature, advice)
}
