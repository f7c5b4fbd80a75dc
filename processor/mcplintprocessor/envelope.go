package mcplintprocessor

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var (
	ruleVersion = finding.Define(finding.Rule{
		ID:       "spec.jsonrpc",
		Severity: finding.Warn,
		Doc:      "A message lacks `\"jsonrpc\": \"2.0\"`.",
	})
	ruleIDInvalid = finding.Define(finding.Rule{
		ID:       "spec.id_invalid",
		Severity: finding.Warn,
		Doc:      "A request's id is neither a string nor an integer.",
	})
	ruleNotificationID = finding.Define(finding.Rule{
		ID:       "spec.notification_id",
		Severity: finding.Warn,
		Doc:      "A notification has an id.",
	})
	ruleResponse = finding.Define(finding.Rule{
		ID:       "spec.response",
		Severity: finding.Warn,
		Doc:      "A response has both `result` and `error`, a result that is no object, or tools that are no list.",
	})
	ruleErrorShape = finding.Define(finding.Rule{
		ID:       "spec.error_shape",
		Severity: finding.Warn,
		Doc:      "An error lacks an integer `code` or a string `message`, or -32022 lacks `data.supported`.",
	})
	ruleBatch = finding.Define(finding.Rule{
		ID:       "spec.batch",
		Severity: finding.Warn,
		Since:    mcp.Rev2503,
		Doc:      "Messages are batched. 2025-03-26 allows that, except for `initialize`.",
	})
	ruleMetaKey = finding.Define(finding.Rule{
		ID:       "spec.meta_key",
		Severity: finding.Warn,
		Since:    mcp.Rev2506,
		Doc:      "A key in `_meta` is not an optional prefix and a name.",
	})
	ruleTraceContext = finding.Define(finding.Rule{
		ID:       "spec.trace_context",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "`traceparent`, `tracestate` or `baggage` in `_meta` is not in its W3C format.",
	})
)

// checkEnvelope judges what each message says by itself.
func (c *call) checkEnvelope() {
	if c.request.Raw != "" {
		c.checkRequest()
	}
	if c.response.Raw != "" {
		c.checkResponse()
	}
	if c.is(attr.Batch) && c.method == mcp.Initialize {
		c.say(ruleBatch, "the client sent initialize in a batch; send it alone")
	} else if c.is(attr.Batch) && c.revision != mcp.Rev2503 {
		c.say(ruleBatch, "the %s sent a batch, which %s does not have; send each message alone", c.dir.Sender(), c.revision)
	}
}

func (c *call) checkRequest() {
	sender := c.dir.Sender()
	if c.request.Version.Raw != `"2.0"` {
		c.say(ruleVersion, `the %s sent %s with %s for "jsonrpc"; it must be "2.0"`, sender, c.name(), shown(c.request.Version))
	}
	id := gjson.Parse(string(c.request.ID))
	if !c.isRequest {
		id = gjson.Get(c.request.Raw, "id")
	}
	switch {
	case !id.Exists():
	case strings.HasPrefix(c.method, "notifications/"):
		c.say(ruleNotificationID, "the %s gave %s an id, which makes it a request; leave the id out", sender, c.method)
	case id.Type != gjson.String && !isInteger(id):
		c.say(ruleIDInvalid, "the %s sent %s with the id %s; use a string or an integer", sender, c.name(), shown(id))
	}
	c.checkMeta(c.meta, sender)
}

func (c *call) checkResponse() {
	m, sender := &c.response, c.dir.Reverse().Sender()
	if m.Version.Raw != `"2.0"` {
		c.say(ruleVersion, `the %s answered %s with %s for "jsonrpc"; it must be "2.0", or clients drop the reply`, sender, c.name(), shown(m.Version))
	}
	switch {
	case c.succeeded() && (m.Error.Exists() || m.NullError):
		c.say(ruleResponse, "the %s answered %s with both a result and an error member; send only one, and no null for the other", sender, c.name())
	case c.succeeded() && !m.Result.IsObject():
		c.say(ruleResponse, "the %s answered %s with a result that is no object; an empty one is {}", sender, c.name())
	}
	switch {
	case !m.Error.Exists():
	case !isInteger(m.Error.Get("code")) || m.Error.Get("message").Type != gjson.String:
		c.say(ruleErrorShape, "the %s refused %s with an error that lacks an integer code or a string message", sender, c.name())
	case c.meta.Get(mcp.MetaProtocolVersion).Exists() && c.code() == mcp.CodeUnsupportedVersion && !m.Error.Get("data.supported").IsArray():
		c.say(ruleErrorShape, "the server refused the version of %s without data.supported, so the client cannot choose another", c.name())
	}
	c.checkMeta(c.resultMeta, sender)
}

var (
	metaKey = sync.OnceValue(func() *regexp.Regexp {
		const label = `[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?`
		return regexp.MustCompile(`^(` + label + `(\.` + label + `)*/)?([A-Za-z0-9]([\w.-]*[A-Za-z0-9])?)?$`)
	})
	traceParent = sync.OnceValue(func() *regexp.Regexp {
		const rest = `-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}`
		return regexp.MustCompile(`^(00` + rest + `|(0[1-9a-f]|[1-9a-e][0-9a-f]|f[0-9a-e])` + rest + `(-.*)?)$`)
	})
)

func (c *call) checkMeta(meta gjson.Result, sender string) {
	if !meta.IsObject() {
		return
	}
	for key, value := range meta.All() {
		switch key.Str {
		case "progressToken", "io.modelcontextprotocol/protocolVersion", "io.modelcontextprotocol/clientCapabilities",
			"io.modelcontextprotocol/clientInfo", "io.modelcontextprotocol/serverInfo": // these are on every message
		case "traceparent", "tracestate", "baggage":
			if !strings.Contains(value.Str, secret.MaskStart) && (value.Type != gjson.String || !isTraceContext(key.Str, value.Str)) {
				c.report(fault{rule: ruleTraceContext, key: key.Str}, "the %s's %s in %s is not in the W3C format, so tracers ignore it", sender, key.Str, c.name())
			}
		default:
			if !metaKey().MatchString(key.Str) && !strings.Contains(key.Str, secret.MaskStart) {
				c.report(fault{rule: ruleMetaKey, key: sender}, `the %s put the key "%s" in _meta; use a name such as com.example/some-name`, sender, text.Excerpt(key.Str))
			}
		}
	}
}

func isTraceContext(key, value string) bool {
	var err error
	switch key {
	case "tracestate":
		_, err = trace.ParseTraceState(value)
	case "baggage":
		_, err = baggage.Parse(value)
	default:
		return traceParent().MatchString(value) && strings.Trim(value[3:35], "0") != "" && strings.Trim(value[36:52], "0") != ""
	}
	return err == nil
}
