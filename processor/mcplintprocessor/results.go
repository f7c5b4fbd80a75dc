package mcplintprocessor

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// The values of resultType that the protocol and its tasks extension define.
const (
	resultComplete      = "complete"
	resultInputRequired = "input_required"
	resultTask          = "task"
)

var ruleResultType = finding.Define(finding.Rule{
	ID:       "spec.result_type",
	Severity: finding.Warn,
	Since:    mcp.Modern,
	Doc:      "A result has no `resultType`, or one that neither the protocol nor a declared extension has.",
})

// checkResultType catches a result that does not say of what type it is, or whose type the client cannot know.
//
//	< {"id":1,"result":{"content":[]}}
//	< {"id":1,"result":{"resultType":"done"}}
func checkResultType(p *pass) {
	if !p.resultType.Exists() {
		p.reportf(ruleResultType, `the result of %s has no resultType; add "resultType": "complete"`, p.name())
		return
	}
	switch p.resultType.Str {
	case resultComplete, resultInputRequired, resultTask:
		return
	}
	mayBeOfExtension := p.resultType.Type == gjson.String && p.declaresUnknownExtension()
	if !mayBeOfExtension {
		p.reportf(ruleResultType, "the result of %s has the resultType %s, which no declared extension has",
			p.name(), describe(p.resultType))
	}
}

func (p *pass) declaresUnknownExtension() bool {
	for name := range p.meta.Get(mcp.MetaClientCapabilities + ".extensions").All() {
		if name.Str != "io.modelcontextprotocol/tasks" {
			return true
		}
	}
	return false
}

// isComplete reports whether the result is the final one of its request.
// Some SDK releases mark a result as complete though it has only a requestState. mcp_link sees through that.
func (p *pass) isComplete() bool {
	return p.resultType.Str == resultComplete && p.span.Outcome() != attr.InputRequired
}

var ruleCacheHints = finding.Define(finding.Rule{
	ID:       "spec.cache_hints",
	Severity: finding.Warn,
	Since:    mcp.Modern,
	Doc: "A result that can be cached lacks a valid `ttlMs` or `cacheScope`, or the pages of a list differ " +
		"in scope.",
})

// checkCacheHints catches a result that does not say for how long, and for whom, it may be cached.
//
//	> {"id":1,"method":"tools/list"}
//	< {"id":1,"result":{"resultType":"complete","tools":[]}}
func checkCacheHints(p *pass) {
	if !mcp.IsCacheable(p.method) || !p.isComplete() {
		return
	}
	if ttl := p.result("ttlMs"); !isInteger(ttl) || ttl.Num < 0 {
		p.reportf(ruleCacheHints, "the result of %s has %s for ttlMs; give whole milliseconds, or 0",
			p.method, describe(ttl))
	}

	scope := p.result("cacheScope")
	if scope.Str != "public" && scope.Str != "private" {
		p.reportf(ruleCacheHints, `the result of %s has %s for cacheScope; give "public" or "private"`,
			p.method, describe(scope))
		return
	}
	checkPageScope(p, scope.Str)
}

// checkPageScope catches a page of a list with another cacheScope than the page before.
//
//	< {"id":1,"result":{"cacheScope":"public","nextCursor":"2"}}
//	< {"id":2,"result":{"cacheScope":"private"}}
func checkPageScope(p *pass, scope string) {
	state := &p.client.modern
	if cursor := p.param("cursor"); cursor.Exists() {
		if before := state.cacheScopes[pageKey(p.method, cursor)]; before != "" && before != scope {
			p.reportf(ruleCacheHints, "one page of %s is %s and the next %s; give all pages one cacheScope",
				p.method, before, scope)
		}
	}
	if next := p.result("nextCursor"); next.Type == gjson.String {
		state.cacheScopes.put(pageKey(p.method, next), strings.Clone(scope))
	}
}

func pageKey(method string, cursor gjson.Result) string { return ids.Short(method, cursor.Str) }

var ruleEmptyContents = finding.Define(finding.Rule{
	ID:       "spec.empty_contents",
	Severity: finding.Info,
	Since:    mcp.Modern,
	Doc: "A resource was read as no contents at all. An unknown one must get -32602, but this one may be " +
		"empty.",
})

// checkEmptyContents catches a resource that is read as nothing, which is how some servers say that it is unknown.
//
//	> {"id":1,"method":"resources/read"}
//	< {"id":1,"result":{"resultType":"complete","contents":[]}}
func checkEmptyContents(p *pass) {
	if p.method != mcp.ReadResource || !p.isComplete() {
		return
	}
	if contents := p.result("contents"); contents.IsArray() && !contents.Get("0").Exists() {
		p.reportf(ruleEmptyContents,
			"resources/read returned no contents; if the resource does not exist, refuse it with -32602")
	}
}
