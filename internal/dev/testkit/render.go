package testkit

import (
	"fmt"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// Render writes spans as a tree under each trace, without the internal ones that carry no finding.
func Render(batches []ptrace.Traces) string {
	var order []pcommon.TraceID
	traces := map[pcommon.TraceID][]call.Span{}
	for _, td := range batches {
		for c := range call.All(td) {
			if c.IsInternal() && c.WorstRule() == "" {
				continue
			}
			id := c.TraceID()
			if traces[id] == nil {
				order = append(order, id)
			}
			traces[id] = append(traces[id], c)
		}
	}

	var b strings.Builder
	for _, id := range order {
		renderTrace(&b, traces[id])
	}
	return b.String()
}

func renderTrace(b *strings.Builder, trace []call.Span) {
	for _, c := range trace {
		parent := c.ParentSpanID()
		parentIsHere := slices.ContainsFunc(trace, func(other call.Span) bool { return other.SpanID() == parent })
		switch {
		case parentIsHere: // it is written under its parent
		case parent.IsEmpty():
			renderTree(b, "", c, trace)
		default:
			fmt.Fprintf(b, "outside span %s of trace %s\n", parent, c.TraceID())
			renderTree(b, "  ", c, trace)
		}
	}
}

func renderTree(b *strings.Builder, indent string, top call.Span, trace []call.Span) {
	renderSpan(b, indent, top)
	for _, c := range trace {
		if c.ParentSpanID() == top.SpanID() {
			renderTree(b, indent+"  ", c, trace)
		}
	}
}

var arrows = map[frame.Direction]string{frame.ToServer: "> ", frame.ToClient: "< "}

func renderSpan(b *strings.Builder, indent string, c call.Span) {
	if c.Kind() == attr.KindRoot {
		fmt.Fprintf(b, "%s of %s (%s %s) with %s, %s\n",
			c.Name(), c.Server(), c.RunSource(), c.RunKey(), c.Servers(), c.Duration())
		return
	}

	at := c.Lines()
	fmt.Fprintf(b, "%s%s%s @%d-%d %s", indent, arrows[c.Direction()], c.Name(), at.First, at.Last, c.Duration())
	renderAttributes(b, c.Attributes())
	if c.Status().Code() == ptrace.StatusCodeError {
		fmt.Fprintf(b, " ERROR(%s)", c.Status().Message())
	}
	b.WriteString("\n")

	for _, event := range c.Events().All() {
		if event.Name() != attr.FindingEvent {
			fmt.Fprintf(b, "%s  * %s", indent, shortKey(event.Name()))
			renderAttributes(b, event.Attributes())
			b.WriteString("\n")
		}
	}
	for f := range finding.Of(c) {
		fmt.Fprintf(b, "%s  ! %s %s x%d @%d-%d: %s\n", indent, f.Severity, f.Rule, f.Count, f.First, f.Last, f.Message)
	}
}

// commonAttributes are on nearly every span. Render leaves them to tests of their own.
var commonAttributes = []string{
	attr.Kind, attr.Method, attr.Transport, attr.Operation, attr.Tool, attr.Direction,
	attr.Conversation, attr.Turn, attr.RunID, attr.RunKey, attr.RunSource, attr.Client, attr.ClientNumber, attr.Servers,
	attr.FirstLine, attr.LastLine, attr.RequestSize, attr.ResponseSize, attr.FindingRule,
	attr.NetworkProtocol, attr.ServerAddress, attr.ServerPort, attr.HTTPMethod,
}

func renderAttributes(b *strings.Builder, attributes pcommon.Map) {
	for key, value := range attributes.All() {
		forProcessors := attr.IsPayload(key) || attr.IsForStages(key)
		if forProcessors || slices.Contains(commonAttributes, key) || strings.HasPrefix(key, attr.Found) {
			continue
		}
		fmt.Fprintf(b, " %s=%s", shortKey(key), value.AsString())
	}
}

var keyPrefixes = []string{
	"mcpotel.", "jsonrpc.request.", "mcp.protocol.", "rpc.response.", "http.response.", "elicitation.", "question.", "time.",
}

func shortKey(key string) string {
	for _, prefix := range keyPrefixes {
		key = strings.TrimPrefix(key, prefix)
	}
	return key
}
