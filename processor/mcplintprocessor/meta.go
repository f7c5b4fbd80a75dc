package mcplintprocessor

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// checkRequestMeta and checkResultMeta give each member of a _meta to checkMetaKey or checkTraceContext.
func checkRequestMeta(p *pass) { checkMeta(p, p.meta, p.sender()) }
func checkResultMeta(p *pass)  { checkMeta(p, p.resultMeta, p.responder()) }

func checkMeta(p *pass, meta gjson.Result, author string) {
	if !meta.IsObject() {
		return
	}
	for key, value := range meta.All() {
		switch key.Str {
		case "progressToken",
			"io.modelcontextprotocol/protocolVersion", "io.modelcontextprotocol/clientCapabilities",
			"io.modelcontextprotocol/clientInfo", "io.modelcontextprotocol/serverInfo":
			// These are on most messages, and are spared the regular expression.
		case "traceparent", "tracestate", "baggage":
			checkTraceContext(p, author, key.Str, value)
		default:
			checkMetaKey(p, author, key.Str)
		}
	}
}

var ruleMetaKey = finding.Define(finding.Rule{
	ID:       "spec.meta_key",
	Severity: finding.Warn,
	Since:    mcp.Rev2506,
	Doc:      "A key in `_meta` is not an optional prefix and a name.",
})

// checkMetaKey catches a key that is not an optional prefix in reverse DNS, and a name.
//
//	> {"method":"tools/call","params":{"_meta":{"my key":1}}}
func checkMetaKey(p *pass, author, key string) {
	if !validMetaKey().MatchString(key) && !isMasked(key) {
		p.reportFault(fault{rule: ruleMetaKey, key: author},
			`the %s put the key "%s" in _meta; use a name such as com.example/some-name`, author, text.Excerpt(key))
	}
}

var validMetaKey = sync.OnceValue(func() *regexp.Regexp {
	const (
		label  = `[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?`
		prefix = label + `(\.` + label + `)*/`
		name   = `[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?`
	)
	return regexp.MustCompile(`^(` + prefix + `)?(` + name + `)?$`)
})

var ruleTraceContext = finding.Define(finding.Rule{
	ID:       "spec.trace_context",
	Severity: finding.Warn,
	Since:    mcp.Modern,
	Doc:      "`traceparent`, `tracestate` or `baggage` in `_meta` is not in its W3C format.",
})

// checkTraceContext catches a trace context that a tracer cannot read.
//
//	> {"method":"tools/call","params":{"_meta":{"traceparent":"4bf92f3577b34da6"}}}
func checkTraceContext(p *pass, author, key string, value gjson.Result) {
	if isMasked(value.Str) {
		return
	}
	if value.Type != gjson.String || !isTraceContext(key, value.Str) {
		p.reportFault(fault{rule: ruleTraceContext, key: key},
			"the %s's %s in %s is not in the W3C format, so tracers ignore it", author, key, p.name())
	}
}

// isTraceContext reports whether the value of traceparent, tracestate or baggage is in its W3C format.
func isTraceContext(key, value string) bool {
	switch key {
	case "tracestate":
		_, err := trace.ParseTraceState(value)
		return err == nil
	case "baggage":
		_, err := baggage.Parse(value)
		return err == nil
	default:
		return isTraceParent(value)
	}
}

func isTraceParent(value string) bool {
	if !traceParentShape().MatchString(value) {
		return false
	}
	_, rest, _ := strings.Cut(value, "-")
	traceID, rest, _ := strings.Cut(rest, "-")
	spanID, _, _ := strings.Cut(rest, "-")
	return !isAllZeros(traceID) && !isAllZeros(spanID)
}

func isAllZeros(id string) bool { return strings.Trim(id, "0") == "" }

var traceParentShape = sync.OnceValue(func() *regexp.Regexp {
	const (
		idsAndFlags = `-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}`
		// Versions 01 to fe may add fields. Version ff is forbidden.
		laterVersion = `(0[1-9a-f]|[1-9a-e][0-9a-f]|f[0-9a-e])`
	)
	return regexp.MustCompile(`^(00` + idsAndFlags + `|` + laterVersion + idsAndFlags + `(-.*)?)$`)
})
