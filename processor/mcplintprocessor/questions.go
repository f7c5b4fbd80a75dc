package mcplintprocessor

// A question is an elicitation, or a request for sampling or roots. These checks are of its form.
// mcp_link judges what is asked of the user, and the user's answers.

import (
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// questions is what is remembered of the questions to one client.
type questions struct {
	// lastRoundIDs has the digest of the id of each round that waits for a retry, by its operation's span.
	lastRoundIDs boundedMap[pcommon.SpanID, uint64]
	// askedURLs has the digests of the elicitationIds that were asked, and completedURLs of those reported complete.
	askedURLs     boundedMap[string, bool]
	completedURLs boundedMap[string, call.Lines]
}

// checkQuestions finds the questions in a span, however they came, and gives each to checkQuestion.
func checkQuestions(p *pass) {
	isRecorded := p.request.Raw != ""
	isModern := p.revision == mcp.Modern

	switch {
	case mcp.IsQuestion(p.method) && !p.fromClient() && isRecorded:
		checkQuestion(p, p.method, p.request.Params)
		checkRoots(p, p.response.Result)
	case p.method == mcp.ElicitationComplete && isRecorded:
		noteCompletion(p)
	case p.errorCode == mcp.CodeElicitationRequired:
		checkElicitationError(p)
	case isModern && p.resultType.Str == resultInputRequired:
		checkRound(p)
		checkInputRequests(p)
	case isModern && p.method == mcp.TaskGet && p.kind != attr.KindIdlePoll:
		checkInputRequests(p)
	}
}

// checkQuestion runs the checks for one question.
func checkQuestion(p *pass, method string, params gjson.Result) {
	checkDeprecatedQuestion(p, method)

	switch {
	case method == mcp.Sample:
		offersTools := params.Get("tools.0").Exists() || params.Get("toolChoice").IsObject()
		if offersTools && p.revision >= mcp.Rev2511 {
			requireCapability(p, capability{path: "sampling.tools", ofClient: true}, "tools in sampling")
		}
		checkToolResults(p, params.Get("messages"))
	case method == mcp.Elicit && isURLMode(params):
		checkElicitationID(p, params)
	case method == mcp.Elicit:
		checkForm(p, params.Get("requestedSchema"))
	}
}

var ruleRoundMalformed = finding.Define(finding.Rule{
	ID:       "mrtr.malformed",
	Severity: finding.Warn,
	Since:    mcp.Modern,
	Doc: "An `input_required` result answers a method that has no rounds, has neither `inputRequests` nor " +
		"`requestState`, or asks by an unknown method.",
})

// checkRound catches an input_required result that the client cannot act on.
//
//	< {"id":1,"result":{"resultType":"input_required"}}
func checkRound(p *pass) {
	if !mcp.IsWork(p.method) {
		p.reportf(ruleRoundMalformed,
			"the server answered %s with input_required, which only tools/call, prompts/get and resources/read allow",
			p.method)
	}
	if !p.result("inputRequests").IsObject() && p.result("requestState").Type != gjson.String {
		p.reportf(ruleRoundMalformed,
			"the server answered %s with input_required, and neither inputRequests nor requestState", p.name())
	}
}

// checkInputRequests catches an input request that is no question. It gives the others to checkQuestion.
//
//	< {"id":1,"result":{"resultType":"input_required","inputRequests":{"q":{"method":"ping"}}}}
func checkInputRequests(p *pass) {
	for request := range p.result("inputRequests").Values() {
		if !request.IsObject() {
			continue
		}
		method := request.Get("method")
		if !mcp.IsQuestion(method.Str) {
			p.reportf(ruleRoundMalformed,
				"%s asked for input by the method %s; only elicitation, sampling and roots can be asked for",
				p.name(), describe(method))
			continue
		}
		if needed, known := neededCapabilities[method.Str]; known {
			requireCapability(p, needed, method.Str)
		}
		checkQuestion(p, method.Str, request.Get("params"))
	}
}

var ruleRetryID = finding.Define(finding.Rule{
	ID:       "mrtr.id_reused",
	Severity: finding.Warn,
	Since:    mcp.Modern,
	Doc:      "A retry has the id of the round before it.",
})

// checkRetryID catches a retry with the id of the request that it continues.
//
//	> {"id":1,"method":"tools/call"}    < {"id":1,"result":{"resultType":"input_required","requestState":"s"}}
//	> {"id":1,"method":"tools/call","params":{"requestState":"s"}}
func checkRetryID(p *pass) {
	if p.kind != attr.KindRound || p.request.Raw == "" {
		return
	}
	q := &p.client.questions
	operation := p.span.ParentSpanID()
	id := digest(p.request.ID)
	if q.lastRoundIDs[operation] == id && p.span.Confidence() == attr.Certain {
		p.reportf(ruleRetryID,
			"the client retried %s under the id of the round before; a retry is a new request", p.name())
	}

	delete(q.lastRoundIDs, operation)
	if p.span.Outcome() == attr.InputRequired {
		q.lastRoundIDs.put(operation, id)
	}
}

var ruleRootURI = finding.Define(finding.Rule{
	ID:       "spec.root_uri",
	Severity: finding.Warn,
	Doc:      "A root is not a `file://` URI.",
})

// checkAnsweredRoots runs checkRoots on the answers that a request brings.
func checkAnsweredRoots(p *pass) {
	if p.kind == attr.KindRound || p.method == mcp.TaskUpdate {
		for answer := range p.param("inputResponses").Values() {
			checkRoots(p, answer)
		}
	}
}

// checkRoots catches a root that is a plain path, or a URI of another scheme.
//
//	> {"id":1,"result":{"roots":[{"uri":"/home/ann/project"}]}}
func checkRoots(p *pass, answer gjson.Result) {
	for root := range answer.Get("roots").Values() {
		uri := root.Get("uri").Str
		mayBeFile := strings.HasPrefix(strings.ToLower(uri), "file://") || strings.HasPrefix(uri, secret.MaskStart)
		if root.IsObject() && !mayBeFile {
			p.reportf(ruleRootURI, "the client gave a root that is not a file:// URI")
			return
		}
	}
}

var ruleSamplingTools = finding.Define(finding.Rule{
	ID:       "spec.sampling_tools",
	Severity: finding.Warn,
	Since:    mcp.Rev2511,
	Doc: "In a sampling request, a `tool_use` has no `tool_result` in the next message, or results are " +
		"mixed with other content.",
})

// checkToolResults catches the messages of a sampling request in which tool uses and their results do not pair up.
//
//	{"role":"assistant","content":[{"type":"tool_use","id":"a"}]},
//	{"role":"user","content":[{"type":"text","text":"Go on."}]}
func checkToolResults(p *pass, messages gjson.Result) {
	// awaited has the ids of the tool uses in the message before.
	var awaited map[string]bool
	for message := range messages.Values() {
		blocks := message.Get("content").Array()
		uses := map[string]bool{}
		results := 0
		for _, block := range blocks {
			switch block.Get("type").Str {
			case "tool_use":
				uses[block.Get("id").Str] = true
			case "tool_result":
				results++
				delete(awaited, block.Get("toolUseId").Str)
			}
		}

		if results > 0 && results < len(blocks) {
			p.reportf(ruleSamplingTools,
				"a message of a sampling request mixes tool results with other content, which model providers refuse")
		}
		if len(awaited) > 0 {
			break
		}
		awaited = uses
	}

	if len(awaited) > 0 {
		p.reportf(ruleSamplingTools,
			"a sampling request has a tool_use without its tool_result in the next message, which model providers refuse")
	}
}
