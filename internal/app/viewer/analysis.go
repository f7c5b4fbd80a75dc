package viewer

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/app/timeline"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// analysis is one run, held in memory.
type analysis struct {
	entry     *entry
	selection func() *input.Selection

	report           *report.Report
	tools            []tool
	calls, questions []*timeline.Row
	// frames takes a second pass, when they are first asked for.
	frames func() ([]*timeline.Row, error)
	// spansOfFinding lists the spans of each finding.
	spansOfFinding map[string][]string
	// batches are the spans, compressed, so that a filter need not read the files again.
	batches [][]byte
}

func analyse(e *entry, selection func() *input.Selection, options func() engine.Options) (*analysis, error) {
	a, opts := &analysis{entry: e, selection: selection, spansOfFinding: map[string][]string{}}, options()
	a.frames = sync.OnceValues(func() ([]*timeline.Row, error) { return readFrames(selection(), options()) })

	view := timelineOptions(opts.Redact, timeline.Operations)
	view.Steps = true
	calls := timeline.New(view)
	view.View, view.Payloads = timeline.Elicitations, false
	questions := timeline.New(view)
	builder := report.NewBuilder(new(report.Gate), "")
	builder.Scrubber = opts.Redact.Scrubber
	opts.Unfiltered = func(td ptrace.Traces) {
		builder.Observe(td)
		encoded, _ := new(ptrace.ProtoMarshaler).MarshalTraces(td) // it never fails
		a.batches = append(a.batches, slices.Clone(s2.Encode(nil, encoded)))
	}
	err := engine.Run(selection().Input(), opts, func(td ptrace.Traces) error {
		calls.AddSpans(td)
		questions.AddSpans(td)
		a.noteFindings(td)
		return builder.Add(td)
	})
	if err != nil {
		return nil, err
	}
	a.calls, a.questions, a.report = calls.Take(), questions.Take(), builder.Report()
	a.tools = toolsOf(a.report, opts.Redact.Scrubber)
	return a, nil
}

func timelineOptions(stage *redact.Stage, view timeline.View) timeline.Options {
	return timeline.Options{View: view, Payloads: true, Answers: stage.Answers, Scrubber: stage.Scrubber, Narrowed: true}
}

func (a *analysis) noteFindings(td ptrace.Traces) {
	for resource, span := range spans.All(td) {
		for f := range finding.On(resource, span) {
			if f.Wasted != nil {
				a.spansOfFinding[f.ID] = append(a.spansOfFinding[f.ID], spans.Strings(span.Attributes(), attr.LoopCalls)...)
			}
			a.spansOfFinding[f.ID] = append(a.spansOfFinding[f.ID], span.SpanID().String())
		}
	}
}

func readFrames(selection *input.Selection, opts engine.Options) ([]*timeline.Row, error) {
	if opts.InStep = true; opts.Filter != nil {
		opts.Filter.ByFrame = true
	}
	t, in := timeline.New(timelineOptions(opts.Redact, timeline.Frames)), selection.Input()
	frames := in.Frames
	in.Frames = func(use func([]recording.Entry) error) error {
		return frames(func(batch []recording.Entry) error {
			t.AddFrames(batch)
			return use(batch)
		})
	}
	err := engine.Run(in, opts, func(td ptrace.Traces) error {
		t.AddSpans(td)
		return nil
	})
	return t.Take(), err
}

// rows are those of a view.
func (a *analysis) rows(view string) ([]*timeline.Row, error) {
	if view == framesView {
		return a.frames()
	}
	return a.calls, nil
}

// match returns the keys of the rows that a filter picks.
func (a *analysis) match(ctx context.Context, view string, expr *filter.Expr) ([]string, error) {
	rows, err := a.rows(view)
	if err != nil {
		return nil, err
	}
	picker := filter.NewCalls(expr)
	picker.ByFrame, picker.MaxHeld = view == framesView, math.MaxInt
	halves := map[pcommon.SpanID]string{}
	var encoded []byte
	for _, batch := range a.batches {
		if encoded, err = s2.Decode(encoded[:cap(encoded)], batch); err != nil {
			return nil, err
		}
		td, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(encoded)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		picker.Narrow(td)
		for _, span := range spans.All(td) {
			if spans.Str(span.Attributes(), attr.RunID) != "" {
				halves[span.SpanID()] = spans.Str(span.Attributes(), attr.Half)
			}
		}
	}
	keys := []string{}
	for _, row := range rows {
		if half, picked := halves[row.Span]; picked && (half == "" || row.Half == "" || half == row.Half) {
			keys = append(keys, keyOf(view, row))
		}
	}
	return keys, nil
}
