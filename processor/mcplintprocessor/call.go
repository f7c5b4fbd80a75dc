package mcplintprocessor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// grace is how long a message may have been on its way when another crossed it.
const grace = time.Second

// call is the span of a request, a notification or an HTTP exchange, with its messages.
// A message that was not recorded whole is the zero one.
type call struct {
	*client
	span               ptrace.Span
	kind, method, tool string
	dir                frame.Direction
	isRequest          bool
	// revision is "" where it is not known.
	revision string

	request, response jsonrpc.Message
	meta, arguments   gjson.Result
	// These members of the result are read in one pass, since it may be large.
	resultType, resultMeta, structured, isError gjson.Result

	overHTTP bool
	// head is the frame of the client's HTTP request, and status that of its response.
	head   *frame.HTTP
	status int64
}

func (cl *client) read(span ptrace.Span, kind string) *call {
	c := &call{client: cl, span: span, kind: kind}
	var version, head string
	for key, value := range span.Attributes().All() {
		switch key {
		case attr.Method:
			c.method = value.Str()
		case attr.Tool:
			c.tool = value.Str()
		case attr.Direction:
			c.dir = frame.Direction(value.Str())
		case attr.RequestID:
			c.isRequest = true
		case attr.ProtocolVersion:
			version = value.Str()
		case attr.Request:
			c.request = jsonrpc.Parse(value.Str())
		case attr.Response:
			c.response = jsonrpc.Parse(value.Str())
		case attr.Exchange:
			c.overHTTP = true
		case attr.HTTPRequest:
			head = value.Str()
		case attr.HTTPStatus:
			c.status = value.Int()
		}
	}
	c.head = readHead(head)
	for key, value := range c.request.Params.All() {
		switch key.Str {
		case "_meta":
			c.meta = value
		case "arguments":
			c.arguments = value
		}
	}
	for key, value := range jsonscan.Members(c.response.Result.Raw) {
		switch key {
		case "resultType":
			c.resultType = value
		case "_meta":
			c.resultMeta = value
		case "structuredContent":
			c.structured = value
		case "isError":
			c.isError = value
		}
	}
	c.settleRevision(version)
	return c
}

func readHead(line string) *frame.HTTP {
	if line == "" {
		return nil
	}
	f, _ := frame.Parse(line) // mcp_call has read it before
	return f.HTTP
}

func (c *call) settleRevision(version string) {
	header := c.header("Mcp-Protocol-Version")
	switch version = cmp.Or(version, c.version, header); {
	case header == mcp.Modern && c.method != mcp.Initialize:
		version = header
	case version == "" && c.overHTTP && !c.is(attr.OnStream) && !c.modern:
		version = mcp.Rev2503
	}
	if mcp.IsRevision(version) {
		c.revision = version
	}
}

func (c *call) header(name string) string {
	if c.head == nil {
		return ""
	}
	return c.head.Headers.Get(name)
}

func (c *call) str(key string) string { return spans.Str(c.span.Attributes(), key) }
func (c *call) int(key string) int64  { return spans.Int(c.span.Attributes(), key) }
func (c *call) is(key string) bool    { return spans.Bool(c.span.Attributes(), key) }
func (c *call) start() time.Time      { return c.span.StartTimestamp().AsTime() }
func (c *call) end() time.Time        { return c.span.EndTimestamp().AsTime() }

func (c *call) param(path string) gjson.Result  { return c.request.Params.Get(path) }
func (c *call) result(path string) gjson.Result { return c.response.Result.Get(path) }
func (c *call) succeeded() bool                 { return c.response.Result.Exists() }
func (c *call) fromClient() bool                { return c.dir == frame.ToServer }

// code is that of the JSON-RPC error, or "".
func (c *call) code() string { return c.response.Error.Get("code").Raw }

// name is the call's in a sentence.
func (c *call) name() string { return cmp.Or(c.tool, c.method, c.span.Name()) }

// alone reports whether all of the client's messages are one client's. Without a session, HTTP mixes them.
func (c *call) alone() bool { return !c.overHTTP || c.str(attr.MCPSession) != "" }

// sawAll reports whether no missing frame could excuse a fault. An excerpt knows what its whole was warned of.
func (c *call) sawAll(rule finding.Rule) bool {
	_, isExcerpt := c.span.Attributes().Get(attr.Excerpt)
	return !c.is(attr.Partial) && (!isExcerpt || slices.Contains(spans.Strings(c.span.Attributes(), attr.Excerpt), rule.ID))
}

// under reports whether the rule holds in the call's revision.
func (c *call) under(rule finding.Rule) bool {
	return rule.Since+rule.Until == "" || c.revision != "" && c.revision >= rule.Since && (rule.Until == "" || c.revision <= rule.Until)
}

// fault is a finding that has yet to be worded. Those with the same rule, key, tool and wording are counted as one.
type fault struct {
	rule      finding.Rule
	key, tool string
	// about is the tool of the first, where many tools make one finding.
	about string
	// lines are the call's unless they are set.
	lines finding.Lines
}

func (c *call) say(rule finding.Rule, format string, args ...any) {
	c.report(fault{rule: rule}, format, args...)
}

func (c *call) report(f fault, format string, args ...any) {
	if !c.under(f.rule) {
		return
	}
	group := c.str(attr.RunID) + "\x00" + f.key + "\x00" + f.tool + "\x00" + format
	c.tally.Say(f.rule, group, cmp.Or(f.tool, f.about), cmp.Or(f.lines, finding.LinesOf(c.span)), "", func() string {
		return fmt.Sprintf(format, args...)
	}).Attach(c.span)
}

// shown is a value of the protocol's own, fit for a sentence.
func shown(v gjson.Result) string {
	switch {
	case !v.Exists():
		return "nothing"
	case v.IsObject():
		return "an object"
	case v.IsArray():
		return "an array"
	default:
		return text.Clip(text.Excerpt(v.Raw), 64)
	}
}

func isInteger(v gjson.Result) bool { return v.Type == gjson.Number && v.Num == math.Trunc(v.Num) }
