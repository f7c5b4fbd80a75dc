package testkit

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// Update has tests rewrite what they expect.
var Update = flag.Bool("update", false, "rewrite the expected output in testdata")

// Cases runs the archives in testdata. Each case in one is a script, NAME, and its spans, NAME.want.
func Cases(t *testing.T, analyse func(t *testing.T, script string) []ptrace.Traces) {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		want := map[string]string{}
		for _, file := range archive.Files {
			want[file.Name] = string(file.Data)
		}
		updated := &txtar.Archive{Comment: archive.Comment}
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, ".want") {
				continue
			}
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+file.Name, func(t *testing.T) {
				got := Render(analyse(t, string(file.Data))) + "\n"
				updated.Files = append(updated.Files, file, txtar.File{Name: file.Name + ".want", Data: []byte(got)})
				if !*Update {
					require.Equal(t, want[file.Name+".want"], got)
				}
			})
		}
		if *Update {
			require.NoError(t, os.WriteFile(path, txtar.Format(updated), 0o600))
		}
	}
}

// everywhere are the attributes that Render leaves to tests of their own.
var everywhere = []string{
	attr.Kind, attr.Method, attr.Transport, attr.Operation, attr.Tool, attr.Conversation, attr.Turn,
	attr.RunID, attr.RunKey, attr.RunSource, attr.Client, attr.FirstLine, attr.LastLine, attr.RequestSize, attr.ResponseSize,
	attr.FindingRule, attr.Servers, attr.Direction, attr.NetworkProtocol, attr.ServerAddress, attr.ServerPort, attr.HTTPMethod, attr.Peer,
}

// Render writes spans as a tree under each trace, without the internal ones that carry no finding.
func Render(batches []ptrace.Traces) string {
	type node struct {
		resource pcommon.Map
		span     ptrace.Span
	}
	var nodes []node
	var traces []pcommon.TraceID
	known := map[string]bool{}
	for _, td := range batches {
		for resource, span := range spans.All(td) {
			if m := span.Attributes(); !attr.Internal(spans.Str(m, attr.Kind)) || spans.Str(m, attr.FindingRule) != "" {
				if nodes = append(nodes, node{resource, span}); !known[span.TraceID().String()] {
					traces = append(traces, span.TraceID())
				}
				known[span.TraceID().String()], known[span.TraceID().String()+"/"+span.SpanID().String()] = true, true
			}
		}
	}
	var b strings.Builder
	var walk func(n node, indent string)
	walk = func(n node, indent string) {
		renderSpan(&b, indent, n.resource, n.span)
		for _, child := range nodes {
			if child.span.ParentSpanID() == n.span.SpanID() && child.span.TraceID() == n.span.TraceID() {
				walk(child, indent+"  ")
			}
		}
	}
	for _, trace := range traces {
		for _, n := range nodes {
			switch parent := n.span.ParentSpanID(); {
			case n.span.TraceID() != trace || known[trace.String()+"/"+parent.String()]:
			case parent.IsEmpty():
				walk(n, "")
			default:
				fmt.Fprintf(&b, "outside span %s of trace %s\n", parent, trace)
				walk(n, "  ")
			}
		}
	}
	return b.String()
}

func renderSpan(b *strings.Builder, indent string, resource pcommon.Map, span ptrace.Span) {
	m := span.Attributes()
	if spans.Str(m, attr.Kind) == attr.KindRoot {
		fmt.Fprintf(b, "%s of %s (%s %s) with %s, %s\n", span.Name(), spans.Str(resource, attr.ServiceName),
			spans.Str(m, attr.RunSource), spans.Str(m, attr.RunKey), spans.Str(m, attr.Servers), spans.Duration(span))
		return
	}
	arrow := map[string]string{"c2s": "> ", "s2c": "< "}[spans.Str(m, attr.Direction)]
	fmt.Fprintf(b, "%s%s%s @%d-%d %s%s", indent, arrow, span.Name(), spans.Int(m, attr.FirstLine), spans.Int(m, attr.LastLine), spans.Duration(span), renderAttributes(m))
	if span.Status().Code() == ptrace.StatusCodeError {
		fmt.Fprintf(b, " ERROR(%s)", span.Status().Message())
	}
	b.WriteString("\n")
	for _, event := range span.Events().All() {
		if event.Name() != attr.FindingEvent {
			fmt.Fprintf(b, "%s  * %s%s\n", indent, short(event.Name()), renderAttributes(event.Attributes()))
		}
	}
	for f := range finding.On(resource, span) {
		fmt.Fprintf(b, "%s  ! %s %s x%d @%d-%d: %s\n", indent, f.Severity, f.Rule, f.Count, f.First, f.Last, f.Message)
	}
}

func renderAttributes(m pcommon.Map) string {
	var b strings.Builder
	for key, value := range m.All() {
		if !slices.Contains(everywhere, key) && !attr.IsPayload(key) && !attr.IsForStages(key) && !strings.HasPrefix(key, attr.Found) {
			fmt.Fprintf(&b, " %s=%s", short(key), value.AsString())
		}
	}
	return b.String()
}

func short(key string) string {
	for _, prefix := range []string{"mcpotel.", "jsonrpc.request.", "mcp.protocol.", "rpc.response.", "http.response.", "elicitation.", "question.", "time."} {
		key = strings.TrimPrefix(key, prefix)
	}
	return key
}
