//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcplintprocessor checks traffic against the protocol, and tool definitions against those seen or
// trusted before.
//
// It is built like a linter. Each span is read once into a pass, which has the parsed request and response and
// what is remembered of the client that sent it. Then the checks in checks.go look at the pass, one after another,
// and attach their findings to the span. No span is held back, so a call is judged when it ends.
//
// # Adding a rule
//
// First, in the file of its topic, define the rule. Below it write the check, with a comment that shows
// the traffic it catches:
//
//	var rulePingResult = finding.Define(finding.Rule{
//		ID:       "spec.ping_result",
//		Severity: finding.Warn,
//		Doc:      "A ping is answered with content.",
//	})
//
//	// checkPingResult catches a ping that is answered like a tool call.
//	//
//	//	> {"id":1,"method":"ping"}
//	//	< {"id":1,"result":{"content":[]}}
//	func checkPingResult(p *pass) {
//		if p.method == mcp.Ping && p.result("content").Exists() {
//			p.reportf(rulePingResult, "the server answered ping with content; answer with {}")
//		}
//	}
//
// Second, add it to the list in checks.go:
//
//	{on: recordedResponse, run: checkPingResult},
//
// Third, add a case to a file in testdata, whose README.md says how. The tests fail for a rule without one.
//
// In the comments of checks, > is a message from the client and < is one from the server.
// They leave out what does not matter, such as "jsonrpc":"2.0".
package mcplintprocessor
