package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/base/seqset"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// The kinds of row that only frames have.
const (
	kindRequest  = "request"
	kindResponse = "response"
	kindBlank    = "blank"
	kindFinding  = "finding"
	kindBatch    = "batch"
)

// maxDepth is the deepest message that is read here. mcp_call reports deeper ones.
const maxDepth = 1000

// AddFrames takes entries before the analysis does. Their rows get outcomes and findings from the spans that follow.
func (t *Timeline) AddFrames(batch []recording.Entry) {
	if t.options.View != Frames {
		return
	}
	for i := range batch {
		e := &batch[i]
		if t.seen[e.Session.ID] == nil {
			t.seen[e.Session.ID] = new(seqset.Set)
		}
		if e.Abandoned || e.IsFrame() && !t.seen[e.Session.ID].Add(e.Frame.Seq) || e.Frame.Kind == frame.Tick || e.Frame.Kind == frame.Omitted {
			continue
		}
		s := t.session(e.Session.ID)
		row := &Row{
			isFrame: true, Time: e.Frame.Time, Server: t.options.Scrubber.Label(text.Name(e.Session.Start.Header.Label)), Session: e.Session.ID, File: t.options.Scrubber.File(e.Session.File),
			Lines: finding.Lines{First: e.Number, Last: e.Number}, Kind: text.Name(string(e.Frame.Kind)), Direction: string(e.Frame.Dir), HTTPExchange: e.Frame.Exchange,
		}
		if !e.IsFrame() {
			row.Kind, row.Time = attr.KindUnreadable, slices.MaxFunc([]time.Time{s.lastFrame, e.Session.Start.Time}, time.Time.Compare)
		} else if e.Frame.Kind == frame.Message {
			t.describe(row, &e.Frame)
		}
		if f := e.Frame; f.Exchange != 0 {
			if f.HTTP != nil {
				t.options.Scrubber.Frame(&f, redact.BodyOf(batch[i:]))
			}
			t.describeHTTP(row, &f)
		}
		s.frames[e.Number], s.lastFrame = row, row.Time
		t.rows = append(t.rows, row)
	}
}

func (t *Timeline) describe(row *Row, f *frame.Frame) {
	line := jsonrpc.Read(f, maxDepth)
	var ids, names []string
	for _, m := range line.Messages {
		row.Kind = map[jsonrpc.Kind]string{jsonrpc.Request: kindRequest, jsonrpc.Notification: attr.KindNotification, jsonrpc.Response: kindResponse}[m.Kind]
		if m.ID != "" {
			ids = append(ids, m.ID.Text())
		}
		if m.Method != "" {
			name := m.Params.Get("name")
			if m.Method != mcp.CallTool && m.Method != mcp.GetPrompt {
				name = gjson.Result{}
			}
			row.method, names = text.Name(m.Method), append(names, strings.TrimSpace(m.Method+" "+name.Str))
		}
	}
	row.ID, row.Name = text.Name(strings.Join(ids, ",")), text.Name(strings.Join(names, ", "))
	switch {
	case strings.TrimSpace(f.Body) == "":
		row.Kind = kindBlank
	case len(line.Messages) == 0:
		row.Kind = attr.KindNoise
	case len(line.Messages) > 1:
		row.Kind = kindBatch
	}
	if row.Kind == kindRequest && line.Flaw == jsonrpc.Sound {
		row.Declared = declaredIn(line.Messages[0].Raw, row.method)
	}
	if len(line.Messages) == 1 && !line.Messages[0].Broken && line.Flaw != jsonrpc.Cut {
		row.Message = t.payload(line.Messages[0].Raw)
	} else if line.Batch && line.Flaw == jsonrpc.Sound {
		row.Message = t.payload(f.Body)
	}
}

// annotate adds what the analysis made of some frames to their rows.
func (t *Timeline) annotate(s *session, resource pcommon.Map, span ptrace.Span) {
	m, lines := span.Attributes(), finding.LinesOf(span)
	kind, answered := spans.Str(m, attr.Kind), spans.Int(m, attr.ResponseSize) > 0
	first, last := s.frames[lines.First], s.frames[lines.Last]
	if kind == attr.KindQuestion && spans.Str(m, attr.ElicitationAction) == "" || !answered && kind != attr.KindQuestion && kind != attr.KindOperation {
		last = first
	}
	findings := slices.Collect(finding.On(resource, span))
	// Live, the frame may be long printed. So may a frame that the end of a killed session points at.
	if last == nil || kind == attr.KindEnd && last.Kind != attr.KindEnd {
		if len(findings) > 0 {
			row := spanRow(resource, span)
			row.Time, row.selected, row.method, row.Direction, row.ID = span.EndTimestamp().AsTime(), true, "", "", ""
			if kind != attr.KindEnd {
				row.Kind, row.Name = kindFinding, "about "+row.Name
			}
			t.give(row, findings)
			t.rows = append(t.rows, row)
		}
		return
	}
	for _, f := range findings {
		// A grown finding reaches back to its first occurrence, so only its end says which frame it is about.
		t.give(cmp.Or(s.frames[f.Last], last), []finding.Finding{f})
	}
	if kind == attr.KindQuestion || kind == attr.KindOperation || kind == attr.KindHung {
		return
	}

	half := spans.Str(m, attr.Half)
	for i, row := range []*Row{first, last} {
		if row != nil && half != []string{attr.HalfResponse, attr.HalfRequest}[i] {
			row.selected, row.Client, row.Run, row.Trace = true, spans.Int(m, attr.Peer), spans.Str(m, attr.RunID), span.TraceID().String()
			row.Span, row.Half = span.SpanID(), []string{attr.HalfRequest, attr.HalfResponse}[i]
		}
	}
	if strings.HasPrefix(last.Kind, httpPrefix) {
		return
	}
	last.Text = text.Excerpt(spans.Str(m, attr.Line))
	if last.Kind != kindBatch {
		last.setOutcome(span)
	}
	if last.Kind == kindResponse {
		last.method, last.Name = spans.Str(m, attr.Method), callName(m)
		last.Declared = declaredIn(spans.Str(m, attr.Response), last.method)
	}
}
